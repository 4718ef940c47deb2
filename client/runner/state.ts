import { setMaxListeners } from "node:events";
import type { Spend } from "../../worker/protocol/contract.ts";
import { fromMicroUsd, toMicroUsd } from "../../worker/protocol/money.ts";
import { isRefusal } from "../sdk/errors.ts";
import { sleep } from "../sdk/time.ts";
import { warning } from "./log.ts";
import type { RunnerOptions } from "./options.ts";
import { OUTAGE_ROUNDS, Outage } from "./outage.ts";

/** What the jobs of one runner share: when to stop, what they have spent, and whether their provider is down. */
export class RunnerState {
  readonly outage: Outage;
  /** Why it is ending. */
  reason = "";
  /** Whether it ended because it could not go on. */
  failed = false;
  runs = 0;
  tokens = 0;
  /** Rises whenever a job finishes something, after which the others may find more to claim. */
  finished = 0;
  readonly #options: RunnerOptions;
  readonly #closing = new AbortController();
  readonly #stopped = new AbortController();
  readonly #idleJobs = new Map<string, number>();
  readonly #warned = new Set<string>();
  #microUsd = 0;

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.outage = new Outage(options.backoff);
    setMaxListeners(0, this.closing, this.stopped);
  }

  /** Aborts when nothing new may start. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Aborts when what is running must end too. */
  get stopped(): AbortSignal {
    return this.#stopped.signal;
  }

  get usd(): number {
    return fromMicroUsd(this.#microUsd);
  }

  close(reason: string): void {
    this.reason ||= reason;
    this.#closing.abort();
  }

  stop(reason: string): void {
    this.close(reason);
    this.#stopped.abort();
  }

  giveUp(reason: string): void {
    this.failed = true;
    this.close(reason);
  }

  /** It follows the wall clock, since timers stand still while a machine sleeps. */
  async stopAt(time: Date): Promise<void> {
    while (!this.stopped.aborted && Date.now() < time.getTime())
      await sleep(Math.min(10_000, time.getTime() - Date.now()), this.stopped);
    this.stop("the time of --until has come");
  }

  /** Repeats a job's round until the runner closes. One fault in the board does not end the night. */
  async repeat(round: () => Promise<void>): Promise<void> {
    while (!this.closing.aborted) {
      await round().catch(async (error: unknown) => {
        if (error === this.closing.reason) return;
        if (!isRefusal(error, "internal")) throw error;
        this.backOff(`The board failed: ${error.message}`);
        await this.outage.wait(this.closing);
      });
    }
  }

  warnOnce(text: string): void {
    if (!this.#warned.has(text)) warning(text);
    this.#warned.add(text);
  }

  countRun(spent: Spend | undefined): void {
    this.runs += 1;
    this.tokens += spent?.tokens ?? 0;
    this.#microUsd += toMicroUsd(spent?.usd ?? 0);
    const { maxUsd } = this.#options;
    if (maxUsd !== undefined && this.usd >= maxUsd) this.close(`--max-usd ${maxUsd} is spent`);
  }

  /** Counts a failure that is no fault of the task. Returns the seconds after which to try again. */
  backOff(detail: string, taskId?: number): number {
    const seconds = this.outage.fail(detail, taskId);
    if (this.outage.hopeless) this.giveUp(`${OUTAGE_ROUNDS} tries in a row failed. ${detail}`);
    return seconds;
  }

  /** With `--drain`, the runner ends when every job has found nothing, and none has finished anything since it looked. */
  noteIdle(job: string, finishedWhenItLooked: number): void {
    this.#idleJobs.set(job, finishedWhenItLooked);
    const idle = [...this.#idleJobs.values()].filter((finished) => finished === this.finished);
    if (idle.length === this.#options.jobs) this.close("nothing can be claimed");
  }

  noteBusy(job: string): void {
    this.#idleJobs.delete(job);
  }
}
