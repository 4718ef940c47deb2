import { type SQL, sql } from "drizzle-orm";
import { OVERVIEW_BOUNDS } from "../../protocol/limits.ts";
import { type Night, REVIEW_LIMITS } from "../../protocol/review.ts";
import type { TaskRow } from "../../rules/model.ts";
import { QUARTER_MS } from "../projects/spend.ts";
import { jsonScalar, type Query, raw, rowsOf, scalar } from "../query.ts";
import { tasks } from "../schema/tasks.ts";

const BREAK_MS = REVIEW_LIMITS.breakHours * 3_600_000;

/** True of the row `t` when it is in the project, or none is named. */
function ofProject(project: string | undefined): SQL {
  return project === undefined ? raw("1") : sql`+t.project = ${project}`;
}

/** When the first grant after the last long break was made, or null if there has been none. */
export function nightBeganAt(project: string | undefined): Query<number | null> {
  const grants = sql`select l.startedAt from (select taskId, startedAt from allocations order by id desc limit ${REVIEW_LIMITS.allocations}) l
    cross join tasks t on t.id = l.taskId where ${ofProject(project)}`;
  return scalar(sql`(select max(startedAt) from (select startedAt, lag(startedAt) over (order by startedAt) as previous
    from (${grants})) where previous is null or startedAt - previous >= ${BREAK_MS})`);
}

/** Yields the ids of the tasks done since then, the latest first. */
export function doneSince(since: number, project: string | undefined): SQL {
  return sql`select t.id from tasks t indexed by tasks_done where t.status = 'done' and t.finishedAt >= ${since}
    and t.result ->> 'how' != 'imported' and ${ofProject(project)} order by t.finishedAt desc limit ${REVIEW_LIMITS.listed + 1}`;
}

export function tasksAmong(ids: SQL): Query<TaskRow[]> {
  return rowsOf(tasks, sql`select * from tasks where id in (${ids}) order by finishedAt, id`);
}

/** Spend is kept by the quarter of an hour, so this begins with the quarter that holds `since`. */
export function spentSince(since: number, project: string | undefined): Query<{ tokens: number; microUsd: number }> {
  return jsonScalar(sql`(select json_object('tokens', total(tokens), 'microUsd', total(microUsd)) from spend t
    where at >= ${since - (since % QUARTER_MS)} and ${ofProject(project)})`);
}

export function openCounts(project: string | undefined): Query<Night["open"]> {
  const count = (
    status: string,
  ): SQL => sql`${status}, (select count(*) from (select 1 from tasks t indexed by tasks_status
    where t.status = ${status} and ${ofProject(project)} limit ${OVERVIEW_BOUNDS.counted}))`;
  return jsonScalar(sql`json_object(${count("queued")}, ${count("active")}, ${count("verifying")})`);
}
