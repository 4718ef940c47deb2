import { setMaxListeners } from "node:events";
import type { Spend } from "../../worker/protocol/contract.ts";
import { fromMicroUsd, toMicroUsd } from "../../worker/protocol/money.ts";
import { isRefusal } from "../sdk/errors.ts";
import { sleep } from "../sdk/time.ts";
import { warning } from "./log.ts";
import type { RunnerLimits, RunnerRole } from "./options.ts";
import type { Outage } from "./outage.ts";

const DRAIN_POLL_MS = 1_000;

/** What one job is doing, for a person to read. It changes in place. */
export interface JobStatus {
  name: string;
  role: RunnerRole;
  /** The task that it holds. Its title is others' text. */
  task?: { id: number; title: string; since: Date };
  /** The harness, while one is running. */
  harness?: string;
  /** Such as `Bash: npm test`, on one line. It is a model's text. */
  lastCall?: string;
  /** Spent since it last took or gave up a task. */
  tokens: number;
  usd: number;
}

/** What the jobs of one runner share, whatever their role: when to stop, and what they have spent. */
export class RunnerState {
  readonly limits: RunnerLimits;
  readonly jobs: JobStatus[] = [];
  /** Whether it has spent all that it may. */
  capped = false;
  /** Why it is ending. */
  reason = "";
  /** Whether it ended because it could not go on. */
  failed = false;
  /** Whether a signal ended it. */
  interrupted = false;
  runs = 0;
  tokens = 0;
  /** Rises whenever a job finishes something, after which the others may find more to claim. */
  finished = 0;
  readonly #closing = new AbortController();
  readonly #stopped = new AbortController();
  readonly #idleJobs = new Map<string, number>();
  readonly #warned = new Set<string>();
  #microUsd = 0;

  constructor(limits: RunnerLimits) {
    this.limits = limits;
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
  async repeat(outage: Outage, round: () => Promise<void>): Promise<void> {
    while (!this.closing.aborted) {
      await round().catch(async (error: unknown) => {
        if (error === this.closing.reason) return;
        if (!isRefusal(error, "internal")) throw error;
        outage.fail(`The board failed: ${error.message}`);
        await outage.wait(this.closing);
      });
    }
  }

  warnOnce(text: string): void {
    if (!this.#warned.has(text)) warning(text);
    this.#warned.add(text);
  }

  addJob(name: string, role: RunnerRole): JobStatus {
    const status = { name, role, tokens: 0, usd: 0 };
    this.jobs.push(status);
    return status;
  }

  /** Counts against the caps. At one, the runner closes, and each run is interrupted when it next spends. */
  countSpend({ tokens = 0, usd = 0 }: Spend, job?: JobStatus): void {
    this.tokens += tokens;
    this.#microUsd += toMicroUsd(usd);
    if (job) Object.assign(job, { tokens: job.tokens + tokens, usd: fromMicroUsd(toMicroUsd(job.usd + usd)) });
    const { maxUsd = Infinity, maxTokens = Infinity } = this.limits;
    if (this.usd < maxUsd && this.tokens < maxTokens) return;
    this.capped = true;
    this.close(this.usd >= maxUsd ? `its cap of $${maxUsd} is spent` : `its cap of ${maxTokens} tokens is spent`);
  }

  /** With `--drain`, the runner ends when every job has found nothing, and none has finished anything since it looked. */
  async restWhileDraining(job: string, finishedWhenItLooked: number): Promise<void> {
    this.#idleJobs.set(job, finishedWhenItLooked);
    const idle = [...this.#idleJobs.values()].filter((finished) => finished === this.finished);
    if (idle.length === this.jobs.length) this.close("nothing can be claimed");
    await sleep(DRAIN_POLL_MS, this.closing);
    this.#idleJobs.delete(job);
  }
}
