import { Argument, type Command, Option } from "commander";
import { print, printJson, styled, warn } from "../../common/terminal/print.ts";
import { UserError } from "../../common/user-error.ts";
import { HOOK_ROLES, type HookRole } from "../../hooks/roles.ts";
import { TOOLS, type Tool } from "../../hooks/setup/record.ts";
import type { SetupResult } from "../../hooks/setup/setup.ts";
import { defineCommand } from "../define.ts";

interface SetupOptions {
  role?: HookRole;
  name?: string;
  dir?: string;
  undo?: boolean;
  json?: boolean;
}

const NEXT: Record<Tool, string> = {
  claude: "Start `claude` in that folder, trust it, and say: go.",
  codex: "Start `codex` in that folder, trust it, and trust the hooks under /hooks: until then Codex skips them.",
};

function report(tool: Tool, { dir, agent, files, tracked, retired }: SetupResult, undo = false): void {
  const what = undo ? `Undid the setup of ${tool}` : `Set up ${tool} as the ${agent.role} ${agent.name}`;
  print(`${what} in ${dir}:`, ...files.map((file) => `  ${file}`));
  for (const file of tracked)
    warn([
      styled("yellow", "warning: "),
      `git tracks ${file}. It holds no token, but now names paths on this machine.`,
    ]);
  if (retired?.revoked) print(`Revoked ${retired.name}.`);
  else if (retired)
    warn(`${retired.name} is still on the board. As an operator, run: muster agent revoke ${retired.name}`);
  if (!undo) print(NEXT[tool], `To take it all back: muster setup ${tool} --undo`);
}

async function runSetup(tool: Tool, { role, undo, json, ...options }: SetupOptions): Promise<void> {
  if (!undo && !role) throw new UserError(`Pass --role, one of ${HOOK_ROLES.join(", ")}.`);
  const { setUp, undoSetup } = await import("../../hooks/setup/setup.ts");
  const result = await (role && !undo ? setUp(tool, { role, ...options }) : undoSetup(tool, options));
  if (json) printJson(result);
  else report(tool, result, undo);
}

export function hookCommands(program: Command): void {
  defineCommand(program, {
    usage: "setup",
    summary: "Put Claude Code or Codex under the board's rules in this project.",
    examples: ["muster setup claude --role worker", "muster setup codex --role verifier", "muster setup claude --undo"],
  })
    .addArgument(new Argument("<tool>", "The coding agent.").choices(TOOLS))
    .addOption(new Option("--role <role>", "What the agent may do.").choices(HOOK_ROLES))
    .option("--name <name>", "The name of the agent to add.")
    .option("--dir <dir>", "The project; by default the repository that you are in.")
    .option("--undo", "Take out what setup added, and revoke the agent that it made.")
    .option("--json", "Print the result as JSON.")
    .action(runSetup);

  // Only for its help: main.ts runs a hook without loading the parser.
  defineCommand(program, {
    usage: "hook",
    summary: "Answer a Claude Code or Codex hook, whose payload is on standard input.",
    examples: [`echo '{"hook_event_name":"SessionStart"}' | muster hook`],
  })
    .option("--setup <file>", "Act as the agent that `muster setup` saved there, not as MUSTER_TOKEN.")
    .option("--headers", "Print the agent's Authorization header as JSON, for an MCP client.");
}
