import { type Command, Option } from "commander";
import { defineCommand } from "../define.ts";

const actions = () => import("../actions/backup.ts");

export function backupCommands(program: Command): void {
  defineCommand(program, {
    usage: "export [file]",
    summary: "Write a consistent copy of the board, to a file or to standard output.",
    examples: ["muster export board.jsonl", "muster export board.jsonl.gz", "muster export tasks.csv --csv tasks"],
  })
    .addOption(new Option("--csv <list>", "Write a list for a spreadsheet instead.").choices(["tasks", "allocations"]))
    .action(async (file, options) => (await actions()).runExport(file, options));

  defineCommand(program, {
    usage: "restore <file>",
    summary: "Load an export into an empty board. Run it again if it is interrupted.",
    examples: ["muster restore board.jsonl", "muster restore board.jsonl.gz --check", "muster restore - < board.jsonl"],
  })
    .option("--check", "Only check that the file is whole. It needs no board.")
    .option("--json", "Print the result as JSON.")
    .action(async (file, options) => (await actions()).runRestore(file, options));

  defineCommand(program, {
    usage: "recover [file]",
    summary:
      "After a Time Travel restore: carry revocations, once-only keys and counters forward from a later export. With no file, void every token.",
    examples: ["muster recover before-time-travel.jsonl.gz", "muster recover"],
  })
    .option("--drop-tokens", "Void every agent's token, even with a file.")
    .option("--json", "Print the result as JSON.")
    .action(async (file, options) => (await actions()).runRecover(file, options));

  defineCommand(program, {
    usage: "prune [file]",
    summary:
      "Export the board, then remove the history of what closed before a time. The file goes in MUSTER_HOME/pruned by default.",
    examples: ["muster prune --before 30d", "muster prune october.jsonl.gz --before 2026-11-01"],
  })
    .requiredOption("--before <time>", "A date, a time, or an age such as 30d.")
    .option("--json", "Print the result as JSON.")
    .action(async (file, options) => (await actions()).runPrune(file, options));
}
