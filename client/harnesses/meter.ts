import { fromMicroUsd, toMicroUsd } from "../../worker/protocol/money.ts";
import type { Emit } from "./harness.ts";

/** Turns running totals, which may come twice or from two sources, into `spend` events that add up to the highest. */
export class Meter {
  readonly #emit: Emit;
  #tokens = 0;
  #microUsd: number | undefined;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  reach(total: { tokens?: number; usd?: number }): void {
    const tokens = Math.max(0, (total.tokens ?? 0) - this.#tokens);
    const microUsd = Math.max(0, toMicroUsd(total.usd ?? 0) - (this.#microUsd ?? 0));
    const priced = total.usd !== undefined && (microUsd > 0 || this.#microUsd === undefined);
    if (tokens === 0 && !priced) return;
    this.#tokens += tokens;
    if (priced) this.#microUsd = (this.#microUsd ?? 0) + microUsd;
    this.#emit({ type: "spend", spent: { tokens, usd: priced ? fromMicroUsd(microUsd) : undefined } });
  }
}
