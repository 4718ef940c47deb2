import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Allocation, StepReply } from "../../worker/protocol/allocations.ts";
import type { Brief } from "../../worker/protocol/brief.ts";
import type { Json } from "../../worker/protocol/common.ts";
import type { CheckResult, Spend } from "../../worker/protocol/contract.ts";
import type { Input, OperationName, Output } from "../../worker/protocol/table.ts";
import { type ChildResult, childResults, withParentsLabels } from "./children.ts";
import { isBoardFailure, isRefusal } from "./errors.ts";
import { JobControls } from "./job-controls.ts";
import { type EffectCalls, type EffectOutcome, runEffect } from "./job-effect.ts";
import { type AnyKind, checkState } from "./kinds.ts";
import type { Methods } from "./methods.ts";
import { type Observation, Observer } from "./observer.ts";
import type { ToolCall } from "./repeats.ts";
import { SpendMeter } from "./spend-meter.ts";
import { backoffMs, sleep } from "./time.ts";
import { type CallOptions, isFrozen } from "./transport.ts";

type Body<Name extends OperationName> = Omit<Input<Name>, "id">;
type Request<Reply> = (id: number, options?: CallOptions) => Promise<Reply>;
type StepInput<State> = Omit<Body<"step">, "set"> & { set?: { [Key in keyof State]?: State[Key] | null } };
type Parsed<Kind extends AnyKind, Field extends "input" | "output"> = StandardSchemaV1.InferOutput<
  NonNullable<Kind["schemas"][Field]>
>;

const SHORTEST_BEAT_MS = 250;

function withChanges(state: Record<string, Json>, set: Record<string, Json> = {}): Record<string, Json> {
  const changes = Object.entries(set).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    Object.entries({ ...state, ...Object.fromEntries(changes) }).filter(([, value]) => value !== null),
  );
}

/** One allocation, as its holder works through it. */
export class Job<In = Json, State = Record<string, Json>> {
  readonly allocation: Allocation;
  /** Replaced at each re-read. */
  brief: Brief;
  /** Messages waiting for this agent, as of the board's last reply. */
  unread = 0;
  /** Called when a reply shows unread mail. */
  onUnread: ((unread: number) => void) | undefined;
  /** The checks that failed at the last submit, after which the job went on. */
  failedChecks: CheckResult[] = [];
  /** An error that the handler could not throw, as from a stream. When it returns, `work` acts as if it had. */
  failure: unknown;
  #state: Record<string, Json>;
  readonly #board: Methods;
  readonly #controls: JobControls;
  readonly #ended = new AbortController();
  readonly #observer: Observer;
  readonly #effectSignal: AbortSignal;
  readonly #meter = new SpendMeter((spent) => this.#book(spent));

  constructor(board: Methods, granted: { allocation: Allocation; brief: Brief }, controls = new JobControls()) {
    this.#board = board;
    this.allocation = granted.allocation;
    this.brief = granted.brief;
    this.#state = granted.brief.state;
    this.#controls = controls;
    this.#effectSignal = controls.outlastingStop(this.signal);
    this.#observer = new Observer(this as unknown as Job, controls);
    this.#meter.setLeft(granted.brief.left);
  }

