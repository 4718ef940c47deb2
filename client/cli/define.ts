import type { Command } from "commander";

export interface CommandHelp {
  /** The name and its arguments, such as `import <file>`. */
  usage: string;
  summary: string;
  /** Whole command lines. */
  examples: [string, ...string[]];
}

/**
 * Adds a command, which then takes commander's `.option()` and `.action()`. It also needs a line in contents.ts.
 *
 * @example defineCommand(program, { usage: "logout", summary: "Forget the login.", examples: ["muster logout"] });
 */
export function defineCommand(parent: Command, help: CommandHelp): Command {
  const examples = help.examples.map((example) => `  ${example}`).join("\n");
  const command = parent.command(help.usage).description(help.summary);
  return command.addHelpText("after", `\n${help.examples.length > 1 ? "Examples" : "Example"}:\n${examples}`);
}

export function findCommand(parent: Command, words: string): Command | undefined {
  const child = (found: Command | undefined, word: string): Command | undefined =>
    found?.commands.find((command) => command.name() === word);
  return words.split(" ").reduce(child, parent);
}
