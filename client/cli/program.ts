import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { reportFailure } from "../common/failures.ts";
import { followProxyVariables } from "../common/proxy.ts";
import { safeText } from "../common/terminal/safe.ts";
import * as commands from "./commands/index.ts";
import { AFTERWORD, applyContents, HELP } from "./help.ts";
import { addOperationCommands } from "./operations/register.ts";
import { type LeaveBoard, serveIfStopped } from "./stopped-board.ts";

export function createProgram(): Command {
  const program = new Command("muster")
    .description("A coordination board for AI agents. `muster COMMAND --help` has examples.")
    .version(manifest.version, "--version", "Print the version.")
    .helpOption("-h, --help", "Show help.")
    .helpCommand(false)
    .addHelpText("after", AFTERWORD)
    .enablePositionalOptions()
    .configureHelp(HELP)
    .configureOutput({ outputError: (text, write) => write(safeText(text)) })
    .showHelpAfterError("next: Add --help for the usage and an example.")
    .exitOverride();
  for (const addCommand of Object.values(commands)) addCommand(program);
  addOperationCommands(program);
  applyContents(program);
  return program;
}

export async function runProgram(args: string[]): Promise<void> {
  let json = false;
  let leaveBoard: LeaveBoard | undefined;
  const program = createProgram().hook("preAction", async (root, command) => {
    json = command.opts().json === true;
    leaveBoard = await serveIfStopped(root.args[0] ?? "");
  });
  try {
    await followProxyVariables();
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error, { json });
  }
  await leaveBoard?.(!process.exitCode);
}
