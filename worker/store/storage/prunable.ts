// What a prune may take. Each query looks at the next few records after a position, and at their relatives.
import { type SQL, sql } from "drizzle-orm";
import { each, jsonScalar, mapQuery, type Query, raw } from "../query.ts";
import { OPEN } from "../tasks/graph.ts";
import { DEPENDENTS } from "../tasks/twins.ts";

/** A prune takes only what ended before this time, and has no event after this `seq`. */
export interface Cutoff {
  before: number;
  through: number;
}

/** What one request removes. `next` is the position to go on from, or null when there is no more of this kind. */
export interface Batch {
  ids: number[];
  next: number | null;
  /** True while the same query gives the same answer. */
  unchanged: SQL;
}

const TASKS_SEEN = 200;
const TASKS_TAKEN = 1_000;
const CHAINS_SEEN = 500;

function batchOf(found: SQL): Query<Batch> {
  const answer = sql`(${found})`;
  return mapQuery(jsonScalar<Omit<Batch, "unchanged">>(answer), (batch) => ({
    ...batch,
    unchanged: sql`${answer} = ${JSON.stringify(batch)}`,
  }));
}

const FAMILY = ["parent", "origin", "reworkOf"];

/** The terms of a recursive query that add the tasks which one of `set` names in `up`, or which name it in `down`. */
function linked(set: string, up: string[], down: string[]): SQL {
  // D1 allows five terms in a compound select.
  return raw(`union select j.value from ${set} s cross join tasks t on t.id = s.id
      cross join json_each(json_array(${up.map((link) => `t.${link}`).join(", ")})) j where j.value is not null
    union select t.id from ${set} s cross join tasks t on ${down.map((link) => `t.${link} = s.id`).join(" or ")}`);
}

/** The task `t` landed on a pull request's branch, and `muster github` has not yet reported it merged. */
const AWAITS_MERGE = raw(`(t.result ->> '$.landed.branch' like 'muster/pr-%'
  and not exists (select 1 from facts where key = 'github/' || t.project || '/merged/' || t.id))`);

/** The task `t` was given up, and the brief of an open dependent tells why from its log. */
const REASON_WANTED = raw(`(+t.status in ('cancelled', 'rejected') and exists (select 1 ${DEPENDENTS}))`);

/** Whether the task `t` is recent, or open work may still ask for its history. */
function inUse({ before, through }: Cutoff): SQL {
  return sql`t.finishedAt is null or t.finishedAt >= ${before}
    or exists (select 1 from events indexed by events_task where taskId = t.id and seq > ${through})
    or exists (select 1 from attachments where taskId = t.id and updatedAt >= ${before})
    or ${AWAITS_MERGE} or ${REASON_WANTED}
    or exists (select 1 from effects e where e.taskId = t.id and e.onceKey is not null and (e.happened is null
      or exists (select 1 from refused_effects r cross join tasks w on w.id = r.taskId where r.effectId = e.id and w.finishedAt is null)))`;
}

const HAS_HISTORY = raw(`(t.prunedAt is null
  or exists (select 1 from events indexed by events_task where taskId = t.id and type != 'task.proposed'))`);

/**
 * Closed tasks whose history can go. Relatives share money and decisions, so one that is in use keeps them all.
 * It also keeps its duplicates, whose decisions bind as its own do.
 */
export function tasksWithOldHistory(cutoff: Cutoff, after: number): Query<Batch> {
  return batchOf(sql`with recursive
    seen(id) as (select id from tasks t where id > ${after} and +finishedAt < ${cutoff.before} and ${HAS_HISTORY} order by id limit ${TASKS_SEEN}),
    kin(id) as (select id from seen ${linked("kin", [...FAMILY, "duplicateOf"], FAMILY)}),
    used(id) as (select t.id from kin cross join tasks t on t.id = kin.id where ${inUse(cutoff)}
      ${linked("used", FAMILY, [...FAMILY, "duplicateOf"])}),
    taken(id) as (select t.id from kin cross join tasks t on t.id = kin.id
      where t.id not in used and ${HAS_HISTORY} order by t.id limit ${TASKS_TAKEN})
    select json_object('ids', json((select json_group_array(id) from taken)),
      'next', iif((select count(*) from taken) = ${TASKS_TAKEN}, cast(${after} as integer), (select max(id) from seen)))`);
}

