import { quote } from "../../protocol/quote.ts";
import { CALLS_TRACED, type ToolCalls } from "../../protocol/tasks.ts";
import type { TaskRow } from "../model.ts";
import { unique } from "../values.ts";

/** Keeps an agent's last tool calls for an escalation. A denial outlasts its run, since it may explain a later failure. */
export function noteCalls(task: TaskRow, { last, denied }: ToolCalls): void {
  task.calls = { last, denied: unique([...(task.calls?.denied ?? []), ...denied]).slice(-CALLS_TRACED) };
}

/** A sentence for an escalation's detail, or nothing. */
export function describeDenials({ calls }: TaskRow): string {
  const denied = calls?.denied.map((call) => quote(call, "inline")) ?? [];
  return denied.length > 0 ? ` Its agent was denied: ${denied.join(", ")}.` : "";
}
