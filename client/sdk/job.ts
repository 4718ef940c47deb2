import type { Allocation, StepReply } from "../../worker/protocol/allocations.ts";
import type { Brief } from "../../worker/protocol/brief.ts";
import type { Input, OperationName, Output } from "../../worker/protocol/table.ts";
import { isOutage, isRefusal } from "./errors.ts";
import { type EffectCalls, type EffectOutcome, runEffect } from "./job-effect.ts";
import type { Methods } from "./methods.ts";
import { type Observation, Observer } from "./observer.ts";
import type { ToolCall } from "./repeats.ts";
import { backoffMs, sleep } from "./time.ts";
import { type CallOptions, isFrozen } from "./transport.ts";

type Body<Name extends OperationName> = Omit<Input<Name>, "id">;

const SHORTEST_BEAT_MS = 250;

/** One allocation, as its holder works through it. */
export class Job {
  readonly allocation: Allocation;
  /** Replaced at each re-read. */
  brief: Brief;
  /** Messages waiting for this agent, as of the board's last reply. */
  unread = 0;
  /** Called when a reply shows unread mail. */
  onUnread: ((unread: number) => void) | undefined;
  readonly #board: Methods;
  readonly #ended = new AbortController();
  readonly #observer = new Observer(this);

  constructor(board: Methods, granted: { allocation: Allocation; brief: Brief }) {
    this.#board = board;
    this.allocation = granted.allocation;
    this.brief = granted.brief;
  }

  /** Aborts when the allocation ends, for whatever reason. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Records a step. When the board asks for a re-read, `brief` is fresh by the time that this returns. */
  async step(input: Body<"step"> = {}): Promise<StepReply> {
    try {
      const reply = await this.#call((id) => this.#board.step({ ...input, id }));
      if (reply.progress) this.#observer.noteProgress();
      if (reply.directive === "stop") this.end(reply.reason);
      if (reply.directive === "reread") await this.reread();
      return reply;
    } catch (error) {
      if (!isRefusal(error, "reread_required")) throw error;
      const { noopStreak, left } = this.brief;
      return {
        directive: "reread",
        applied: false,
        progress: false,
        noopStreak,
        left,
        unread: this.unread,
        reason: error.message,
      };
    }
  }

  /**
   * Judges one tool call of a model, so that a loop inside its run is broken. Obey the directive.
   *
   * @example const { directive, reason } = await job.observe({ tool: "search", input, result });
   */
  observe(call: ToolCall): Promise<Observation> {
    return this.#observer.observe(call);
  }

  async reread(): Promise<Brief> {
    this.brief = (await this.#call((id) => this.#board.reread({ id }))).brief;
    this.#observer.rereadDue = false;
    return this.brief;
  }

  async heartbeat(input: Body<"heartbeat"> = {}, options?: CallOptions): Promise<Output<"heartbeat">> {
    const reply = await this.#call((id) => this.#board.heartbeat({ ...input, id }, options));
    this.#observer.rereadDue = reply.rereadRequired;
    if (reply.allocation.endedAt !== null) this.end(reply.allocation.endReason);
    return reply;
  }

  /**
   * Runs `fn` at most once on the whole board. Hand its argument to the provider as the idempotency key.
   * If `fn` throws, nobody knows whether it happened, so the effect stays unsettled.
   * On a board that was restored, it first waits for an operator's go-ahead.
   *
   * @example await job.effect("refund-1182", "payments:refunds", (key) => provider.refund(1182, key));
   */
  async effect<Value>(
    onceKey: string,
    target: string,
    fn: (key: string) => Value | Promise<Value>,
  ): Promise<EffectOutcome<Value>> {
    const calls: EffectCalls = {
      signal: this.signal,
      request: (input) => this.#call((id) => this.#board.requestEffect({ ...input, id })),
      settle: (input) => this.#board.settleEffect(input),
    };
    return runEffect(calls, onceKey, target, fn);
  }

  /** Ends the job, unless a state check fails: then `brief` is fresh and the job goes on. */
  async submit(input: Body<"submit"> = {}): Promise<Output<"submit">> {
    const reply = await this.#call((id) => this.#board.submit({ ...input, id }));
    if (reply.directive === "reread") await this.reread();
    else this.end("submitted");
    return reply;
  }

  verdict(input: Body<"verdict">): Promise<Output<"verdict">> {
    return this.#last("verdict", (id) => this.#board.verdict({ ...input, id }));
  }

  release(input: Body<"release"> = {}): Promise<Output<"release">> {
    return this.#last("released", (id) => this.#board.release({ ...input, id }));
  }

  escalate(input: Body<"escalate"> = {}): Promise<Output<"escalate">> {
    return this.#last("escalated", (id) => this.#board.escalate({ ...input, id }));
  }

  /** Heartbeats until the job ends. It times the lease by this machine's clock alone, so skew does no harm. */
  async keepAlive(leaseMs: number): Promise<void> {
    const beatMs = Math.max(SHORTEST_BEAT_MS, Math.min(leaseMs / 3, 30_000));
    let lapsesAt = Date.now() + leaseMs;
    let pauseMs = beatMs;
    for (let failures = 0; ; ) {
      await sleep(pauseMs, this.signal);
      if (this.signal.aborted) return;
      // The client's own retries could outlast the lease, and the work would go on beside its next holder's.
      const timeoutSeconds = Math.max(5, Math.min(30, (lapsesAt - Date.now()) / 1000));
      try {
        await this.heartbeat({}, { retries: 0, timeoutSeconds, signal: this.signal });
        [lapsesAt, pauseMs, failures] = [Date.now() + leaseMs, beatMs, 0];
      } catch (error) {
        // No lease runs during an export's freeze.
        if (isFrozen(error)) lapsesAt = Date.now() + leaseMs;
        if (!isOutage(error) || Date.now() >= lapsesAt) this.end(error);
        pauseMs = isRefusal(error) ? beatMs : backoffMs(failures++, SHORTEST_BEAT_MS, beatMs);
      }
    }
  }

  /** Marks the job as over on this side, and tells the board nothing. */
  end(reason?: unknown): void {
    this.#ended.abort(reason);
  }

  async #last<Reply extends { unread: number }>(
    reason: string,
    request: (id: number) => Promise<Reply>,
  ): Promise<Reply> {
    const reply = await this.#call(request);
    this.end(reason);
    return reply;
  }

  async #call<Reply extends { unread: number }>(request: (id: number) => Promise<Reply>): Promise<Reply> {
    try {
      const reply = await request(this.allocation.id);
      this.unread = reply.unread;
      if (reply.unread > 0) this.onUnread?.(reply.unread);
      return reply;
    } catch (error) {
      if (isRefusal(error, "allocation_ended", "unauthenticated")) this.end(error);
      if (isRefusal(error, "reread_required")) await this.reread();
      throw error;
    }
  }
}
