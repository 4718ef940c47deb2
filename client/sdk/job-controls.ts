import type { Input } from "../../worker/protocol/table.ts";
import type { AnyKind } from "./kinds.ts";
import { resend } from "./resend.ts";
import { type Sleep, sleep } from "./time.ts";

/** What `work` and a job share, and a handler has no need of. A job without a loop resends nothing. */
export class JobControls {
  /** `observe` has ended the model's run, so what the handler returns is unfinished. */
  interrupted = false;
  /** The loop has stopped, and only a release may still be sent. */
  stopped = false;
  /** The step that waits to go with the submit. */
  lastStep: Input<"submit">["step"];
  /** The task's kind, with its input as that kind's schema gives it. */
  typed: { kind: AnyKind; input: unknown } | undefined;
  readonly #effects = new Set<Promise<unknown>>();
  readonly #closed = new AbortController();
  readonly #leaseMs: number;
  readonly #sleep: Sleep;

  constructor(leaseMs = 0, pause: Sleep = sleep) {
    this.#leaseMs = leaseMs;
    this.#sleep = pause;
  }

  get resends(): boolean {
    return this.#leaseMs > 0;
  }

  /** Sends a request until the board answers or `signal` aborts. Without one, until the loop has let the job go. */
  resend<Reply>(
    request: (options: { idempotencyKey: string }) => Promise<Reply>,
    signal = this.#closed.signal,
  ): Promise<Reply> {
    return resend(request, { sleep: this.#sleep, signal, faultMs: this.#leaseMs });
  }

  /** Aborts with the job, unless a stop ended it: an effect that the board may have granted must be seen through. */
  outlastingStop(jobSignal: AbortSignal): AbortSignal {
    const ended = new AbortController();
    const end = (): void => {
      if (!this.stopped) ended.abort(jobSignal.reason);
    };
    jobSignal.addEventListener("abort", end);
    return AbortSignal.any([ended.signal, this.#closed.signal]);
  }

  trackEffect<Outcome>(effect: Promise<Outcome>): Promise<Outcome> {
    this.#effects.add(effect);
    return effect.finally(() => this.#effects.delete(effect));
  }

  async effectsSettled(): Promise<void> {
    while (this.#effects.size > 0) await Promise.allSettled(this.#effects);
  }

  close(): void {
    this.#closed.abort();
  }
}
