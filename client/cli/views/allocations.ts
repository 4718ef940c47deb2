import type { Output } from "../../../worker/protocol/table.ts";
import { details } from "../../common/terminal/details.ts";
import { badge, relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

export function showAllocations({ allocations }: Output<"listAllocations">): Line[] {
  if (allocations.length === 0) return ["No allocations."];
  const rows = allocations.map(({ id, taskId, agent, kind, endReason, startedAt, why, task }) => [
    id,
    agent,
    kind,
    badge(endReason ?? "live"),
    relative(startedAt),
    why.byId ? "asked by id" : `rank ${why.rank}, priority ${why.priority}`,
    `${taskId} ${task.title}`,
  ]);
  return table(["ID", "AGENT", "KIND", "STATE", "STARTED", "WHY", "TASK"], rows);
}

export function showAllocation({ allocation }: Output<"getAllocation">): Line[] {
  const { id, taskId, agent, kind, contractVersion, why, startedAt, expiresAt, endedAt, endReason } = allocation;
  return details([
    ["allocation", `${id} (${kind})`],
    ["task", `${taskId}, contract version ${contractVersion}`],
    ["agent", agent],
    ["why", why.summary],
    ["twins merged", why.twinsMerged.join(", ")],
    ["started", relative(startedAt)],
    endedAt === null ? ["lapses", relative(expiresAt)] : ["ended", `${relative(endedAt)} (${endReason})`],
  ]);
}
