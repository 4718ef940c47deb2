import { join } from "node:path";
import { cleanEnvironment } from "../common/environment.ts";
import { excerpt, lastLine } from "../common/excerpt.ts";
import type { Exit, ProcessOptions } from "../common/process.ts";
import { runProcess } from "../common/process.ts";
import { confinementOf } from "./confinement.ts";
import type { RunnerContext } from "./slot.ts";

export type RunOptions = Pick<ProcessOptions, "cwd" | "signal" | "timeoutSeconds"> & { log: string };

const SETUP_SECONDS = 30 * 60;
const CAUSE_CHARS = 300;

/** A child has a MUSTER_HOME of its own, so a `muster` that it runs never finds the operator's saved token. */
export function childEnvironment(context: RunnerContext, home: string): NodeJS.ProcessEnv {
  return { ...cleanEnvironment(), MUSTER_HOME: join(context.folder, "homes", home) };
}

export function located(context: RunnerContext, where: RunOptions): RunOptions {
  return { ...where, log: join(context.folder, "logs", `${where.log}.log`) };
}

/** Runs a command that an operator wrote or admitted, with no credential of the board. */
export async function runShell(context: RunnerContext, script: string, where: RunOptions): Promise<Exit> {
  const launch = {
    command: ["/bin/sh", "-c", script],
    cwd: where.cwd,
    env: childEnvironment(context, "_shell"),
    writes: [],
  };
  const confined = await confinementOf(context)?.(launch);
  const { command, env } = confined ?? launch;
  return runProcess(command, { ...located(context, where), env }).finally(confined?.release);
}

/** Runs `--setup`, and returns how it ended if it failed. */
export async function runSetup(context: RunnerContext, where: RunOptions): Promise<Exit | undefined> {
  const { setup } = context.options;
  const exit =
    setup === undefined ? undefined : await runShell(context, setup, { ...where, timeoutSeconds: SETUP_SECONDS });
  return exit?.ok ? undefined : exit;
}

export function describeExit(what: string, exit: Exit, cause = lastLine(exit.output)): string {
  const said = excerpt(cause, CAUSE_CHARS);
  return `${what} ${exit.ok ? "reported an error" : exit.how}${said ? ` (${said})` : ""}.`;
}
