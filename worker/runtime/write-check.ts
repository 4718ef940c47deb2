import { Refusal, refuse } from "../rules/refusal.ts";
import { Database } from "../store/database.ts";
import { PROBE_WRITES } from "../store/storage/size.ts";
import type { Services } from "./environment.ts";
import { logError } from "./log.ts";

const TRUSTED_MS = 5 * 60_000;

/**
 * Whether the database takes writes. Anyone may ask, and writes are billed, so a good answer stands for a while,
 * or until a request fails.
 */
export class WriteCheck {
  #goodUntil = 0;

  doubt(): void {
    this.#goodUntil = 0;
  }

  async expectWritable({ db, now }: Services): Promise<void> {
    if (now() < this.#goodUntil) return;
    await new Database(db).batch(PROBE_WRITES, {}).catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      logError("health.failed", error);
      refuse("unavailable", "The database takes no writes.", { hint: "If the board is local, its disk may be full." });
    });
    this.#goodUntil = now() + TRUSTED_MS;
  }
}
