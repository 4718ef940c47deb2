import * as z from "zod";
import { count, dollars } from "./fields.ts";
import type { Emit } from "./harness.ts";
import { Meter } from "./meter.ts";
import { priceOf, type Usage } from "./prices.ts";

export const messageUsage = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
  })
  .transform(
    (usage): Usage => ({
      input: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
    }),
  );

/** The tokens of all models, subagents' included. */
export const modelTokens = z
  .record(
    z.string(),
    z.object({ inputTokens: count, outputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count }),
  )
  .transform((models) => Object.values(models).reduce((sum, counts) => Object.values(counts).reduce(add, sum), 0))
  .catch(0);

export const sessionTotals = z
  .object({ total_cost_usd: dollars, model_usage: modelTokens })
  .transform((session): Totals => ({ tokens: session.model_usage, usd: session.total_cost_usd }));

interface Totals {
  tokens: number;
  usd: number | undefined;
}

function add(a: number, b: number): number {
  return a + b;
}

/**
 * What one process of Claude Code has spent. Its own totals are the truth, since they have its prices and its subagents.
 * The messages on its stream come sooner, and are all there is of a turn that was killed.
 */
export class ClaudeSpend {
  /** What the conversation had spent before this process resumed it. */
  before: Totals = { tokens: 0, usd: 0 };
  readonly #emit: Emit;
  readonly #meter: Meter;
  /** The same message comes several times, with more of its usage each time. */
  readonly #messages = new Map<string, { usage: Usage; model: string | undefined }>();
  #streamed = 0;
  #reported: Totals = { tokens: 0, usd: undefined };

  constructor(emit: Emit) {
    this.#emit = emit;
    this.#meter = new Meter(emit);
  }

  message(id: string, seen: Usage, model?: string): void {
    const known = this.#messages.get(id);
    const most = (part: keyof Usage): number => Math.max(seen[part], known?.usage[part] ?? 0);
    const usage = {
      input: most("input"),
      output: most("output"),
      cacheRead: most("cacheRead"),
      cacheWrite: most("cacheWrite"),
    };
    this.#messages.set(id, { usage, model: model ?? known?.model });
    this.#streamed += usage.input + usage.output - (known ? known.usage.input + known.usage.output : 0);
    this.#meter.reach({ tokens: this.#streamed });
  }

  report({ tokens, usd }: Totals): void {
    const own = usd === undefined ? undefined : Math.max(0, usd - (this.before.usd ?? 0));
    this.#reported = { tokens: tokens - this.before.tokens, usd: own };
    this.#meter.reach(this.#reported);
  }

  /** Prices the tokens that no total covers: at the rate of those that one does, or else from the list. */
  estimate(): void {
    const { tokens, usd } = this.#reported;
    if (this.#streamed <= tokens || (tokens <= 0 && usd)) return;
    const listed = (): number =>
      [...this.#messages.values()]
        .filter(({ usage }) => usage.input + usage.output > 0)
        .map(({ usage, model }) => priceOf(usage, model, this.#emit))
        .reduce(add, 0);
    this.#meter.reach({ usd: usd ? (usd / tokens) * this.#streamed : listed() });
  }
}
