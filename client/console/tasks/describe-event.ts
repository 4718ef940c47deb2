import type { BoardEvent } from "../../sdk/index.ts";
import { plural, usd } from "../ui/format.ts";

/** The gist of an event, beside its type. What was said with it is a comment, and is left out. */
export function describeEvent({ type, data }: BoardEvent): string {
  switch (type) {
    case "task.proposed":
      return data.task.title;
    case "task.merged":
      return `into #${data.into}`;
    case "task.escalated":
      return data.reason === "question" ? "" : data.detail;
    case "task.sent_back":
      return [data.followUp && `#${data.followUp} reworks it`, data.followUp && data.remark].filter(Boolean).join(": ");
    case "task.revert_requested":
      return [`#${data.followUp} reverts it`, data.reason].filter(Boolean).join(": ");
    case "budget.warning":
      return data.detail;
    case "task.resolved":
      return data.action;
    case "task.submitted":
    case "task.checked":
      return data.checks.map(({ id, result }) => `${id} ${result}`).join(", ");
    case "allocation.granted":
      return data.why.summary;
    case "allocation.ended":
      return [data.reason, data.reason !== "released" && data.note].filter(Boolean).join(": ");
    case "allocation.requested":
      return [data.intent.action, data.intent.note].filter(Boolean).join(": ");
    case "message.sent":
      return `${data.kind} to ${data.to}`;
    case "step.recorded":
      return data.note ?? Object.keys(data.set).join(", ");
    case "spend.recorded":
      return `${usd(data.usd)}, ${plural(data.tokens, "token")}`;
    case "effect.requested":
      return `${data.target}${data.allowed ? "" : " (refused)"}`;
    case "effect.settled":
      return `${data.onceKey ?? "It"} ${data.happened ? "happened" : "did not happen"}`;
    default:
      return "reason" in data && typeof data.reason === "string" ? data.reason : "";
  }
}
