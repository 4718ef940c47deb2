import type { Repository } from "../git/repository.ts";
import { type Client, createClient, UnreachableError } from "../sdk/index.ts";
import { sleep } from "../sdk/time.ts";
import type { Member } from "./identities.ts";
import type { RunnerOptions } from "./options.ts";
import type { Shift } from "./state.ts";

/** What all jobs of a runner are given. */
export interface Site {
  url: string;
  options: RunnerOptions;
  shift: Shift;
  /** Absent for a coordinator outside git, and for `--no-checkout`. */
  repository: Repository | undefined;
  /** Holds worktrees and logs. */
  folder: string;
}

/** One job: an agent, and its connections to the board. */
export interface Seat extends Site {
  name: string;
  token: string;
  /** Waits out an outage of the board, until the shift is stopped. */
  board: Client;
  /** Tries once, for heartbeats, which must notice when the lease is lost. */
  brisk: Client;
}

const HOUR_SECONDS = 3_600;

export function takeSeat(site: Site, { name, token }: Member): Seat {
  const { url, shift } = site;
  const waitOut = async (ms: number, signal?: AbortSignal): Promise<void> => {
    if (shift.stopped.aborted) throw new UnreachableError(`The board at ${url} did not answer.`, {});
    if (ms > 1_000) shift.warnOnce(`The board at ${url} is not taking calls. Trying until it does.`);
    await sleep(ms, AbortSignal.any(signal ? [signal, shift.stopped] : [shift.stopped]));
  };
  return {
    ...site,
    name,
    token,
    board: createClient({ url, token, retries: Infinity, maxRetryAfterSeconds: 24 * HOUR_SECONDS, sleep: waitOut }),
    brisk: createClient({ url, token, retries: 0 }),
  };
}
