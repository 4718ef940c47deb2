import { Database } from "../store/database.ts";
import type { Credential, Session } from "../store/session.ts";
import type { Interest, News } from "./bell.ts";
import type { Services } from "./environment.ts";
import { logError } from "./log.ts";

/** The Free plan allows 50 queries in one invocation. The rest are kept for finishing up. */
const TRIP_BUDGET = 40;
/** A wait polls this often even when the doorbell is silent. */
const POLL_MS = 10_000;

export interface CallOptions {
  credential: Credential;
  idempotency?: { key: string; request: string };
  callId?: string;
  signal?: AbortSignal;
  /** Refuses a caller who may not make this call. */
  admit?: (session: Session, call: Call) => void | Promise<void>;
  /** Commits what time has made due, such as lapsed leases. */
  settleDue?: (call: Call) => Promise<unknown>;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** One request, across all its attempts. */
export class Call {
  readonly services: Services;
  readonly options: CallOptions;
  readonly db: Database;
  /** How many http checks the request has tried. */
  readonly fetches: { count: number };
  /** Tells a retry by a caller that cannot have seen the first answer from any other replay. */
  readonly id: string;
  /** Whether the doorbell chose this call over other waiters. */
  woken = false;
  hasWaited = false;
  settlePasses = 0;
  /** How many of its commits found that something had changed. */
  conflicts = 0;
  #waitedMs = 0;

  constructor(services: Services, options: CallOptions, db = new Database(services.db), fetches = { count: 0 }) {
    this.services = services;
    this.options = options;
    this.db = db;
    this.fetches = fetches;
    this.id = options.callId || services.randomId();
  }

  /** The board acting by itself, within this request's budget of round trips. */
  asBoard(): Call {
    return new Call(this.services, { credential: { kind: "board" } }, this.db, this.fetches);
  }

  get canGoOn(): boolean {
    return this.db.trips < TRIP_BUDGET;
  }

  get abandoned(): boolean {
    return this.options.signal?.aborted ?? false;
  }

  ring(news: News): void {
    this.services.defer(this.services.bell.ring(news).catch((error: unknown) => logError("doorbell.failed", error)));
  }

  /** Waits for news, or at most `soonerMs`. Returns false, at once, when the call's time for waiting is used up. */
  async wait(interest: Interest, waitSeconds = 0, soonerMs = POLL_MS): Promise<boolean> {
    const leftMs = waitSeconds * 1000 - this.#waitedMs;
    if (leftMs <= 0 || this.db.trips > TRIP_BUDGET - 8 || this.abandoned) return false;
    const timeoutMs = Math.min(leftMs, POLL_MS, soonerMs);
    const began = Date.now();
    this.hasWaited = true;
    this.woken = await this.services.bell.wait(interest, timeoutMs).catch(() => sleep(timeoutMs).then(() => false));
    this.#waitedMs += this.woken ? Date.now() - began : timeoutMs;
    return true;
  }
}
