import type { Job } from "./job.ts";
import type { JobControls } from "./job-controls.ts";
import { type CallHistory, judgeCall, NO_CALLS, type ToolCall } from "./repeats.ts";

/** What to do after a tool call. */
export interface Observation {
  /**
   * `reread`: give the model `reason` and `job.brief.text`. `restart`: a no-op step was recorded, so end this run of
   * the model. `stop`: the job is over.
   */
  directive: "continue" | "reread" | "restart" | "stop";
  reason?: string;
}

/** Applies the rule on repeats to one job. It asks the board nothing while the calls are new. */
export class Observer {
  /** A heartbeat has found that the board wants the brief read again. */
  rereadDue = false;
  readonly #job: Job;
  readonly #controls: JobControls;
  #history: CallHistory = NO_CALLS;
  #restarts = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(job: Job, controls: JobControls) {
    this.#controls = controls;
    this.#job = job;
  }

  /** Calls that a model makes side by side are judged in turn. */
  observe(call: ToolCall): Promise<Observation> {
    const observed = this.#last.then(() => this.#judge(call));
    this.#last = observed.catch(() => undefined);
    return observed;
  }

  /** A new state is to an SDK's agent what new file content is to a coding agent. */
  noteProgress(): void {
    this.#history = { ...NO_CALLS, contents: this.#history.contents };
    this.#controls.interrupted = false;
  }

  async #judge(call: ToolCall): Promise<Observation> {
    const job = this.#job;
    try {
      const observed = job.signal.aborted ? undefined : await this.#act(call);
      if (observed && !job.signal.aborted) return observed;
    } catch (error) {
      if (!job.signal.aborted) throw error;
    }
    const { reason } = job.signal;
    return { directive: "stop", reason: reason instanceof Error ? reason.message : String(reason) };
  }

  async #act(call: ToolCall): Promise<Observation> {
    const { history, directive, reason } = judgeCall(this.#history, call, this.#job.brief.budget.repeats);
    this.#history = history;
    this.#controls.interrupted = directive === "restart";
    if (directive === "restart") await this.#recordNoop(reason);
    else if (this.rereadDue) {
      await this.#job.reread();
      return { directive: "reread", reason: reason ?? "The brief has changed. Read it again before you go on." };
    }
    return reason === undefined ? { directive } : { directive, reason };
  }

  async #recordNoop(note: string): Promise<void> {
    const job = this.#job;
    if (job.allocation.kind === "verification") {
      // A verifier records no steps, so its streak is counted here.
      this.#restarts += 1;
      if (this.#restarts >= job.brief.budget.noops) await job.escalate({ note });
      return;
    }
    const { applied } = await job.step({ note });
    // The board refuses a step while it waits for a re-read, which that refusal has now brought about.
    if (!applied && !job.signal.aborted) await job.step({ note });
    this.#controls.interrupted = true;
  }
}