/** Whether the row of the task `t` must stay: it has a history, or a re-import, a twin or a schedule looks for it. */
const ROW_NEEDED = raw(`t.prunedAt is null
  or exists (select 1 from events indexed by events_task where taskId = t.id)
  or exists (select 1 from attachments where taskId = t.id)
  or exists (select 1 from imports where taskId = t.id)
  or exists (select 1 from tasks r where r.reworkOf = t.id and r.prunedAt is null)
  or (t.twinHorizon is not null and (t.dedupKey is not null or t.twinKey in (select twinKey from tasks where status in ${OPEN})))
  or t.id in (select lastTaskId from schedules where lastTaskId is not null)`);

/** Pruned tasks that nothing needs, with all that refers to them. */
export function unneededTasks(after: number): Query<Batch> {
  const pruned = "from named n cross join tasks p on p.id = n.id and p.prunedAt is not null cross join";
  const namers = ["parent", "origin", "duplicateOf"].map(
    (link) => `union select t.id ${pruned} tasks t on t.${link} = n.id`,
  );
  return batchOf(sql`with recursive
    seen(id) as (select id from tasks where id > ${after} and prunedAt is not null order by id limit ${TASKS_TAKEN}),
    named(id) as (select id from seen ${raw(namers.join(" "))} union select d.taskId ${raw(pruned)} dependencies d on d.dependsOn = n.id),
    needed(id) as (select t.id from named cross join tasks t on t.id = named.id where ${ROW_NEEDED}
      union select j.value from needed n cross join tasks t on t.id = n.id
        cross join json_each(json_array(t.parent, t.origin, t.duplicateOf)) j where j.value is not null
      union select d.dependsOn from needed n cross join dependencies d on d.taskId = n.id)
    select json_object('ids', json((select json_group_array(id) from named where id not in needed)), 'next', (select max(id) from seen))`);
}

/** Yields the messages of these chains. */
export function messagesIn(chainIds: number[]): SQL {
  return sql`${each(chainIds)} union all select id from messages where rootId in (${each(chainIds)})`;
}

/** Chains in which every message is old and dealt with. The board's own notice of a closed task needs no reader. */
export function finishedChains({ before }: Cutoff, after: number): Query<Batch> {
  const pending = sql`m.sentAt >= ${before} or m.heldBy is not null
    or exists (select 1 from tasks t where t.id = m.taskId and t.finishedAt is null)
    or exists (select 1 from deliveries d where d.messageId = m.id and d.postedAt is not null
      and (d.handledAt >= ${before} or (m.origin != 'board' and (d.handledAt is null or d.owesReply = 1)
        and exists (select 1 from agents where name = d.recipient and status != 'revoked'))))`;
  return batchOf(sql`with seen(id) as (select id from messages where id > ${after} and +rootId is null and sentAt < ${before} order by id limit ${CHAINS_SEEN})
    select json_object('ids', json((select json_group_array(id) from seen
        where not exists (select 1 from messages m where (m.id = seen.id or m.rootId = seen.id) and (${pending})))),
      'next', (select max(id) from seen))`);
}

const EVENTS_SEEN = 5_000;

/** Old events that are about no task, but for those from which the board's settings and agents are rebuilt. */
export function looseEvents({ through }: Cutoff, after: number): Query<Batch> {
  const lasting = ["agent.created", "agent.updated", "agent.rotated", "policy.updated", "project.updated"];
  return batchOf(sql`with seen as (select seq, type, taskId from events where seq > ${after} and seq <= ${through} order by seq limit ${EVENTS_SEEN})
    select json_object('ids', json((select json_group_array(seq) from seen
        where taskId is null and type not in (${each(lasting)}) and type not like 'board.%')),
      'next', (select max(seq) from seen))`);
}
