import { DurableObject } from "cloudflare:workers";
import { sweepOnTimer } from "../operations/sweep/sweep.ts";
import type { AllocationKind } from "../protocol/allocations.ts";
import type { Presence, Sighting } from "../rules/presence.ts";
import type { DoorbellStub, Interest, News } from "../runtime/bell.ts";
import type { Env } from "../runtime/environment.ts";
import { servicesFor } from "../services.ts";
import { Register } from "./register.ts";
import { Waiters } from "./waiters.ts";

const SOONEST_SWEEP_MS = 250;

/** Wakes waiting requests and fires the sweep. It holds no truth, and may be lost at any time. */
export class Doorbell extends DurableObject<Env> implements DoorbellStub {
  readonly #waiters = new Waiters();
  readonly #register = new Register(this.ctx.storage.kv);

  wait(interest: Interest, timeoutMs: number): Promise<boolean> {
    return this.#waiters.wait(interest, timeoutMs);
  }

  async asking(): Promise<string[]> {
    return this.#waiters.asking();
  }

  async sight(sighting: Sighting): Promise<void> {
    this.#register.add(sighting);
  }

  async presence(): Promise<Presence> {
    return this.#register.presence;
  }

  async ring(news: News): Promise<AllocationKind[]> {
    this.#waiters.ring(news);
    if (news.dueAt !== undefined) await this.#sweepBy(news.dueAt);
    return this.#waiters.awaitedQueues();
  }

  override async alarm(): Promise<void> {
    await sweepOnTimer({ ...servicesFor(this.env, this.ctx), bell: this });
  }

  async #sweepBy(dueAt: number): Promise<void> {
    const at = Math.max(dueAt, Date.now() + SOONEST_SWEEP_MS);
    const planned = await this.ctx.storage.getAlarm();
    if (planned === null || at < planned) await this.ctx.storage.setAlarm(at);
  }
}
