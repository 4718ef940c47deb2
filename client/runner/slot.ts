import type { Repository } from "../git/repository.ts";
import { type Client, createClient, UnreachableError } from "../sdk/index.ts";
import { sleep } from "../sdk/time.ts";
import type { AgentIdentity } from "./identities.ts";
import type { RunnerOptions } from "./options.ts";
import type { RunnerState } from "./state.ts";

/** What all jobs of a runner are given. */
export interface RunnerContext {
  url: string;
  options: RunnerOptions;
  runner: RunnerState;
  /** Absent for a coordinator outside git, and for `--no-checkout`. */
  repository: Repository | undefined;
  /** Holds worktrees and logs. */
  folder: string;
}

/** One job: an agent, and its connections to the board. */
export interface Slot extends RunnerContext {
  name: string;
  token: string;
  /** Waits out an outage of the board, until the runner is stopped. */
  board: Client;
  /** Tries once, for heartbeats, which must notice when the lease is lost. */
  boardWithoutRetries: Client;
}

const HOUR_SECONDS = 3_600;

export function openSlot(context: RunnerContext, { name, token }: AgentIdentity): Slot {
  const { url, runner } = context;
  const waitOut = async (ms: number, signal?: AbortSignal): Promise<void> => {
    if (runner.stopped.aborted) throw new UnreachableError(`The board at ${url} did not answer.`, {});
    if (ms > 1_000) runner.warnOnce(`The board at ${url} is not taking calls. Trying until it does.`);
    await sleep(ms, AbortSignal.any(signal ? [signal, runner.stopped] : [runner.stopped]));
  };
  return {
    ...context,
    name,
    token,
    board: createClient({ url, token, retries: Infinity, maxRetryAfterSeconds: 24 * HOUR_SECONDS, sleep: waitOut }),
    boardWithoutRetries: createClient({ url, token, retries: 0 }),
  };
}
