import type { Halt } from "../../worker/protocol/operations/halts.ts";
import { excerpt } from "../common/excerpt.ts";
import { sleep } from "../sdk/time.ts";
import { say, warning } from "./log.ts";

const LONGEST_PAUSE_SECONDS = 30 * 60;
/** The board lets a task be released this often for an outage. One more would use an attempt. */
const OUTAGE_ROUNDS = 20;
/** One failed run is not worth an operator's attention. */
const ROUNDS_BEFORE_REPORT = 3;
const DETAIL_CHARS = 2_000;
/** The longest that the board lets a task be put off. */
const LONGEST_LIMIT_MS = 7 * 86_400_000;

/** Failing runs, counted across all jobs of a role, since they share one provider. */
export class Outage {
  /** The tasks that have failed since the last good run. */
  readonly tried = new Set<number>();
  /** Hears of an outage that the board should show, and of its end. */
  onReport: ((halt: Halt | undefined) => void) | undefined;
  #reported = false;
  readonly #firstPauseSeconds: number;
  readonly #giveUp: (reason: string) => void;
  #rounds = 0;
  #resumesAt = 0;
  #limitEndsAt = 0;

  constructor(firstPauseSeconds: number, giveUp: (reason: string) => void) {
    this.#giveUp = giveUp;
    this.#firstPauseSeconds = firstPauseSeconds;
  }

  /** When the next try is, during a pause. */
  get resumesAt(): Date | undefined {
    return this.paused ? new Date(this.#resumesAt) : undefined;
  }

  get paused(): boolean {
    return Date.now() < this.#resumesAt;
  }

  /** The failure that is counted next is a usage limit, and trying before `resetsAt` is of no use. */
  noteLimit(resetsAt: Date | undefined): void {
    this.#limitEndsAt = Math.min(resetsAt?.getTime() ?? 0, Date.now() + LONGEST_LIMIT_MS);
  }

  /** Counts a failure that is no fault of the task. Returns the seconds until the next try. Jobs that fail during one pause count as one round. */
  fail(detail: string, taskId?: number): number {
    if (this.#rounds === 0) warning(`${detail} Backing off until a run succeeds; no task is charged an attempt.`);
    if (taskId !== undefined) this.tried.add(taskId);
    if (!this.paused) {
      const seconds = Math.min(LONGEST_PAUSE_SECONDS, this.#firstPauseSeconds * 2 ** this.#rounds);
      this.#resumesAt = Date.now() + seconds * 1000;
      this.#rounds += 1;
    }
    if (this.#limitEndsAt > this.#resumesAt) {
      this.#resumesAt = this.#limitEndsAt;
      say("muster", `waiting for the usage limit to reset at ${new Date(this.#resumesAt).toLocaleString()}`);
    }
    if (this.#rounds >= ROUNDS_BEFORE_REPORT || this.#limitEndsAt > Date.now()) {
      this.#reported = true;
      this.onReport?.({
        reason: "outage",
        detail: excerpt(detail, DETAIL_CHARS),
        until: new Date(this.#resumesAt).toISOString(),
      });
    }
    if (this.#rounds >= OUTAGE_ROUNDS) this.#giveUp(`${OUTAGE_ROUNDS} tries in a row failed. ${detail}`);
    return Math.max(0, this.#resumesAt - Date.now()) / 1000;
  }

  recover(who: string): void {
    if (this.#rounds > 0) say(who, "runs succeed again");
    if (this.#reported) this.onReport?.(undefined);
    this.#reported = false;
    this.#rounds = 0;
    this.#resumesAt = 0;
    this.#limitEndsAt = 0;
    this.tried.clear();
  }

  async wait(signal: AbortSignal): Promise<void> {
    // In short sleeps, so that another job's success ends the pause, and so does waking the machine.
    while (this.paused && !signal.aborted) await sleep(Math.min(1_000, this.#resumesAt - Date.now()), signal);
  }
}