  /** The task's input. */
  get input(): In {
    return (this.#controls.typed ?? this.brief).input as In;
  }

  /** The task's state, with every step so far. */
  get state(): State {
    return this.#state as State;
  }

  /** Aborts when the allocation ends, for whatever reason. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /**
   * Keeps a step to go with the submit, which saves a request. It goes by itself before any other step or ending.
   * Until then it is only in this process, and not in `state`.
   *
   * @example job.lastStep({ set: { sent: true } });
   */
  lastStep(input: Omit<StepInput<State>, "spent" | "calls">): void {
    if (this.#controls.lastStep) throw new Error("This job already has a last step. Use `step` for the others.");
    this.#controls.lastStep = input as Body<"submit">["step"];
  }

  /** Records a step. When the board asks for a re-read, `brief` is fresh by the time that this returns. */
  async step(input: StepInput<State> = {}): Promise<StepReply> {
    const body = input as Body<"step">;
    await this.#sendLastStep();
    if (this.#controls.typed) await checkState(this.#controls.typed.kind, withChanges(this.#state, body.set));
    try {
      const reply = await this.#send((id, options) => this.#board.step({ ...body, id }, options));
      this.#meter.setLeft(reply.left);
      if (reply.applied) this.#state = withChanges(this.#state, body.set);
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

  /**
   * Counts what a model has just used. It reaches the board within seconds, and at once when it uses up a budget,
   * which ends the job. Without an amount, it sends what has been gathered.
   *
   * @example await job.spend({ tokens: usage.totalTokens, usd: 0.02 });
   */
  spend(amount?: Spend): Promise<void> {
    return amount ? this.#meter.add(amount) : this.#meter.flush();
  }

  async reread(): Promise<Brief> {
    this.brief = (await this.#send((id, options) => this.#board.reread({ id }, options))).brief;
    this.#state = this.brief.state;
    this.#meter.setLeft(this.brief.left);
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
   * If `fn` throws, nobody knows whether it happened, so the effect stays unsettled, unless it threw `DidNotHappen`.
   * If the key is held by an effect that is unsettled, the job ends, and its task comes back after the settle.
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
      request: (input) => this.#requestEffect(input),
      // A receipt is worth sending even after the job has ended.
      settle: (input) => this.#controls.resend((options) => this.#board.settleEffect(input, options)),
      list: (input) => this.#controls.resend(() => this.#board.listEffects(input)),
      release: (input) => this.release(input),
    };
    return this.#controls.trackEffect(runEffect(calls, onceKey, target, fn));
  }

  /** Ends the job, unless a state or output check fails: then `brief` is fresh and the job goes on. */
  async submit(input: Body<"submit"> = {}): Promise<Output<"submit">> {
    if (input.step) await this.#sendLastStep();
    const step = input.step ?? this.#controls.lastStep;
    this.#controls.lastStep = undefined;
    const state = withChanges(this.#state, step?.set);
    if (step && this.#controls.typed) await checkState(this.#controls.typed.kind, state);
    const reply = await this.#send((id, options) => this.#board.submit({ ...input, step, id }, options));
    if (step) this.#state = reply.task.state;
    this.failedChecks = reply.checks.filter(({ result }) => result === "fail");
    if (reply.directive === "reread") await this.reread();
    else this.end("submitted");
    return reply;
  }

  /**
   * Files children, all or none, and ends the job. The handler is called again when they have closed.
   *
   * @example if (job.brief.children.length === 0) return job.spawn(parts.map((title) => ({ title })));
   */
  async spawn(tasks: Body<"spawn">["tasks"], more: Omit<Body<"spawn">, "tasks"> = {}): Promise<undefined> {
    const children = withParentsLabels(tasks, this.brief.labels);
    await this.#last("spawned", (id, options) => this.#board.spawn({ ...more, tasks: children, id }, options));
  }

  /** How each child ended, oldest first, failed ones too. With a kind, only its tasks, typed by its schemas. */
  results(): Promise<ChildResult[]>;
  results<Kind extends AnyKind>(kind: Kind): Promise<ChildResult<Parsed<Kind, "input">, Parsed<Kind, "output">>[]>;
  results(kind?: AnyKind): Promise<ChildResult<unknown, unknown>[]> {
    return this.#controls.resend(() => childResults(this.#board, this.brief, kind), this.signal);
  }

  verdict(input: Body<"verdict">): Promise<Output<"verdict">> {
    return this.#last("verdict", (id, options) => this.#board.verdict({ ...input, id }, options));
  }

  release(input: Body<"release"> = {}): Promise<Output<"release">> {
    return this.#last("released", (id, options) => this.#board.release({ ...input, id }, options));
  }

  escalate(input: Body<"escalate"> = {}): Promise<Output<"escalate">> {
    return this.#last("escalated", (id, options) => this.#board.escalate({ ...input, id }, options));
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
        this.#meter.flush().catch(() => undefined);
      } catch (error) {
        // No lease runs during an export's freeze.
        if (isFrozen(error)) lapsesAt = Date.now() + leaseMs;
        if (!isBoardFailure(error) || Date.now() >= lapsesAt) this.end(error);
        pauseMs = isRefusal(error) ? beatMs : backoffMs(failures++, SHORTEST_BEAT_MS, beatMs);
      }
    }
  }

  /** Marks the job as over on this side, and tells the board nothing. */
  end(reason?: unknown): void {
    this.#ended.abort(reason);
  }

  async #sendLastStep(): Promise<void> {
    const step = this.#controls.lastStep;
    this.#controls.lastStep = undefined;
    if (step) await this.step(step as StepInput<State>);
  }

  async #last<Reply extends { unread: number }>(reason: string, request: Request<Reply>): Promise<Reply> {
    if (!this.#controls.stopped) await this.#sendLastStep();
    const reply = await this.#send(request, reason === "released");
    this.end(reason);
    return reply;
  }

  /** The board counts spend even on an allocation that has ended. */
  async #book(spent: Spend): Promise<void> {
    await this.#controls
      .resend((options) => this.heartbeat({ spent }, options), this.signal)
      .catch((error: unknown) => isRefusal(error, "allocation_ended") || Promise.reject(error));
  }

  /** The board repeats a go-ahead only to the retries of one call, so it is the client that resends this one. */
  async #requestEffect(input: Body<"requestEffect">): Promise<Output<"requestEffect">> {
    if (this.#controls.stopped) this.signal.throwIfAborted();
    const patient = this.#controls.resends && !this.signal.aborted;
    const options = patient ? { retries: Infinity, signal: this.#effectSignal } : undefined;
    return this.#call((id) => this.#board.requestEffect({ ...input, id }, options));
  }

  /** Sends a write after the spend before it, and again through an outage for as long as the lease lasts. */
  async #send<Reply extends { unread: number }>(request: Request<Reply>, evenIfStopped = false): Promise<Reply> {
    await this.#meter.flush();
    if (this.#controls.stopped && !evenIfStopped) this.signal.throwIfAborted();
    return this.#call((id) => this.#controls.resend((options) => request(id, options), this.signal));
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
