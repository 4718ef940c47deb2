import type { Harness } from "../harnesses/harness.ts";

/** How long a harness is passed over after a limit that gave no reset time. */
const UNKNOWN_RESET_MS = 15 * 60_000;

/** A role's harnesses in the operator's order, and which of them are at a usage limit. */
export class HarnessList {
  all: readonly Harness[];
  readonly #limits = new Map<Harness, { until: number; known: boolean }>();

  constructor(all: Harness[]) {
    this.all = all;
  }

  keepOnly(harnesses: Harness[]): void {
    this.all = harnesses;
  }

  /** The first that is not at a limit. */
  free(now = Date.now()): Harness | undefined {
    return this.all.find((harness) => (this.#limits.get(harness)?.until ?? 0) <= now);
  }

  /** The one to try when none is free: that whose limit ends first, or may have ended. */
  likeliest(): Harness | undefined {
    return [...this.#limits].sort(([, a], [, b]) => Number(a.known) - Number(b.known) || a.until - b.until)[0]?.[0];
  }

  /** When the first comes back, if all are at a limit and each has said until when. */
  get resetsAt(): Date | undefined {
    const limits = [...this.#limits.values()];
    const allKnown = limits.length === this.all.length && limits.every(({ known }) => known);
    return allKnown ? new Date(Math.min(...limits.map(({ until }) => until))) : undefined;
  }

  noteLimit(harness: Harness, resetsAt: Date | undefined, now = Date.now()): void {
    const known = resetsAt !== undefined && resetsAt.getTime() > now;
    this.#limits.set(harness, { until: known ? resetsAt.getTime() : now + UNKNOWN_RESET_MS, known });
  }

  noteAnswer(harness: Harness): void {
    this.#limits.delete(harness);
  }
}
