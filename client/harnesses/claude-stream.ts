import * as z from "zod";
import { ClaudeSpend, messageUsage, modelTokens } from "./claude-spend.ts";
import { asText, dollars, unixTime, words } from "./fields.ts";
import type { Emit, Ending } from "./harness.ts";
import { failure, success } from "./limits.ts";

const block = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("text"), text: z.string() }),
    z.object({
      type: z.literal("tool_use"),
      id: z.string(),
      name: z.string(),
      input: z.record(z.string(), z.unknown()),
    }),
    z.object({
      type: z.literal("tool_result"),
      tool_use_id: z.string(),
      content: z.unknown().optional(),
      is_error: z.boolean().catch(false),
    }),
  ])
  .optional()
  .catch(undefined);
const content = z.array(block).catch([]);
const message = z.object({ id: z.string(), model: words, usage: messageUsage.optional().catch(undefined), content });

const result = z.object({
  type: z.literal("result"),
  subtype: words,
  is_error: z.boolean().catch(false),
  result: words,
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().optional().catch(undefined),
  terminal_reason: words,
  total_cost_usd: dollars,
  usage: messageUsage.optional().catch(undefined),
  modelUsage: modelTokens,
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_use_id: z.string() })).catch([]),
});

const line = z.discriminatedUnion("type", [
  result,
  z.object({ type: z.literal("assistant"), message, parent_tool_use_id: words, error: words }),
  z.object({ type: z.literal("user"), message: z.object({ content }) }),
  z.object({
    type: z.literal("stream_event"),
    event: z.object({ type: z.string(), message: message.optional(), usage: messageUsage.optional() }),
  }),
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    session_id: words,
    parent_tool_use_id: words,
    tool_name: words,
    tool_use_id: words,
    tasks: z.array(z.object({ task_type: words })).catch([]),
  }),
  z.object({ type: z.literal("rate_limit_event"), rate_limit_info: z.object({ status: words, resetsAt: unixTime }) }),
]);
type Line = z.infer<typeof line>;

const FULL_CONTEXT = /^(prompt_too_long|blocking_limit)$/;

function resultText(given: unknown): string {
  return Array.isArray(given) ? given.map((part) => asText(part?.text ?? part)).join("\n") : asText(given);
}

/** Reads the JSON that `claude -p` prints. */
export class ClaudeStream {
  readonly spend: ClaudeSpend;
  /** Subagents at work in the background. When one ends, the main agent has another turn. */
  subagents = 0;
  readonly #emit: Emit;
  #messageId = "";
  #limited = false;
  #resetsAt: Date | undefined;

  constructor(emit: Emit) {
    this.#emit = emit;
    this.spend = new ClaudeSpend(emit);
  }

  /** Returns the line, if it is one of Claude Code's. */
  read(value: unknown): Line | undefined {
    const { data } = line.safeParse(value);
    if (data?.type === "result") this.#result(data);
    else if (data?.type === "system") this.#system(data);
    else if (data?.type === "user") this.#blocks(data.message.content.filter((part) => part?.type === "tool_result"));
    else if (data?.type === "assistant") {
      this.#limited = data.error === "rate_limit" || data.error === "billing_error";
      this.#usage(data.message);
      this.#blocks(data.message.content, data.parent_tool_use_id);
    } else if (data?.type === "stream_event") {
      this.#messageId = data.event.message?.id ?? this.#messageId;
      this.#usage(data.event.message ?? { id: this.#messageId, usage: data.event.usage });
    } else if (data?.type === "rate_limit_event") {
      this.#resetsAt = data.rate_limit_info.status === "rejected" ? data.rate_limit_info.resetsAt : undefined;
    }
    return data;
  }

  #usage({ id, usage, model }: Pick<z.infer<typeof message>, "id" | "usage" | "model">): void {
    if (usage) this.spend.message(id, usage, model);
  }

  #blocks(blocks: z.infer<typeof content>, subagent?: string): void {
    for (const part of blocks) {
      if (part?.type === "text") this.#emit({ type: "text", text: part.text });
      else if (part?.type === "tool_result")
        this.#emit({ type: "result", id: part.tool_use_id, text: resultText(part.content), error: part.is_error });
      else if (part) {
        // A command's description is only a caption, and a model that words it anew still repeats itself.
        const input = part.name === "Bash" ? { ...part.input, description: undefined } : part.input;
        this.#emit({ type: "call", id: part.id, tool: part.name, input, subagent });
      }
    }
  }

  #system({ subtype, session_id, parent_tool_use_id, tool_name, tool_use_id, tasks }: Line & { type: "system" }): void {
    if (subtype === "init") this.#emit({ type: "started", conversation: session_id });
    if (subtype === "compact_boundary" && !parent_tool_use_id) this.#emit({ type: "compacted" });
    if (subtype === "permission_denied" && tool_name)
      this.#emit({ type: "denied", id: tool_use_id ?? "", tool: tool_name });
    // A command in the background, such as a server, may never end, and is not waited for.
    if (subtype === "background_tasks_changed")
      this.subagents = tasks.filter(({ task_type = "" }) => /agent|workflow/.test(task_type)).length;
  }

  #result(found: z.infer<typeof result>): void {
    for (const { tool_name, tool_use_id } of found.permission_denials)
      this.#emit({ type: "denied", id: tool_use_id, tool: tool_name });
    const ending = this.#ending(found);
    if (ending.kind !== "finished" || this.subagents === 0) this.#emit({ type: "ending", ending });
    // `usage` leaves out subagents.
    const tokens = found.modelUsage || (found.usage ? found.usage.input + found.usage.output : 0);
    this.spend.report({ tokens, usd: found.total_cost_usd });
  }

  #ending({ subtype = "", is_error, result: said, errors, ...found }: z.infer<typeof result>): Ending {
    const detail = said || errors.join(" ") || subtype || "an error";
    if (subtype.startsWith("error_max_") || (is_error && FULL_CONTEXT.test(found.terminal_reason ?? "")))
      return { kind: "capped", text: "", detail, resumable: subtype === "error_max_turns" };
    const limited = this.#limited || found.api_error_status === 429;
    if (!is_error && !limited && !subtype.startsWith("error")) return success(said ?? "");
    return failure(detail, said, { limited, resetsAt: this.#resetsAt });
  }
}
