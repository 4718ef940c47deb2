import type { Role } from "../protocol/agents.ts";
import type { Ask } from "../rules/presence.ts";
import type { Bell, DoorbellStub } from "./bell.ts";

export interface Env {
  DB: D1Database;
  DOORBELL: { getByName(name: string, options?: { locationHint?: string }): DoorbellStub };
  /** Where the database runs, as `muster deploy` found it. The doorbell is made near it. */
  MUSTER_LOCATION?: string;
  /** The console's files. */
  ASSETS?: Fetcher;
  /** Secret: the first operator's token. */
  MUSTER_ADMIN_TOKEN?: string;
  /** Secret: JSON that maps a host to the headers that http checks send it. */
  MUSTER_HTTP_HEADERS?: string;
  /** Secret: where each new item that needs attention is posted. */
  MUSTER_WEBHOOK_URL?: string;
  /** Secret: signs those posts. `whsec_`, then the key in base64. */
  MUSTER_WEBHOOK_SECRET?: string;
  /** Secret: while it is set, the board serves only the admin's export, restore and recover. */
  MUSTER_CLOSED?: string;
  /** Secret: how many megabytes the database may hold, if not what the Free plan allows. */
  MUSTER_STORAGE_MB?: string;
}

/** All that operations take from the outside world. Tests replace the clock, `fetch` and the rest. */
export interface Services {
  env: Env;
  db: D1Database;
  bell: Bell;
  now: () => number;
  randomId: () => string;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
  /** Hears who made this request, and what it asked for if it is a claim. A timer has no caller. */
  noteCaller?: (caller: { name: string; role: Role }, ask?: Ask) => void;
  /** Lets work finish after the reply. */
  defer: (work: Promise<unknown>) => void;
}
