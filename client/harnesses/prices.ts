import { calcPrice } from "@pydantic/genai-prices";
import type { Emit } from "./harness.ts";

/** Tokens of one or more requests. `input` includes the two cache counts. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Dollars for a million tokens of a model with no known price: half as much again as today's flagship models. */
const CAUTIOUS = { input: 15, cached: 1.5, output: 75 };

function listPrice({ input, output, cacheRead, cacheWrite }: Usage, model: string): number | undefined {
  const counts = { cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite };
  try {
    return calcPrice({ input_tokens: input, output_tokens: output, ...counts }, model)?.total_price;
  } catch {
    // The library refuses counts that do not add up.
    return undefined;
  }
}

/** What the tokens cost in dollars. It warns of a model that it has to charge at the cautious price. */
export function priceOf(usage: Usage, model: string | undefined, emit: Emit): number {
  const known = model ? listPrice(usage, model) : undefined;
  if (known !== undefined) return known;
  const { input, cached, output } = CAUTIOUS;
  const rates = `$${input} a million input tokens, $${cached} for cached ones and $${output} for output`;
  emit({
    type: "warning",
    text: `No price is known for ${model ?? "the agent's model"}, so it is charged at ${rates}.`,
  });
  const cacheRead = Math.min(usage.cacheRead, usage.input);
  return ((usage.input - cacheRead) * input + cacheRead * cached + usage.output * output) / 1e6;
}
