import type { Command } from "commander";
import { deadline } from "../../common/option-parsers.ts";
import { defineCommand } from "../define.ts";

export function upCommands(program: Command): void {
  defineCommand(program, {
    usage: "init",
    summary: "Look at this repository, and write its muster.yaml.",
    examples: ["muster init", 'muster init --check "make test"'],
  })
    .option("--check <cmd>", "The command that must pass, where it cannot be found.")
    .action(async (options) => void (await (await import("../actions/init.ts")).runInit(options)));

  defineCommand(program, {
    usage: "up",
    summary: "Work this repository's backlog, as its muster.yaml says, until you stop it.",
    examples: ["muster up", "muster up --until 07:00", "muster up --drain"],
  })
    .option("--drain", "End when nothing can move.")
    .option("--until <time>", "End at 07:30, after 8h, or at a date and time.", deadline)
    .option("--no-preflight", "Start without trying the harness, setup and the checks first.")
    .option("--no-sandbox", "Let agents and checks read the board's secrets and write anywhere.")
    .action(async (options) => (await import("../actions/up.ts")).runUp(options));
}
