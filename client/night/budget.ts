import type { Spend } from "../../worker/protocol/contract.ts";
import type { Settings } from "./config/schema.ts";

export interface NightBudget {
  night: Spend;
  task: Spend;
  /** Whether the file set none, so that these are the defaults. */
  assumed: boolean;
}

type Caps = { usd?: number | false; tokens?: number | false };

export const DEFAULT_USD = { night: 20, task: 5 };
/** Most of a coding agent's tokens are cached input, so that about this many cost a dollar. */
const TOKENS_PER_USD = 2_000_000;

/** A measure that is left out follows the other, so that neither a subscription nor a key runs uncapped. */
function settle({ usd, tokens }: Caps, defaultUsd: number): Spend {
  const dollars = usd ?? (tokens ? tokens / TOKENS_PER_USD : defaultUsd);
  const count = tokens ?? Math.ceil((usd || defaultUsd) * TOKENS_PER_USD);
  return { ...(dollars !== false && { usd: dollars }), ...(count !== false && { tokens: count }) };
}

export function nightBudget(budget: Settings["budget"]): NightBudget {
  if (budget === false) return { night: {}, task: {}, assumed: false };
  return {
    night: settle(budget ?? {}, DEFAULT_USD.night),
    task: settle(budget?.task ?? {}, DEFAULT_USD.task),
    assumed: budget === undefined,
  };
}

/** Such as `$20 and 40M tokens`. */
export function describeSpend({ usd, tokens }: Spend): string {
  const parts = [
    usd !== undefined && `$${Number.isInteger(usd) ? usd : usd.toFixed(2)}`,
    tokens !== undefined &&
      `${tokens.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 })} tokens`,
  ];
  return parts.filter(Boolean).join(" and ") || "no cap";
}
