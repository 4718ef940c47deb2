import type { Schedule } from "../../../worker/protocol/schedules.ts";
import { details } from "../../common/terminal/details.ts";
import { pairs, relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

function trouble({ skippedSince, fault, lastTaskId }: Schedule): string | null {
  return skippedSince && `since ${relative(skippedSince)}: ${fault ?? `task ${lastTaskId} was still open.`}`;
}

export function showSchedules({ schedules }: { schedules: Schedule[] }): Line[] {
  if (schedules.length === 0) return ["No schedules. `muster schedule set` makes one."];
  const rows = schedules.map(({ name, cron, timeZone, nextAt, skippedSince, lastTaskId, task }) => [
    name,
    `${cron} (${timeZone})`,
    nextAt ? `${relative(nextAt)}${skippedSince ? ", after skips" : ""}` : "paused",
    lastTaskId,
    task.title,
  ]);
  return table(["NAME", "WHEN", "NEXT", "LAST", "TASK"], rows);
}

export function showSchedule({ schedule }: { schedule: Schedule }): Line[] {
  const { name, cron, timeZone, nextAt, lastTaskId, lastFiledAt, task } = schedule;
  return details([
    ["schedule", name],
    ["when", `${cron} (${timeZone})`],
    ["next run", nextAt ? `${nextAt} (${relative(nextAt)})` : "paused"],
    ["last filed", lastFiledAt && `task ${lastTaskId}, ${relative(lastFiledAt)}`],
    ["skipped", trouble(schedule)],
    ["task", pairs(task, "\n")],
  ]);
}
