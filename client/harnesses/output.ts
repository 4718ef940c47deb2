import * as z from "zod";
import { type Spend, spend } from "../../worker/protocol/contract.ts";
import { Transcript } from "../common/excerpt.ts";

/** What an agent's standard output says of its run. */
export interface Report {
  /** Its last message, or all that it printed when that is not Claude Code's or Codex's JSON. */
  text: string;
  spent: Spend | undefined;
  /** Set when it reports a failure, which it may do and still exit 0. */
  error: string | undefined;
}

/** With `--verbose`, Claude Code prints a whole session as one line. */
const LONGEST_JSON = 64_000_000;

// A figure that the board would refuse is dropped here, so that it cannot cost the step.
const count = z.int().min(0).max(1e10).catch(0);
const words = z.string().optional().catch(undefined);

const claudeUsage = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
  })
  .transform(sum);
const claudeModelUsage = z
  .object({ inputTokens: count, outputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count })
  .transform(sum);
// Codex's cached and reasoning tokens are parts of these two.
const codexUsage = z.object({ input_tokens: count, output_tokens: count }).transform(sum);

const event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("result"),
    subtype: words,
    is_error: z.boolean().catch(false),
    result: words,
    total_cost_usd: spend.shape.usd.catch(undefined),
    usage: claudeUsage.catch(0),
    modelUsage: z.record(z.string(), claudeModelUsage).catch({}),
  }),
  z.object({ type: z.literal("assistant"), message: z.object({ id: z.string(), usage: claudeUsage }) }),
  z.object({ type: z.literal("turn.completed"), usage: codexUsage.catch(0) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: words }).catch({ message: undefined }) }),
  z.object({ type: z.literal("item.completed"), item: z.object({ type: z.literal("agent_message"), text: words }) }),
]);

function sum(counts: Record<string, number>): number {
  return Object.values(counts).reduce((total, amount) => total + amount, 0);
}

/** Reads `claude -p --output-format json` or `stream-json`, `codex exec --json`, or plain text, as it streams. */
export class OutputReader {
  readonly #plain = new Transcript();
  /** A stream that is cut off has no result, but each message has its usage, and may come more than once. */
  readonly #tokensByMessage = new Map<string, number>();
  #line = "";
  #understood = false;
  #tokens = 0;
  #usd: number | undefined;
  #text: string | undefined;
  #error: string | undefined;

  add(chunk: string): void {
    this.#plain.add(chunk);
    const pieces = chunk.split("\n");
    for (const [index, piece] of pieces.entries()) {
      if (this.#line.length < LONGEST_JSON) this.#line += piece;
      if (index < pieces.length - 1) this.#endLine();
    }
  }

  finish(): Report {
    this.#endLine();
    // One object may be spread over many lines.
    if (!this.#understood) this.#parse(this.#plain.text);
    const tokens = this.#tokens || sum(Object.fromEntries(this.#tokensByMessage));
    return {
      text: this.#understood ? (this.#text ?? "") : this.#plain.text,
      spent: tokens > 0 || this.#usd !== undefined ? { tokens, usd: this.#usd } : undefined,
      error: this.#error,
    };
  }

  #endLine(): void {
    this.#parse(this.#line);
    this.#line = "";
  }

  #parse(text: string): void {
    if (!/^\s*[[{]/.test(text)) return;
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      return;
    }
    for (const item of [value].flat()) {
      const { data } = event.safeParse(item);
      if (data) this.#take(data);
    }
  }

  #take(found: z.infer<typeof event>): void {
    this.#understood = true;
    switch (found.type) {
      case "result":
        // `usage` leaves out subagents.
        this.#tokens = sum(found.modelUsage) || found.usage;
        this.#usd = found.total_cost_usd;
        this.#text = found.result;
        this.#error = found.is_error ? found.result || found.subtype || "an error" : undefined;
        break;
      case "assistant":
        this.#tokensByMessage.set(found.message.id, found.message.usage);
        break;
      case "turn.completed":
        this.#tokens += found.usage;
        this.#error = undefined;
        break;
      case "turn.failed":
        this.#error = found.error.message || "an error";
        break;
      case "item.completed":
        this.#text = found.item.text;
    }
  }
}
