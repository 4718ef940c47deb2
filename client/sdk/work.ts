import { DEFAULT_LEASE_SECONDS, LIMITS } from "../../worker/protocol/limits.ts";
import type { Input } from "../../worker/protocol/table.ts";
import type { Wait } from "../../worker/protocol/tasks.ts";
import { claimer } from "./claimer.ts";
import { isBoardFailure } from "./errors.ts";
import { Job } from "./job.ts";
import { JobControls } from "./job-controls.ts";
import { type MailHandler, MailReader } from "./mail.ts";
import type { Methods } from "./methods.ts";
import { type Grant, type Handlers, runJob } from "./run-job.ts";
import { backoffMs, type Sleep } from "./time.ts";

export interface WorkOptions extends Omit<Input<"claim">, "wakeOnMail" | "peek" | "confirm" | "supervised"> {
  /** Stops the loop. A job that does not finish within `graceSeconds` is aborted and released. */
  signal?: AbortSignal;
  /** 20 by default. */
  graceSeconds?: number;
  /** Return after a wait that brings nothing. By default the loop never ends. */
  exitWhenIdle?: boolean;
  onIdle?: (waitingOn: Wait[]) => void;
  /** Gets the mail, between jobs and during them. Without it, mail stays unread and ends no wait. */
  onMail?: MailHandler;
  /** Hears of a handler's errors and of outages, which the loop survives. They go to the console by default. */
  onError?: (error: unknown, job?: Job) => void;
}

const WAITS_BEFORE_BACKOFF = 3;
const GRACE_SECONDS = 20;
/** The loop's longest pause for a provider. A loop that exits when idle waits twice this for a task that it put off. */
const LONGEST_PAUSE_MS = 60_000;

/** What the loops of one client have in common. */
interface Shared {
  sleep: Sleep;
  /** The allocations that a handler is at work on. */
  working: Set<number>;
}

/** The labels by which a claim asks only for the kinds that there are handlers for. */
function kindLabels(handlers: Handlers): Pick<Input<"claim">, "anyLabels"> {
  if (typeof handlers === "function") return {};
  const anyLabels = handlers.map(({ kind }) => kind.label);
  if (anyLabels.length === 0 || new Set(anyLabels).size < anyLabels.length)
    throw new TypeError("work needs a handler, or a list with one handler for each kind of task.");
  return { anyLabels };
}

/** Claims and works until it is stopped. An agent that comes back first takes up what it still holds. */
export async function work(board: Methods, handlers: Handlers, options: WorkOptions, shared: Shared): Promise<void> {
  const { sleep, working } = shared;
  const { signal, exitWhenIdle, onIdle, onMail, onError = (error) => console.error(error), ...rest } = options;
  const { graceSeconds = GRACE_SECONDS, ...asked } = rest;
  const claim = { ...asked, ...kindLabels(handlers) };
  const leaseMs = (claim.leaseSeconds ?? DEFAULT_LEASE_SECONDS) * 1000;
  const terms = { handlers, leaseMs, graceMs: graceSeconds * 1000, signal, sleep, report: onError };
  const waitSeconds = claim.waitSeconds ?? (exitWhenIdle ? 0 : LIMITS.waitSeconds);
  const mail = onMail && new MailReader(board, onMail, onError, signal);
  const next = claimer(board, claim, waitSeconds, working, signal);

  /** The task that the last submit claimed. It is taken even by a loop that has stopped, which gives it back. */
  const granted: (Grant & { takenUp?: true })[] = [];
  // A submit claims in its task's project, and has no pause for mail.
  const submitClaims = !mail && claim.taskId === undefined;
  const nextTask = {
    terms: { labels: claim.labels, anyLabels: claim.anyLabels, leaseSeconds: claim.leaseSeconds },
    take: (grant: Grant) => granted.push(grant),
  };

  let fruitless = 0;
  let putOff = 0;
  /** How much longer the task that was last put off rests. */
  let restingMs = 0;
  while (!signal?.aborted || granted.length > 0) {
    try {
      // Mail is never read across a claim, since a granted claim ends the turn that its replies belong to.
      await mail?.catchUp(0);
      const claimed = granted.pop() ?? (await next(mail?.failing === false));
      if (claimed?.allocation && working.has(claimed.allocation.id)) {
        // This client runs more loops than `allocationsPerAgent` allows it tasks.
        fruitless = WAITS_BEFORE_BACKOFF;
      } else if (claimed?.allocation) {
        const controls = new JobControls(leaseMs, sleep);
        const job = new Job(board, claimed, controls);
        job.onUnread = (unread) => mail?.catchUp(unread, job.signal.aborted ? undefined : job);
        if (claimed.unread > 0) job.onUnread(claimed.unread);
        working.add(job.allocation.id);
        // The task rests longer than the loop, so that one which always fails lets the others by.
        const pauseMs = backoffMs(putOff, 1_000, LONGEST_PAUSE_MS);
        const ended = runJob(job, controls, {
          ...terms,
          takenUp: !!claimed.takenUp,
          next: submitClaims && !claimed.takenUp ? nextTask : undefined,
          restSeconds: (2 * pauseMs) / 1000,
        });
        const { failed, restSeconds } = await ended.finally(() => working.delete(job.allocation.id));
        putOff = restSeconds === undefined ? 0 : putOff + 1;
        fruitless = failed && putOff === 0 ? fruitless + 1 : 0;
        if (restSeconds !== undefined) {
          await sleep(pauseMs, signal);
          if (restSeconds * 1000 <= 2 * LONGEST_PAUSE_MS) restingMs = Math.max(restingMs, restSeconds * 1000 - pauseMs);
        }
      } else if (claimed && claimed.unread > 0 && mail?.failing === false) {
        await mail.catchUp(claimed.unread);
      } else if (claimed && exitWhenIdle && restingMs > 0) {
        await sleep(restingMs, signal);
        restingMs = 0;
      } else if (claimed) {
        onIdle?.(claimed.waitingOn);
        if (exitWhenIdle) return;
        fruitless += 1;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!isBoardFailure(error)) throw error;
      onError(error);
      fruitless = Math.max(fruitless + 1, WAITS_BEFORE_BACKOFF);
    }
    if (fruitless >= WAITS_BEFORE_BACKOFF)
      await sleep(backoffMs(fruitless - WAITS_BEFORE_BACKOFF, 1_000, 30_000), signal);
  }
  await mail?.idle();
}
