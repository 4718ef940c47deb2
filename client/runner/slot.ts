import type { Repository } from "../git/repository.ts";
import { type Client, createClient, UnreachableError } from "../sdk/index.ts";
import { sleep } from "../sdk/time.ts";
import type { HarnessList } from "./harness-list.ts";
import type { AgentIdentity } from "./identities.ts";
import type { RunnerOptions, RunnerRole } from "./options.ts";
import type { Outage } from "./outage.ts";
import type { JobStatus, RunnerState } from "./state.ts";

/** What all jobs of one role are given. */
export interface RunnerContext {
  url: string;
  role: RunnerRole;
  options: RunnerOptions;
  /** Shared with the other roles in this process. */
  runner: RunnerState;
  harnesses: HarnessList;
  outage: Outage;
  /** Absent for a coordinator outside git, and for `--no-checkout`. */
  repository: Repository | undefined;
  /** Holds worktrees and logs. */
  folder: string;
}

/** One job: an agent, and its connections to the board. */
export interface Slot extends RunnerContext {
  name: string;
  token: string;
  status: JobStatus;
  /** Whether there may be mail that was read and not handled. */
  mail: { due: boolean };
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
    status: runner.addJob(name, context.role),
    // An earlier runner may have read mail and died before it was handled.
    mail: { due: context.harnesses.all.length > 0 },
    board: createClient({ url, token, retries: Infinity, maxRetryAfterSeconds: 24 * HOUR_SECONDS, sleep: waitOut }),
    boardWithoutRetries: createClient({ url, token, retries: 0 }),
  };
}
