import type { AttentionItem } from "../../../worker/protocol/attention.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { details } from "../../common/terminal/details.ts";
import { relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

function advice({ kind, reason, taskId, taskIds, etags, alarmId, chainIds }: AttentionItem): string {
  if (kind === "proposal" && taskIds)
    return `\`muster approve ${taskIds.join(" ")} --if-match ${etags?.join()}\` admits all that were filed with task ${taskId}.`;
  if (kind === "schedule") return "`muster schedule list` shows the schedules.";
  if (kind === "restore") return "`muster go-ahead` allows once-only effects again.";
  if (kind !== "alarm") return taskId === undefined ? "" : "`muster why TASK` gives a task's choices.";
  return reason === "held_chain"
    ? `\`muster chains ${chainIds?.[0]}\` shows a held chain.`
    : `\`muster dismiss ${alarmId}\` clears an alarm.`;
}

export function showAttention({ items }: Output<"attention">): Line[] {
  if (items.length === 0) return ["Nothing needs attention."];
  const rows = items.map(({ taskId, kind, since, title, detail, question }) => [
    taskId,
    kind,
    relative(since),
    `${title}: ${detail}${question?.options ? ` (${question.options.join(" | ")})` : ""}`,
  ]);
  return [
    ...table(["TASK", "KIND", "SINCE", "WHAT"], rows),
    ...details([["next", [...new Set(items.map(advice))].filter(Boolean)]]),
  ];
}
