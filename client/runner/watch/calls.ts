import { CALLS_TRACED, type ToolCalls } from "../../../worker/protocol/tasks.ts";
import { excerpt } from "../../common/excerpt.ts";
import { asText } from "../../harnesses/fields.ts";
import type { RunEvent } from "../../harnesses/harness.ts";

type Call = Extract<RunEvent, { type: "call" }>;

const PART_CHARS = 140;

function oneLine(text: string): string {
  // Only the ends of a long text are shown, so only they are cleaned.
  const ends = text.length > 8_000 ? `${text.slice(0, 4_000)} ${text.slice(-4_000)}` : text;
  return excerpt(ends.replace(/\s+/g, " "), PART_CHARS).replaceAll("\n", " ");
}

/** A call as a person reads it, such as `Bash: npm test`. */
export function describeCall({ tool, input }: Pick<Call, "tool" | "input">): string {
  const { command } = Object(input) as { command?: unknown };
  return oneLine(`${tool}: ${asText(command ?? input)}`);
}

/** The calls of one allocation's runs: those under way, the last few, and those that were denied. */
export class CallRecord {
  readonly open = new Map<string, Call>();
  readonly #last = new Map<string, string>();
  readonly #denied = new Map<string, string>();

  /** What an escalation shows. Undefined when there were no calls. */
  get summary(): ToolCalls | undefined {
    if (this.#last.size + this.#denied.size === 0) return undefined;
    return { last: [...this.#last.values()], denied: [...new Set(this.#denied.values())].slice(-CALLS_TRACED) };
  }

  /** Returns the call that a result belongs to. */
  take(event: RunEvent): Call | undefined {
    if (event.type !== "call" && event.type !== "result" && event.type !== "denied") return undefined;
    const call = event.type === "call" ? event : this.open.get(event.id);
    if (event.type === "denied" && !this.#denied.has(event.id))
      this.#denied.set(event.id, call ? describeCall(call) : oneLine(event.tool));
    if (!call || event.type === "denied") return undefined;
    this.#last.set(call.id, describeCall(call) + (event.type === "result" ? ` → ${oneLine(event.text)}` : ""));
    for (const id of [...this.#last.keys()].slice(0, -CALLS_TRACED)) this.#last.delete(id);
    if (event.type === "call") this.open.set(call.id, call);
    else this.open.delete(call.id);
    return event.type === "result" ? call : undefined;
  }
}
