import { type SQL, sql } from "drizzle-orm";
import type { MergeFacts } from "../../rules/tasks/merging.ts";
import { first, int, mapQuery, plainRows, type Query, raw, scalar } from "../query.ts";
import { ancestry, lineage, OPEN, openChildren } from "./graph.ts";

const IDLE = "status in ('queued', 'escalated')";

function constraintsOf(t: string): string {
  return `select c.value from ${lineage(t)} cross join json_each(a.constraints) c`;
}

/** The survivor `s` has all the checks, constraints and `needsOperator` of `d`. */
function covers(s: string, d: string): string {
  return `${s}.needsOperator >= ${d}.needsOperator
    and not exists (select value from json_each(${d}.checkKeys) except select value from json_each(${s}.checkKeys))
    and not exists (${constraintsOf(d)} except ${constraintsOf(s)})`;
}

function linked(x: string, y: string): string {
  const reaches = (from: string, to: string): string => `exists (select 1 from ${ancestry(from)}
    where a.id = ${to}.id or exists (select 1 from dependencies e where e.taskId = a.id and e.dependsOn = ${to}.id))`;
  return `(${reaches(x, y)} or ${reaches(y, x)})`;
}

/** The board may merge `d` into its twin `s`. */
function mergeable(s: string, d: string): string {
  const apart = `${d}.id in (select value from json_each(${s}.distinctFrom))`;
  // Or a third twin would swallow both of a pair that was unmerged.
  const rejoins = `exists (select 1 from json_each(${d}.distinctFrom) j cross join tasks k on k.id = j.value
    where ${s}.id in (k.id, k.duplicateOf) or (+k.twinKey = ${s}.twinKey and +k.status in ${OPEN}))`;
  return `${s}.id != ${d}.id and not ${apart} and not ${rejoins}
    and ${covers(s, d)} and not ${linked(s, d)} and not exists (${openChildren(d)})`;
}

/** The queued twins that are merged when the task `t` is allocated. */
export const QUEUED_TWINS = `select d.id from tasks d indexed by tasks_twin_idle
  where d.twinKey = t.twinKey and d.${IDLE} and d.status = 'queued' and ${mergeable("t", "d")}`;

/**
 * The twin that has made the task `t` needless, or null: one that is done, or one that was begun and now
 * waits. Without the second kind, refiling a task would escape its brakes.
 */
export const SURVIVOR = `coalesce(
  (select s.id from tasks s indexed by tasks_twin_done
    where s.twinKey = t.twinKey and s.twinHorizon >= iif(t.dedupKey is null, t.id, 0) and ${mergeable("s", "t")} limit 1),
  (select s.id from tasks s indexed by tasks_twin_idle
    where t.started = 0 and s.twinKey = t.twinKey and s.started = 1 and s.${IDLE} and ${mergeable("s", "t")} limit 1))`;

export function mergeFacts(survivorId: number, taskId: number): Query<MergeFacts> {
  const statement = sql`select ${raw(covers("s", "t"))} as covers, ${raw(linked("s", "t"))} as linked
    from tasks s, tasks t where s.id = ${survivorId} and t.id = ${taskId}`;
  return mapQuery(first(plainRows<Record<keyof MergeFacts, number>>(statement)), (row) => ({
    covers: !!row?.covers,
    linked: !!row?.linked,
  }));
}

export function standsForNoOperator(taskId: number): SQL {
  return sql`not exists (select 1 from tasks where duplicateOf = ${taskId} and operatorOwned)`;
}

/** Whether an operator's task was merged into this one. */
export function standsForOperator(taskId: number): Query<boolean> {
  return mapQuery(scalar(standsForNoOperator(taskId)), (none) => !none);
}

/** Points the duplicates of newly merged tasks at the new survivor, so that `duplicateOf` is never a chain. */
export function followSurvivors(merged: SQL, now: number): SQL[] {
  const orphans = sql`from (${merged}) m cross join tasks was on was.id = m.value cross join tasks d on d.duplicateOf = was.id`;
  return [
    sql`insert into events (at, type, actor, taskId, data)
      select ${int(now)}, 'task.updated', 'board', d.id, json_object('changes', json_object('duplicateOf', was.duplicateOf)) ${orphans}`,
    sql`update tasks set rev = rev + 1, duplicateOf = (select was.duplicateOf from tasks was where was.id = tasks.duplicateOf)
      where id in (select d.id ${orphans})`,
  ];
}

/** Yields at least the tasks that `followSurvivors` has moved since `head`. What waits on them may now be free. */
export function followersSince(head: number): SQL {
  return sql`select taskId from events not indexed where seq > ${head} and type = 'task.updated'`;
}
