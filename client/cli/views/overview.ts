import type { Tally } from "../../../worker/protocol/operations/log.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { details } from "../../common/terminal/details.ts";
import { amounts, badge, relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { type Cell, table } from "../../common/terminal/table.ts";

export const UNATTENDED = "Work is ready, and no agent has asked for any in the last minute.";

export function showCounts({ counts, cap }: Output<"countTasks">): Line[] {
  const rows = Object.entries(counts).map(([status, count]) => [badge(status), count >= cap ? `${cap}+` : count]);
  return table(["STATUS", "TASKS"], rows);
}

export function showDemand({ ready, asking, lastGrantedAt, unattended }: Output<"getDemand">): Line[] {
  return details([
    ["ready", ready],
    ["asking", asking === null ? "unknown" : asking.join(", ") || "nobody"],
    ["last claim", lastGrantedAt ? relative(lastGrantedAt) : "never"],
    ["warning", unattended && UNATTENDED],
  ]);
}

function tallyCells({ proposed, done, escalated, steps, noops, tokens, usd }: Tally): Cell[] {
  return [proposed, done, escalated, steps, noops, tokens, usd];
}

export function showActivity({ after, through, complete, firstAt, total, agents }: Output<"getActivity">): Line[] {
  if (firstAt === null) return ["Nothing happened."];
  const headings = ["ACTOR", "PROPOSED", "DONE", "ESCALATED", "STEPS", "NO-OPS", "TOKENS", "USD"];
  return [
    ...details([
      ["events", `${after + 1} to ${through}, from ${relative(firstAt)}`],
      ["earlier", !complete && `Add --through ${after} for what came before.`],
      ["total", amounts(total)],
    ]),
    "",
    ...table(
      headings,
      agents.map((tally) => [tally.agent, ...tallyCells(tally)]),
    ),
  ];
}

export function showGraph({ tasks, complete }: Output<"getGraph">): Line[] {
  const rows = tasks.map(({ id, status, parent, dependsOn, duplicateOf, title }) => [
    id,
    duplicateOf === null ? badge(status) : `duplicate of ${duplicateOf}`,
    parent,
    dependsOn.join(",") || null,
    title,
  ]);
  return [
    ...table(["ID", "STATUS", "PARENT", "DEPENDS ON", "TITLE"], rows),
    ...(complete ? [] : [`Only the nearest ${tasks.length} tasks are shown.`]),
  ];
}
