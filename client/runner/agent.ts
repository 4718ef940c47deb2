import { runProcess } from "../common/process.ts";
import type { Report } from "../harnesses/output.ts";
import { OutputReader } from "../harnesses/output.ts";
import { agentPath, warnOfStrayFile } from "./agent-command.ts";
import type { Where } from "./shell.ts";
import { childEnvironment, describeExit, located } from "./shell.ts";
import type { Seat } from "./slot.ts";

export interface Run extends Report {
  /** Says how it failed, if it did. */
  failure: string | undefined;
}

/** Runs COMMAND once. The prompt goes to its standard input, and never into an argument or a variable. */
export async function runAgent(
  seat: Seat,
  prompt: string,
  where: Where,
  variables: NodeJS.ProcessEnv = {},
): Promise<Run> {
  const { options, shift } = seat;
  const env = {
    ...childEnvironment(seat, seat.name),
    PATH: agentPath(seat),
    MUSTER_RUN: "1",
    MUSTER_URL: seat.url,
    MUSTER_TOKEN: seat.token,
    // For the MCP server that `muster setup` configures.
    MUSTER_RUN_AUTHORIZATION: `Bearer ${seat.token}`,
    MUSTER_AGENT: seat.name,
    ...variables,
  };
  const reader = new OutputReader();
  const onStdout = (chunk: string): void => reader.add(chunk);
  const exit = await runProcess(options.command, { ...located(seat, where), env, input: prompt, onStdout });
  const report = reader.finish();
  const ok = exit.ok && report.error === undefined;
  shift.countRun(report.spent);
  if (ok) shift.outage.recover(seat.name);
  else if (!where.signal.aborted) warnOfStrayFile(seat, where.cwd);
  if (ok && options.maxUsd !== undefined && report.spent?.usd === undefined)
    shift.warnOnce("The command printed no cost in dollars, so --max-usd cannot count it.");
  return { ...report, failure: ok ? undefined : describeExit("The command", exit, report.error) };
}
