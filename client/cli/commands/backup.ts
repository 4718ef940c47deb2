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
    usage: "recover",
    summary: "After a Time Travel restore: end every allocation, and make old fences and cursors invalid.",
    examples: ["muster recover", "muster recover --drop-tokens"],
  })
    .option("--drop-tokens", "Void every agent's token, since revoked ones have come back.")
    .option("--json", "Print the result as JSON.")
    .action(async (options) => (await actions()).runRecover(options));
}
