import { constants } from "node:os";
import { requireConnection } from "../common/connect.ts";
import { EXIT } from "../common/exit-codes.ts";
import { styled, warn } from "../common/terminal/print.ts";
import { harnessChoices } from "../harnesses/choose.ts";
import { say } from "./log.ts";
import type { RunnerCommandLine } from "./options.ts";
import { openRunner } from "./runner.ts";
import type { RunnerState } from "./state.ts";

/** The first signal stops the runner in good order. A second one exits at once, and the watchers end the children. */
export function stopOnSignals(runner: RunnerState): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      process.exitCode = 128 + constants.signals[signal];
      if (runner.stopped.aborted) process.exit();
      runner.interrupted = true;
      runner.stop(`it was interrupted by ${signal}`);
    });
  }
  // A closed terminal must not end the process before it has released its tasks.
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
}

/** `muster run` and `muster verify`. */
export async function startRunner(line: RunnerCommandLine): Promise<void> {
  const { harness = [], command, drain, maxUsd, maxTokens, until, ...options } = line;
  const roles = [{ ...options, harnesses: harnessChoices(harness, command) }];
  const { url, token } = requireConnection();
  const { state, run } = await openRunner({ url, token, roles, drain, maxUsd, maxTokens, until });
  stopOnSignals(state);
  await run();
  const totals = `${state.runs} run(s), ${state.tokens} tokens, $${state.usd}`;
  say("muster", state.failed ? `stopped after ${totals}` : `stopped after ${totals}: ${state.reason}`);
  if (!state.failed) return;
  warn([styled("red", "error: "), state.reason]);
  process.exitCode = EXIT.failed;
}
