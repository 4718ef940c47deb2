import type { Allocation, Intent } from "../../worker/protocol/allocations.ts";
import type { Brief } from "../../worker/protocol/brief.ts";
import type { Spend } from "../../worker/protocol/contract.ts";
import { LIMITS } from "../../worker/protocol/limits.ts";
import { excerpt } from "../common/excerpt.ts";
import { isRefusal, Job } from "../sdk/index.ts";
import { messageOf, say } from "./log.ts";
import type { Slot } from "./slot.ts";

/** An allocation while a runner holds it: kept alive, and watched for its end and for its agent's requests. */
export class HeldJob {
  readonly job: Job;
  /** Aborts when the allocation ends or the runner is stopped. */
  readonly signal: AbortSignal;
  /** Hears of each request that the agent makes. */
  onIntent: ((intent: Intent) => void) | undefined;
  readonly #slot: Slot;
  readonly #background: Promise<unknown>;
  #takenThrough = 0;

  constructor(slot: Slot, granted: { allocation: Allocation; brief: Brief }) {
    this.#slot = slot;
    this.job = new Job({ ...slot.board, heartbeat: slot.boardWithoutRetries.heartbeat }, granted);
    this.signal = AbortSignal.any([this.job.signal, slot.runner.stopped]);
    // Heartbeats alone would notice an end too, only later.
    const watching = this.#watch().catch(() => undefined);
    this.#background = Promise.all([this.job.keepAlive(slot.options.lease * 1000), watching]);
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
  async release(note: string, more: { retryAfterSeconds?: number; spent?: Spend } = {}): Promise<void> {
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
    return this.release(detail, { retryAfterSeconds: this.#slot.runner.backOff(detail, this.taskId), spent });
  }

  async close(): Promise<void> {
    this.job.end();
    await this.#background;
  }

  async #watch(): Promise<void> {
    const { job } = this;
    for await (const event of this.#slot.board.events({ taskId: this.taskId, signal: job.signal })) {
      if (!("allocationId" in event.data) || event.data.allocationId !== job.allocation.id) continue;
      if (event.type === "allocation.ended") job.end(event.data.reason);
      if (event.type === "allocation.requested" && event.seq > this.#takenThrough) this.onIntent?.(event.data.intent);
    }
  }
}
