import type { Command } from "commander";
import { EXIT } from "../../common/exit-codes.ts";
import { printJson, printLines } from "../../common/terminal/print.ts";
import { defineCommand } from "../define.ts";

export function auditCommand(program: Command): void {
  defineCommand(program, {
    usage: "audit",
    summary: "Rebuild the board from its event log, compare, and check its promises. It only reads.",
    examples: ["muster audit", "muster audit --json"],
  })
    .option("--json", "Print the report as JSON, with every finding.")
    .action(async (options: { json?: boolean }) => {
      const [{ audit }, { connect }, { auditView }] = await Promise.all([
        import("../../audit/audit.ts"),
        import("../../common/connect.ts"),
        import("../views/audit.ts"),
      ]);
      const report = await audit(connect());
      if (options.json) printJson(report);
      else printLines(auditView(report));
      if (report.findings.length > 0) process.exitCode = EXIT.failed;
    });
}
