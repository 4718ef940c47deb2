import type { Ending, Harness, RunEvent } from "../../harnesses/harness.ts";
import { HarnessRun, type HarnessRunOptions } from "../../harnesses/run.ts";
import type { HeldJob } from "../held-job.ts";
import { say } from "../log.ts";
import type { Slot } from "../slot.ts";
import type { Booking } from "./booking.ts";
import { CallRecord, describeCall } from "./calls.ts";
import { RepeatWatch } from "./repeats.ts";
import { logEvent } from "./run-log.ts";

/** Why the runner interrupted a run. `silence` is the provider's or the harness's, and `call` is one that never ended. */
export interface Brake {
  kind: "budget" | "cap" | "repeats" | "silence" | "call";
  reason: string;
}

export interface WatchOptions extends Omit<HarnessRunOptions, "onEvent" | "onOutput" | "lingerSeconds"> {
  held?: HeldJob;
  booking: Booking;
  /** The brief again, after a notice of why. */
  rebrief: (notice: string) => string;
  onEvent?: (event: RunEvent) => void;
}

/** For a harness that speaks a protocol. A plain command may be silent and well, so it has only the operator's limit. */
const STALL_SECONDS = 10 * 60;
/** One tool call, such as a test suite, may be silent for this long even when `--stall` is shorter. */
const CALL_SECONDS = 60 * 60;
const COMPACTED = "Your conversation was summarised. Here is your brief again, word for word. Go on with the work.";

/** A run under the brakes: its spend is counted as it happens, and it is interrupted at a budget, a loop or a stall. */
export class WatchedRun {
  readonly run: HarnessRun;
  /** Whether the model was reached at all. */
  started = false;
  /** Whether the harness gave any cost in dollars. */
  priced = false;
  readonly #slot: Slot;
  readonly #harness: Harness;
  readonly #options: WatchOptions;
  readonly #calls: CallRecord;
  readonly #timers: { silence?: NodeJS.Timeout; call?: NodeJS.Timeout } = {};
  #repeats: RepeatWatch | undefined;
  #brake: Brake | undefined;

  constructor(slot: Slot, harness: Harness, options: WatchOptions) {
    this.#slot = slot;
    this.#harness = harness;
    this.#options = options;
    this.#calls = options.held?.calls ?? new CallRecord();
    this.#calls.open.clear();
    this.#watchForStalls(slot.options.stall ?? (harness.speaksProtocol ? STALL_SECONDS : undefined));
    this.run = new HarnessRun(harness, {
      ...options,
      lingerSeconds: slot.options.grace,
      onEvent: (event) => this.#take(event),
      onOutput: () => this.#timers.silence?.refresh(),
    });
  }

  /** How it ended. A model that finished before an interrupt reached it has finished. */
  async outcome(): Promise<{ ending: Ending; brake: Brake | undefined }> {
    try {
      const ending = await this.run.done;
      return { ending, brake: ending.kind === "finished" ? undefined : this.#brake };
    } finally {
      for (const timer of Object.values(this.#timers)) clearTimeout(timer);
      await this.#repeats?.close();
    }
  }

  #stop(kind: Brake["kind"], reason: string): void {
    if (!this.run.working) return;
    this.#brake = { kind, reason };
    this.run.interrupt();
    this.#say(`interrupted. ${reason}`);
  }

  #say(text: string): void {
    if (this.#options.held) this.#options.held.say(text);
    else say(this.#slot.name, text);
  }

  #watchForStalls(seconds: number | undefined): void {
    if (seconds === undefined) return;
    const { open } = this.#calls;
    const callSeconds = Math.max(CALL_SECONDS, seconds);
    this.#timers.silence = setTimeout(() => {
      if (open.size === 0) this.#stop("silence", `${this.#harness.name} was silent for ${seconds} s.`);
    }, seconds * 1000);
    this.#timers.call = setTimeout(() => {
      const call = [...open.values()].at(-1);
      if (call) this.#stop("call", `A tool call did not end within ${callSeconds} s: ${describeCall(call)}`);
    }, callSeconds * 1000);
  }

  /** Every event of every run passes here. */
  #take(event: RunEvent): void {
    const { booking, log, rebrief, onEvent } = this.#options;
    const { runner, status } = this.#slot;
    this.#timers.call?.refresh();
    if (this.#harness.speaksProtocol) logEvent(log, event);
    const answered = this.#calls.take(event);
    if (event.type === "started" || event.type === "call") {
      this.started = true;
      this.#repeats ??= this.#watchForRepeats();
    }
    if (event.type === "call") status.lastCall = describeCall(event);
    if (event.type === "result" && answered)
      this.#repeats?.add({ tool: answered.tool, input: answered.input, result: event.text }, answered.subagent);
    if (event.type === "warning") runner.warnOnce(event.text);
    if (event.type === "compacted") {
      this.#repeats?.forget();
      void this.run.steer(rebrief(COMPACTED));
    }
    if (event.type === "spend") {
      this.priced ||= event.spent.usd !== undefined;
      runner.countSpend(event.spent, status);
      booking.add(event.spent);
      if (booking.overBudget) this.#stop("budget", "Its budget is spent.");
      else if (runner.capped) this.#stop("cap", `The runner stops: ${runner.reason}.`);
    }
    onEvent?.(event);
  }

  #watchForRepeats(): RepeatWatch {
    const { cwd, held, rebrief } = this.#options;
    return new RepeatWatch({
      dir: cwd,
      limit: () => held?.job.brief.budget.repeats,
      onRepeats: (directive, reason) => {
        if (directive === "restart") this.#stop("repeats", reason);
        else void this.run.steer(rebrief(reason));
      },
    });
  }
}
