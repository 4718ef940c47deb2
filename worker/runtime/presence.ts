import { type Asker, askersAmong, NOBODY, type Presence, type Sighting } from "../rules/presence.ts";
import type { Services } from "./environment.ts";

const REPORT_EVERY_MS = 60_000;
const REMEMBERED = 5_000;

/** Tells the doorbell who calls, each at most once a minute from one isolate. It writes no row, and delays no reply. */
export class SightingReporter {
  readonly #reportedAt = new Map<string, number>();

  report(services: Services, sighting: Omit<Sighting, "at">): void {
    const at = services.now();
    const key = JSON.stringify(sighting);
    if (at - (this.#reportedAt.get(key) ?? 0) < REPORT_EVERY_MS) return;
    if (this.#reportedAt.size >= REMEMBERED) this.#reportedAt.clear();
    this.#reportedAt.set(key, at);
    const tell = async (): Promise<void> => services.bell.sight({ ...sighting, at });
    // A doorbell that is down is logged by the commits that ring it.
    services.defer(tell().catch(() => undefined));
  }
}

/** Who has called lately; nobody, as far as can be told, while the doorbell is down. */
export async function presenceOf({ bell }: Services): Promise<Presence> {
  try {
    return await bell.presence();
  } catch {
    return NOBODY;
  }
}

export async function askersOf(services: Services): Promise<Asker[]> {
  return askersAmong(await presenceOf(services), services.now());
}
