import { type SQL, sql } from "drizzle-orm";
import { LIMITS } from "../../protocol/limits.ts";
import { type BuiltOn, REVIEW_LIMITS } from "../../protocol/review.ts";
import type { FollowUpRow } from "../../rules/review/follow-ups.ts";
import { about, each, mapQuery, plainRows, type Query, raw, rowsOf } from "../query.ts";
import { tasks } from "../schema/tasks.ts";
import { OPEN } from "../tasks/graph.ts";

const PATHS_NAMED = 10;

/** The reworks and reverts of the tasks whose ids `originals` yields, oldest first. */
export function followUpsOf(originals: SQL): Query<FollowUpRow[]> {
  return rowsOf(
    tasks,
    sql`select id, status, reworkOf, reverts, proposedBy from tasks indexed by tasks_rework
      where reworkOf is not null and reworkOf in (${originals}) order by id`,
  );
}

/** Yields the id of the task that began this one's work: itself, unless it is a follow-up. */
export function originalOf(id: number): SQL {
  return sql`select coalesce(reworkOf, id) from tasks where id = ${id}`;
}

/** True while nobody else has sent this work back or reverted it. */
export function followUpsNumber(originalId: number, count: number): SQL {
  return sql`(select count(*) from tasks indexed by tasks_rework where reworkOf is not null and reworkOf = ${originalId}) = ${count}`;
}

/** Yields the tasks that name one of these as a dependency, or name a duplicate that it stands for. */
function dependentsOf(ids: SQL): SQL {
  return sql`with work(id) as (${ids}) select d.taskId as id
    from (select id from work union select m.id from work cross join tasks m on m.duplicateOf = work.id) named
    cross join dependencies d on d.dependsOn = named.id`;
}

/** Yields the open dependents of a task or of its original, and one more than may be held up. */
export function openDependents(id: number): SQL {
  return sql`select distinct t.id from (${dependentsOf(sql`select ${id} union ${originalOf(id)}`)}) d
    cross join tasks t on t.id = d.id where +t.status in ${raw(OPEN)} limit ${REVIEW_LIMITS.dependents + 1}`;
}

export function noOtherDependents(id: number, known: number[]): SQL {
  return sql`not exists (select 1 from (${openDependents(id)}) where id not in (${each(known)}))`;
}

/** Reverted work is not done twice over: a twin of it must run, and not be merged into it. */
export function forgetAsTwins(ids: number[]): SQL {
  return sql`update tasks set rev = rev + 1, twinHorizon = null where id in (${each(ids)})`;
}

/** Yields the targets that some tasks' steps changed. `task` is the end of a condition on their id. */
function changedBy(task: SQL): SQL {
  return sql`select distinct c.value from events e indexed by events_task
    cross join json_each(e.data, '$.changed') c where e.taskId is not null and e.taskId ${task} and e.type = 'step.recorded'`;
}

export function targetsChangedBy(ids: number[]): Query<string[]> {
  const rows = plainRows<{ value: string }>(sql`${changedBy(sql`in (${each(ids)})`)} limit ${LIMITS.scope}`);
  return about(
    ids,
    mapQuery(rows, (found) => found.map(({ value }) => value)),
  );
}

/** Of the tasks done after these, the ones that depend on them or changed a target that they changed. */
export function doneOnTopOf(ids: number[]): Query<BuiltOn[]> {
  const statement = sql`with recursive
      below(id) as (select id from (${dependentsOf(each(ids))}) union select c.id from below cross join tasks c on c.parent = below.id),
      touched(path) as materialized (${changedBy(sql`in (${each(ids)})`)}),
      later as (select t.id, t.title, t.finishedAt from tasks o cross join tasks t indexed by tasks_done
        where o.id = ${Math.min(...ids)} and t.status = 'done' and t.finishedAt >= o.finishedAt and t.project is o.project
          and t.reverts is null and t.id not in (${each(ids)}) order by t.finishedAt limit ${REVIEW_LIMITS.allocations})
    select * from (select id, title, id in (select id from below) as dependsOn,
        (select json_group_array(value) from (${changedBy(raw("= later.id"))} and c.value in (select path from touched) limit ${PATHS_NAMED})) as paths
      from later order by finishedAt, id) where dependsOn or paths != '[]' limit ${REVIEW_LIMITS.listed}`;
  return mapQuery(plainRows<{ id: number; title: string; dependsOn: number; paths: string }>(statement), (rows) =>
    rows.map((row) => ({ ...row, dependsOn: Boolean(row.dependsOn), paths: JSON.parse(row.paths) })),
  );
}
