import type { Command } from "commander";
import { UserError } from "../../common/user-error.ts";
import { defineCommand, findCommand } from "../define.ts";

/** Commander's own takes one word, so it cannot show `agent add`. */
export function helpCommand(program: Command): void {
  defineCommand(program, {
    usage: "help [command...]",
    summary: "Show a command's flags and examples.",
    examples: ["muster help propose", "muster help agent add"],
  }).action((words: string[]) => {
    const command = words.length > 0 ? findCommand(program, words.join(" ")) : program;
    if (!command) throw new UserError(`There is no command "${words.join(" ")}". \`muster help\` lists them.`);
    command.outputHelp();
  });
}
