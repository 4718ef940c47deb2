import type { Job } from "../job.ts";
import type { ToolCall } from "../repeats.ts";

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  /** For input that was read from a cache. The same as `input` by default. */
  cached?: number;
}

export interface Usage {
  /** With the cached tokens. */
  input: number;
  cached: number;
  output: number;
}

export type AnyJob = Pick<Job, "brief" | "signal" | "failedChecks" | "failure" | "observe" | "spend">;

/** Dearer than most models, so that a budget in dollars binds one whose price was not given. */
const CAUTIOUS_PRICE: Price = { input: 15, cached: 1.5, output: 75 };
const DIVISION = "Your program records the steps and submits your final answer. You have no tool for either.";

/** Why each job's last run was ended, for the run that follows. */
const lastEndings = new WeakMap<AnyJob, string | undefined>();
let warnedOfPrice = false;

/** One run of a framework's loop under a job. The framework's callbacks feed it, and ask it before each turn. */
export class ModelRun {
  readonly #job: AnyJob;
  readonly #price: Price;
  #calls: ToolCall[] = [];
  #booking: Promise<unknown> = Promise.resolve();

  constructor(job: AnyJob, price: Price | undefined) {
    this.#job = job;
    // A handler may try again with another model.
    job.failure = undefined;
    this.#price = price ?? CAUTIOUS_PRICE;
    if (price || warnedOfPrice) return;
    warnedOfPrice = true;
    const { input, output } = CAUTIOUS_PRICE;
    console.warn(`withJob has no price, so it books $${input} for a million tokens in, and $${output} out.`);
  }

  signalWith(own: AbortSignal | undefined): AbortSignal {
    return own ? AbortSignal.any([own, this.#job.signal]) : this.#job.signal;
  }

  used({ input, cached, output }: Usage): void {
    const price = this.#price;
    const usd = ((input - cached) * price.input + cached * (price.cached ?? price.input) + output * price.output) / 1e6;
    this.#booking = Promise.all([this.#booking, this.#job.spend({ tokens: input + output, usd })]);
    // Frameworks swallow the errors of their callbacks. The next turn throws this one.
    this.#booking.catch(() => undefined);
  }

  /** A stream ends quietly after an error, and the half answer must not be submitted. */
  failed(error: unknown): void {
    this.#job.failure = error;
  }

  called(call: ToolCall): void {
    this.#calls.push(call);
  }

  /** What to add to the model's instructions for its next turn. It throws when there must be no next turn. */
  async nextTurn(): Promise<string> {
    const job = this.#job;
    await this.#booking;
    const notices = [lastEndings.get(job)];
    lastEndings.delete(job);
    for (const call of this.#calls.splice(0)) {
      const { directive, reason } = await job.observe(call);
      if (directive === "restart") lastEndings.set(job, `Your last run was ended. ${reason} Try another way.`);
      if (directive === "restart" || directive === "stop") throw new Error(`The run was ended. ${reason}`);
      notices.push(reason);
    }
    job.signal.throwIfAborted();
    const failed = job.failedChecks.map(
      ({ evidence }) => `Your last answer failed a check: ${JSON.stringify(evidence)}`,
    );
    return [job.brief.text, DIVISION, ...failed, ...notices].filter(Boolean).join("\n\n");
  }
}
