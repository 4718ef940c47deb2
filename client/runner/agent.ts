import { runProcess } from "../common/process.ts";
import type { Report } from "../harnesses/output.ts";
import { OutputReader } from "../harnesses/output.ts";
import { agentPath, warnOfStrayFile } from "./agent-command.ts";
import type { RunOptions } from "./shell.ts";
import { childEnvironment, describeExit, located } from "./shell.ts";
import type { Slot } from "./slot.ts";

export interface Run extends Report {
  /** Says how it failed, if it did. */
  failure: string | undefined;
}

/** Runs COMMAND once. The prompt goes to its standard input, and never into an argument or a variable. */
export async function runAgent(
  slot: Slot,
  prompt: string,
  where: RunOptions,
  variables: NodeJS.ProcessEnv = {},
): Promise<Run> {
  const { options, runner } = slot;
  const env = {
    ...childEnvironment(slot, slot.name),
    PATH: agentPath(slot),
    MUSTER_RUN: "1",
    MUSTER_URL: slot.url,
    MUSTER_TOKEN: slot.token,
    // For the MCP server that `muster setup` configures.
    MUSTER_RUN_AUTHORIZATION: `Bearer ${slot.token}`,
    MUSTER_AGENT: slot.name,
    ...variables,
  };
  const reader = new OutputReader();
  const onStdout = (chunk: string): void => reader.add(chunk);
  const exit = await runProcess(options.command, { ...located(slot, where), env, input: prompt, onStdout });
  const report = reader.finish();
  const ok = exit.ok && report.error === undefined;
  runner.countRun(report.spent);
  if (ok) runner.outage.recover(slot.name);
  else if (!where.signal.aborted) warnOfStrayFile(slot, where.cwd);
  if (ok && options.maxUsd !== undefined && report.spent?.usd === undefined)
    runner.warnOnce("The command printed no cost in dollars, so --max-usd cannot count it.");
  return { ...report, failure: ok ? undefined : describeExit("The command", exit, report.error) };
}
