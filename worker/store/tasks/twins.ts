import { type SQL, sql } from "drizzle-orm";
import type { MergeFacts } from "../../rules/tasks/strictness.ts";
import { each, int, mapQuery, type Query, raw, scalar } from "../query.ts";
import { ancestry, lineage, OPEN } from "./graph.ts";

const IDLE = "status in ('queued', 'escalated')";
/** Of one task's twins, a claim judges this many that wait, the begun ones first, and this many of the last done. */
const JUDGED = { idle: 100, done: 10, inAll: 300 };

/** Runs of a job that were filed for different times can never be merged, so they need no judging. */
const MAY_SHARE_A_TIME = "(coalesce(s.notBefore = t.notBefore, 1) or s.status = 'escalated')";

/** True when the task `t` has a twin that it might replace, be replaced by or have to wait for. */
export const HAS_TWINS = `(exists (select 1 from tasks s indexed by tasks_twin_idle
    where s.twinKey = t.twinKey and s.${IDLE} and s.id != t.id and ${MAY_SHARE_A_TIME})
  or exists (select 1 from tasks s indexed by tasks_twin_done
    where s.twinKey = t.twinKey and s.twinHorizon >= iif(t.dedupKey is null, t.id, 0) and ${MAY_SHARE_A_TIME}))`;

/** Yields these ids, and those of their twins. The first task's twins come first, should there be too many. */
export function withTwins(ids: number[]): SQL {
  const twins = `select json_group_array(id) from (
    select * from (select s.id from tasks s indexed by tasks_twin_done where s.twinKey = t.twinKey
      and s.twinHorizon >= iif(t.dedupKey is null, t.id, 0) and ${MAY_SHARE_A_TIME} order by s.twinHorizon desc limit ${JUDGED.done})
    union all select * from (select s.id from tasks s indexed by tasks_twin_idle where s.twinKey = t.twinKey
      and s.${IDLE} and ${MAY_SHARE_A_TIME} order by s.started desc, s.id limit ${JUDGED.idle}))`;
  return sql`${each(ids)} union select * from (select j.value from (${each(ids)}) c cross join tasks t on t.id = c.value
    cross join json_each((${raw(twins)})) j limit ${JUDGED.inAll})`;
}

const flag = (condition: string): string => `json(iif(${condition}, 'true', 'false'))`;

/** The open tasks `w` that depend on the task `t`, or on one that was merged into it. */
export const DEPENDENTS = `from (select t.id union all select m.id from tasks m where m.duplicateOf = t.id) m
  cross join dependencies d on d.dependsOn = m.id cross join tasks w on w.id = d.taskId where w.finishedAt is null`;

const MERGE_FACTS = `json_object('id', t.id, 'rev', t.rev, 'twinKey', t.twinKey, 'started', ${flag("t.started")}, 'twinHorizon', t.twinHorizon,
  'proposerRole', (select role from agents where name = t.proposedBy),
  'standsForOperator', ${flag("exists (select 1 from tasks m where m.duplicateOf = t.id and (m.operatorOwned or m.needsOperator))")},
  'awaited', ${flag(`exists (select 1 ${DEPENDENTS})`)},
  'decided', json((select json_group_array(a.id) from ${lineage("t")} where a.guidance is not null
    or exists (select 1 from comments indexed by comments_decisions where taskId = a.id and kind in ('answer', 'guidance')))),
  'dependencies', json((select json_group_array(json_object('id', s.id, 'done', ${flag("s.status = 'done'")})) from ${ancestry("t")}
    cross join dependencies d on d.taskId = a.id cross join tasks o on o.id = d.dependsOn cross join tasks s on s.id = coalesce(o.duplicateOf, o.id))),
  'apartFrom', json((select json_group_array(json_object('id', k.id, 'duplicateOf', k.duplicateOf, 'twinKey', k.twinKey, 'open', ${flag(`k.status in ${OPEN}`)}))
    from json_each(t.distinctFrom) j cross join tasks k on k.id = j.value)))`;

/** The facts of the tasks that `ids` yields, and a condition that holds while it yields the same tasks with the same facts. */
export function mergeFacts(ids: SQL): Query<{ facts: MergeFacts[]; unchanged: SQL }> {
  const all = sql`(select json_group_array(${raw(MERGE_FACTS)}) from tasks t where t.id in (${ids}))`;
  return mapQuery(scalar<string>(all), (text) => ({ facts: JSON.parse(text), unchanged: sql`${all} = ${text}` }));
}

/** True when an operator's task was merged into the task `t`, or depends on it. */
export const ANSWERS_TO_OPERATOR = `(exists (select 1 from tasks m where m.duplicateOf = t.id and m.operatorOwned)
  or exists (select 1 ${DEPENDENTS} and (w.operatorOwned or exists (select 1 from tasks m where m.duplicateOf = w.id and m.operatorOwned))))`;

export function standsForNoOperator(taskId: number): SQL {
  return sql`not exists (select 1 from tasks t where t.id = ${taskId} and ${raw(ANSWERS_TO_OPERATOR)})`;
}

/** Whether an operator's task was merged into this one, or depends on it. */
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
