import * as z from "zod";
import { asText, count, unixTime, words } from "./fields.ts";
import type { Emit, Ending } from "./harness.ts";
import { failure, success } from "./limits.ts";
import { Meter } from "./meter.ts";
import { priceOf, type Usage } from "./prices.ts";

const item = z.looseObject({ type: z.string(), id: z.string(), status: words, text: words });
type Item = z.infer<typeof item>;

// Cached and reasoning tokens are parts of the input and the output.
const usage = z
  .object({ inputTokens: count, outputTokens: count, cachedInputTokens: count, cacheWriteInputTokens: count })
  .transform(
    (counts): Usage => ({
      input: counts.inputTokens,
      output: counts.outputTokens,
      cacheRead: counts.cachedInputTokens,
      cacheWrite: counts.cacheWriteInputTokens,
    }),
  );
const window = z.object({ usedPercent: z.number(), resetsAt: unixTime }).nullish().catch(undefined);
const turn = z.object({
  id: z.string(),
  status: words,
  error: z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() }).nullish().catch(undefined),
});
const notification = z.object({
  threadId: words,
  turnId: words,
  turn: turn.optional().catch(undefined),
  item: item.optional().catch(undefined),
  tokenUsage: z.object({ total: usage, last: usage }).optional().catch(undefined),
  rateLimits: z.object({ primary: window, secondary: window }).optional().catch(undefined),
});
type Notification = z.infer<typeof notification>;

/** The items that are tool calls: the tool's name, its input and its result. */
const CALLS: Record<string, (found: Item) => [tool: string, input: unknown, result: unknown]> = {
  commandExecution: ({ command, aggregatedOutput, exitCode }) => [
    "shell",
    { command },
    `${aggregatedOutput ?? ""}${exitCode ? `\nExit code ${exitCode}` : ""}`,
  ],
  fileChange: ({ changes, status }) => ["apply_patch", changes, status],
  mcpToolCall: (found) => [`${found.server}.${found.tool}`, found.arguments, found.error ?? found.result],
  dynamicToolCall: (found) => [String(found.tool), found.arguments, found.contentItems],
  collabAgentToolCall: ({ tool, prompt, agentsStates }) => [String(tool), { prompt }, agentsStates],
  webSearch: ({ query, action }) => ["web_search", action ?? query, ""],
  imageView: ({ path }) => ["view_image", { path }, ""],
  sleep: ({ durationMs }) => ["sleep", { durationMs }, ""],
};
const OWN_CAP = /contextWindowExceeded|sessionBudgetExceeded|tooManyDenials/;
const LIMITED = /LimitExceeded|"httpStatusCode":429/;

/** Reads the notifications of `codex app-server`. A subagent is another thread on the same stream. */
export class CodexStream {
  /** The run's own thread, and its turn once that has begun. */
  thread: { id: string; model: string | undefined } | undefined;
  turnId: string | undefined;
  readonly #emit: Emit;
  readonly #meter: Meter;
  readonly #models = new Map<unknown, string>();
  readonly #totals = new Map<unknown, Usage>();
  readonly #turns = new Set<unknown>();
  readonly #spent = { tokens: 0, usd: 0 };
  #lastMessage = "";
  #resetsAt: Date | undefined;

  constructor(emit: Emit) {
    this.#emit = emit;
    this.#meter = new Meter(emit);
  }

  read(method: string, params: unknown): void {
    const found: Notification = notification.safeParse(params).data ?? {};
    const own = found.threadId === this.thread?.id;
    if (method === "turn/started") this.#turns.add(found.turn?.id);
    if (method === "turn/started" && own) {
      this.turnId = found.turn?.id;
      this.#emit({ type: "started", conversation: found.threadId });
    }
    if (method === "turn/completed" && own && found.turn)
      this.#emit({ type: "ending", ending: this.#ending(found.turn) });
    if (found.item) this.#item(method, found.item, own ? undefined : found.threadId);
    this.#spend(found);
    if (!found.rateLimits) return;
    const full = Object.values(found.rateLimits).flatMap(
      (limit) => (limit && limit.usedPercent >= 100 && limit.resetsAt) || [],
    );
    this.#resetsAt = full.sort((a, b) => a.getTime() - b.getTime()).at(-1);
  }

  #item(method: string, found: Item, subagent: string | undefined): void {
    const { id, type, status } = found;
    const [tool, input, result] = Object.hasOwn(CALLS, type) ? (CALLS[type]?.(found) ?? []) : [];
    if (method === "item/started" && tool) this.#emit({ type: "call", id, tool, input, subagent });
    if (method !== "item/completed") return;
    if (tool && status === "declined") this.#emit({ type: "denied", id, tool });
    if (tool)
      this.#emit({ type: "result", id, text: asText(result), error: status === "failed" || status === "declined" });
    if (type === "subAgentActivity" && typeof found.model === "string")
      this.#models.set(found.agentThreadId, found.model);
    if (type === "contextCompaction" && !subagent) this.#emit({ type: "compacted" });
    if (type !== "agentMessage" || !found.text) return;
    if (!subagent) this.#lastMessage = found.text;
    this.#emit({ type: "text", text: found.text });
  }

  #spend({ threadId, turnId, tokenUsage }: Notification): void {
    if (!tokenUsage) return;
    const { total, last } = tokenUsage;
    const before = this.#totals.get(threadId);
    this.#totals.set(threadId, total);
    // A resumed thread first repeats its total, under a turn of an earlier run. A forked one inherits its parent's.
    if (!this.#turns.has(turnId)) return;
    const added = (part: keyof Usage): number => (before ? Math.max(0, total[part] - before[part]) : last[part]);
    const used = {
      input: added("input"),
      output: added("output"),
      cacheRead: added("cacheRead"),
      cacheWrite: added("cacheWrite"),
    };
    if (used.input + used.output === 0) return;
    this.#spent.tokens += used.input + used.output;
    this.#spent.usd += priceOf(used, this.#models.get(threadId) ?? this.thread?.model, this.#emit);
    this.#meter.reach(this.#spent);
  }

  #ending({ status, error }: z.infer<typeof turn>): Ending {
    const text = this.#lastMessage;
    if (status === "completed") return success(text);
    const [detail, cause] = [error?.message ?? `its turn was ${status}`, asText(error?.codexErrorInfo)];
    if (OWN_CAP.test(cause)) return { kind: "capped", text, detail, resumable: false };
    return failure(detail, text, { limited: LIMITED.test(cause), resetsAt: this.#resetsAt });
  }
}
