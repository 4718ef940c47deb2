import * as z from "zod";
import { codexUsage, followRollout } from "./codex-rollout.ts";
import { asText, words as optionalWords } from "./fields.ts";
import type { Emit } from "./harness.ts";
import { failure, success } from "./limits.ts";
import { priceOf, type Usage } from "./prices.ts";

const execItem = z.looseObject({ type: z.string(), id: z.string().catch(""), text: optionalWords });
const execLine = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("turn.started") }),
  z.object({ type: z.literal("turn.completed"), usage: codexUsage.optional().catch(undefined) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }).catch({ message: "an error" }) }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item: execItem }),
]);

const noUsage = (): Usage => ({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0 });
const COUNTS = ["input", "output", "cacheRead"] as const;

/** Reads what `codex exec --json` prints. Until a turn ends, its spend comes from Codex's record in `home`. */
export class CodexExecStream {
  readonly #emit: Emit;
  readonly #home: string;
  readonly #since = Date.now();
  #model: string | undefined;
  #lastMessage = "";
  #counted = noUsage();
  #following: AbortController | undefined;

  constructor(emit: Emit, { home, model }: { home: string; model: string | undefined }) {
    this.#emit = emit;
    this.#home = home;
    this.#model = model;
  }

  /** Returns whether the value was of this stream. */
  read(value: unknown): boolean {
    const { data } = execLine.safeParse(value);
    if (data?.type === "thread.started") this.#follow(data.thread_id);
    else if (data?.type === "turn.started") this.#emit({ type: "started", conversation: undefined });
    else if (data?.type === "turn.failed")
      this.#emit({ type: "ending", ending: failure(data.error.message, this.#lastMessage) });
    else if (data?.type === "turn.completed") this.#complete(data.usage ?? noUsage());
    else if (data) this.#readItem(data.item, data.type === "item.completed");
    return data !== undefined;
  }

  close(): void {
    this.#following?.abort();
  }

  #follow(threadId: string): void {
    this.close();
    this.#following = new AbortController();
    this.#counted = noUsage();
    const where = { home: this.#home, threadId, since: this.#since, signal: this.#following.signal };
    void followRollout(where, (usage, model) => {
      this.#model = model ?? this.#model;
      for (const name of COUNTS) this.#counted[name] += usage[name];
      this.#spend(usage);
    });
  }

  #complete(total: Usage): void {
    this.close();
    this.#emit({ type: "ending", ending: success(this.#lastMessage) });
    const rest = noUsage();
    for (const name of COUNTS) rest[name] = Math.max(0, total[name] - this.#counted[name]);
    this.#counted = noUsage();
    this.#spend(rest);
  }

  #spend(usage: Usage): void {
    const tokens = usage.input + usage.output;
    if (tokens > 0) this.#emit({ type: "spend", spent: { tokens, usd: priceOf(usage, this.#model, this.#emit) } });
  }

  #readItem(item: z.infer<typeof execItem>, completed: boolean): void {
    if (item.type === "agent_message" && completed) {
      this.#lastMessage = item.text ?? "";
      this.#emit({ type: "text", text: this.#lastMessage });
    }
    if (item.type !== "command_execution") return;
    if (completed)
      this.#emit({
        type: "result",
        id: item.id,
        text: asText(item.aggregated_output),
        error: item.status === "failed",
      });
    else this.#emit({ type: "call", id: item.id, tool: "shell", input: { command: item.command } });
  }
}
