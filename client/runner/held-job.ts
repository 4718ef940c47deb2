import type { Allocation, Intent } from "../../worker/protocol/allocations.ts";
import type { Upload } from "../../worker/protocol/attachments.ts";
import type { Brief } from "../../worker/protocol/brief.ts";
import type { Spend } from "../../worker/protocol/contract.ts";
import { LIMITS } from "../../worker/protocol/limits.ts";
import type { Input, Output } from "../../worker/protocol/table.ts";
import { excerpt } from "../common/excerpt.ts";
import { type CallOptions, isRefusal, Job } from "../sdk/index.ts";
import { noteCopiedFiles } from "./attachments/copied-secrets.ts";
import type { RunTranscript } from "./attachments/transcript.ts";
import { messageOf, say } from "./log.ts";
import type { Slot } from "./slot.ts";
import { Booking } from "./watch/booking.ts";
import { CallRecord } from "./watch/calls.ts";

/** A shorter lease cannot wait for its turn to be renewed. */
const PACED_LEASE_SECONDS = 60;

/** An allocation while a runner holds it: kept alive, and watched for its end and for its agent's requests. */
export class HeldJob {
  readonly job: Job;
  /** Aborts when the allocation ends or the runner is stopped. */
  readonly signal: AbortSignal;
  /** Hears of each request that the agent makes. */
  onIntent: ((intent: Intent) => void) | undefined;
  /** Hears that the brief may have changed, or that there is mail. */
  onNews: ((news: "brief" | "mail") => void) | undefined;
  /** Whether the brief may have changed since it was read. */
  briefStale = false;
  /** Of the run that is going on. Its news rides on the heartbeat that books the spend. */
  transcript: RunTranscript | undefined;
  readonly booking: Booking;
  readonly calls = new CallRecord();
  readonly #slot: Slot;
  readonly #background: Promise<unknown>;
  #takenThrough = 0;

  constructor(slot: Slot, granted: { allocation: Allocation; brief: Brief }) {
    this.#slot = slot;
    if (slot.repository) noteCopiedFiles(slot.repository);
    this.job = new Job({ ...slot.board, heartbeat: (input, options) => this.#renew(input, options) }, granted);
    this.booking = new Booking({
      left: () => this.job.brief.left,
      send: (spent) => this.#book(spent),
      hasNews: () => this.transcript?.hasNews ?? false,
      signal: this.job.signal,
    });
    const task = { id: this.taskId, title: granted.brief.title, since: new Date() };
    Object.assign(slot.status, { task, tokens: 0, usd: 0 });
    this.signal = AbortSignal.any([this.job.signal, slot.runner.stopped]);
    // Heartbeats alone would notice an end too, only later.
    const watching = this.#watch().catch(() => undefined);
    this.#background = Promise.all([this.job.keepAlive(slot.options.lease * 1000), watching, this.booking.run()]);
  }

  get taskId(): number {
    return this.job.allocation.taskId;
  }

  get ended(): boolean {
    return this.job.signal.aborted;
  }

  /** The name of the task's log file. */
  get log(): string {
    return `task-${this.taskId}`;
  }

  say(text: string): void {
    say(this.#slot.name, `task ${this.taskId}: ${text}`);
  }

  /** The agent's last request since this was last called. */
  async takeIntent(): Promise<Intent | undefined> {
    const query = { taskId: this.taskId, type: "allocation.requested", follow: false } as const;
    let intent: Intent | undefined;
    for await (const event of this.#slot.board.events({ ...query, after: this.#takenThrough })) {
      this.#takenThrough = event.seq;
      if (event.type === query.type && event.data.allocationId === this.job.allocation.id) intent = event.data.intent;
    }
    return intent;
  }

  /** Gives the task back. If the allocation has ended, only the spend is recorded. */
  async release(
    note: string,
    more: { retryAfterSeconds?: number; waitingFor?: string; spent?: Spend } = {},
  ): Promise<void> {
    try {
      const { task } = await this.job.release({ ...more, note: excerpt(note, LIMITS.text), asSupervisor: true });
      this.say(`released, now ${task.status}. ${note}`);
    } catch (error) {
      if (!isRefusal(error, "allocation_ended")) throw error;
      this.say(messageOf(error));
    }
  }

  /** Gives the task back for a failure that is not its fault, and makes the runner back off. */
  releaseForOutage(detail: string, spent?: Spend): Promise<void> {
    const { runner, outage } = this.#slot;
    return this.release(detail, { retryAfterSeconds: runner.capped ? 0 : outage.fail(detail, this.taskId), spent });
  }

  async close(): Promise<void> {
    this.job.end();
    // Left over when the runner failed between a run and its step. The board counts it, and refuses the heartbeat.
    const spent = await this.booking.takeRest();
    if (spent) await this.#book(spent).catch(() => {});
    Object.assign(this.#slot.status, { task: undefined, tokens: 0, usd: 0 });
    await this.#background;
  }

  /** The heartbeat that keeps the lease. It is not sent again when its reply is lost, so it carries no spend. */
  async #renew(input: Input<"heartbeat">, options?: CallOptions): Promise<Output<"heartbeat">> {
    if (this.#slot.options.lease >= PACED_LEASE_SECONDS) await this.booking.turn();
    return this.#hear(await this.#slot.boardWithoutRetries.heartbeat(input, options));
  }

  /** The heartbeat that tells the board how a run is going. */
  async #book(spent: Spend | undefined): Promise<void> {
    const beat = (attach?: Upload): Promise<Output<"heartbeat">> =>
      this.#slot.board.heartbeat({ id: this.job.allocation.id, calls: this.calls.summary, spent, attach });
    const { allocation } = this.#hear(await (this.transcript?.sendWith(beat) ?? beat()));
    if (allocation.endedAt !== null) this.job.end(allocation.endReason);
  }

  #hear(reply: Output<"heartbeat">): Output<"heartbeat"> {
    if (reply.rereadRequired) this.#noteStaleBrief();
    if (reply.unread > 0) this.onNews?.("mail");
    return reply;
  }

  #noteStaleBrief(): void {
    this.briefStale = true;
    this.onNews?.("brief");
  }

  async #watch(): Promise<void> {
    const { job } = this;
    let granted = false;
    for await (const event of this.#slot.board.events({ taskId: this.taskId, signal: job.signal })) {
      const changesBrief = event.type === "task.amended" || event.type === "comment.added";
      if (granted && changesBrief && event.actor !== this.#slot.name) this.#noteStaleBrief();
      if (!("allocationId" in event.data) || event.data.allocationId !== job.allocation.id) continue;
      granted = true;
      if (event.type === "allocation.ended") job.end(event.data.reason);
      if (event.type === "allocation.requested" && event.seq > this.#takenThrough) this.onIntent?.(event.data.intent);
    }
  }
}
