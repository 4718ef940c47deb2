import { type SQL, sql } from "drizzle-orm";
import type { AllocationKind } from "../../protocol/allocations.ts";
import { ALLOCATION_GATES } from "../../protocol/tasks.ts";
import { iso } from "../../rules/values.ts";
import { tellProposers } from "../mail/notices.ts";
import { allOf, asJson, each, first, int, mapQuery, plainRows, type Query, raw } from "../query.ts";
import { tasksHeldBy } from "../tasks/family.ts";
import { ACTIVE_TASKS, passesGates } from "../tasks/gates.ts";
import { QUEUED_TWINS, SURVIVOR } from "../tasks/twins.ts";

export interface Claim {
  agent: string;
  kind: AllocationKind;
  taskId: number | undefined;
  project: string | null;
  labels: string[];
  leaseMs: number;
  now: number;
  maxActive: number | null;
  nonce: string;
  supervised: boolean;
}

const RANKS_COUNTED = 100;
const MERGES_PER_PASS = 100;

const QUEUES: Record<AllocationKind, { index: string; holds: string }> = {
  work: { index: "tasks_ready", holds: "status = 'queued' and blocked = 0" },
  verification: { index: "tasks_awaiting", holds: "awaitsVerifier = 1" },
};

/** What a claim needs to know before it tries: cheap, so that an idle poll reads a handful of rows. */
export interface QueueSummary {
  held: number;
  work: boolean;
  verification: boolean;
  assigned: boolean;
  /** The next `notBefore`, for which nothing will ring. */
  opensAt: number | null;
}

export function queueSummary(agent: SQL, now: number): Query<QueueSummary> {
  const any = (kind: AllocationKind): SQL =>
    raw(`exists (select 1 from tasks indexed by ${QUEUES[kind].index} where ${QUEUES[kind].holds})`);
  const statement = sql`select (select count(*) from (${tasksHeldBy(agent)})) as held, ${any("work")} as work, ${any("verification")} as verification,
    exists (select 1 from tasks indexed by tasks_assigned where status = 'queued' and assignee = ${agent}) as assigned,
    (select min(notBefore) from tasks indexed by tasks_scheduled where notBefore > ${now} and finishedAt is null) as opensAt`;
  return mapQuery(first(plainRows<QueueSummary>(statement)), (row) => row as QueueSummary);
}

export function holdsFewerThan(agent: string, cap: number): SQL {
  return sql`(select count(*) from (${tasksHeldBy(sql`${agent}`)})) < ${cap}`;
}

export function carriesLabels(labels: string[]): SQL | false {
  return labels.length > 0 && sql`not exists (${each(labels)} except select value from json_each(t.labels))`;
}

export function workedOn(agent: string): SQL {
  return sql`exists (select 1 from allocations w indexed by allocations_task where w.taskId = t.id and w.agent = ${agent} and w.kind = 'work')`;
}

function eligible(claim: Claim): SQL {
  if (claim.kind === "verification") {
    return sql`t.awaitsVerifier = 1 and t.project is ${claim.project} and coalesce(t.notBefore, 0) <= ${claim.now} and not ${workedOn(claim.agent)}
      and not exists (select 1 from allocations l indexed by allocations_one_holder where l.taskId = t.id and l.endedAt is null)`;
  }
  return sql`t.project is ${claim.project} and coalesce(t.assignee = ${claim.agent}, 1) and ${passesGates(claim.now)}`;
}

const LABELLED = "t.status = 'queued' and t.blocked = 0 and t.labels != '[]'";

/** Each distinct list of labels among the ready tasks, found by skipping through the index. */
const LABEL_LISTS = `with recursive lists(labels) as (select '' union all
    select (select min(t.labels) from tasks t indexed by tasks_ready_labels where ${LABELLED} and t.labels > lists.labels)
    from lists where labels is not null)
  select labels from lists where labels > ''`;

/** The ids of the best tasks that this claim could have, in order. */
function candidates(claim: Claim, limit: number): SQL {
  const { kind, taskId, labels, maxActive } = claim;
  // As a condition, `maxActive` would be tried against every task in the queue. As a limit it ends the search at once.
  const room =
    kind === "work" && maxActive !== null
      ? sql`iif(${raw(ACTIVE_TASKS)} < ${maxActive}, ${raw(`${limit}`)}, 0)`
      : raw(`${limit}`);
  const best = sql`order by t.priority, t.id limit ${room}`;
  if (kind === "work" && taskId === undefined && labels.length > 0) {
    // The best of each list that has the labels, so that a rare label does not cost a walk through the queue.
    return sql`select t.id from (select labels from (${raw(LABEL_LISTS)}) t where ${carriesLabels(labels)}) list cross join tasks t
      on t.id in (select t.id from tasks t indexed by tasks_ready_labels
        where ${raw(LABELLED)} and t.labels = list.labels and ${eligible(claim)} ${best}) ${best}`;
  }
  const source = raw(taskId === undefined ? `indexed by ${QUEUES[kind].index}` : "");
  const chosen = taskId !== undefined && sql`t.id = ${taskId}`;
  return sql`select t.id from tasks t ${source} where ${allOf(chosen, carriesLabels(labels), eligible(claim))} ${best}`;
}

/** The first candidates, each with the twin that has made it needless, if one has. */
export function supersededCandidates(claim: Claim): Query<{ id: number; survivor: number | null }[]> {
  return plainRows(sql`select t.id, ${raw(claim.kind === "work" ? SURVIVOR : "null")} as survivor
    from (${candidates(claim, MERGES_PER_PASS)}) c cross join tasks t on t.id = c.id order by t.priority, t.id`);
}

/** The id of the allocation that this claim's batch has inserted, or null. */
export function grantedId(claim: Claim): SQL {
  return sql`(select id from allocations where id = (select max(id) from allocations) and nonce = ${claim.nonce})`;
}

export function wasGranted(claim: Claim): SQL {
  return sql`${grantedId(claim)} is not null`;
}

function why(claim: Claim): SQL {
  const { kind, labels } = claim;
  const byId = claim.taskId !== undefined;
  const queue = `select 1 from tasks indexed by ${QUEUES[kind].index} where ${QUEUES[kind].holds}`;
  const rank = `1 + (select count(*) from (${queue} and priority < t.priority
    union all ${queue} and priority = t.priority and id < t.id limit ${RANKS_COUNTED}))`;
  const summary = byId
    ? `${claim.agent} asked for it by id, and it passed every gate.`
    : `It was the first ${kind === "work" ? "task" : "verification"} by priority, then age, that passed every gate and that ${claim.agent} may take.`;
  const known = { summary, byId, labels, gatesPassed: kind === "work" ? ALLOCATION_GATES : ["time", "paused"] };
  const twins = kind === "work" ? `(select json_group_array(id) from (${QUEUED_TWINS}))` : "'[]'";
  return sql`json_set(${asJson(known)}, '$.rank', ${raw(rank)}, '$.priority', t.priority, '$.twinsMerged', json(${raw(twins)}))`;
}

function insertAllocation(claim: Claim): SQL {
  const work = claim.kind === "work";
  const lease = work ? sql`min(${int(claim.leaseMs)}, (t.budget ->> 'seconds') * 1000 - t.heldMs)` : int(claim.leaseMs);
  return sql`insert into allocations (rev, taskId, agent, kind, contractVersion, leaseMs, startedAt, expiresAt, progressed, supervised, nonce, why)
    select 0, t.id, ${claim.agent}, ${claim.kind}, t.version, ${claim.leaseMs}, ${claim.now}, ${int(claim.now)} + ${lease}, 0, ${int(Number(claim.supervised))}, ${claim.nonce}, ${why(claim)}
    from tasks t where t.id = (${candidates(claim, 1)}) ${raw(work ? `and ${SURVIVOR} is null` : "")}`;
}

/**
 * Picks the best task and allocates it, all inside one batch: with a read and then a swap, every claimer
 * would fight for the same first task. When the best is superseded by a twin, it grants nothing.
 */
export function grant(claim: Claim): SQL[] {
  const granted = sql`(select * from allocations where id = ${grantedId(claim)}) g`;
  const twins = sql`${granted} cross join json_each(g.why, '$.twinsMerged') j cross join tasks d on d.id = j.value`;
  const work = claim.kind === "work";
  const logGrant = sql`select g.startedAt, 'allocation.granted', g.agent, g.taskId, json_object(
      'allocationId', g.id, 'agent', g.agent, 'kind', g.kind, 'why', json(g.why),
      'expiresAt', strftime('%Y-%m-%dT%H:%M:%fZ', g.expiresAt / 1000.0, 'unixepoch')
      ${raw(work ? ", 'changes', json_object('status', 'active')" : "")}) from ${granted}`;
  const log = raw("insert into events (at, type, actor, taskId, data)");
  if (!work) {
    return [
      insertAllocation(claim),
      sql`update tasks set rev = rev + 1 where id = (select taskId from ${granted})`,
      sql`${log} ${logGrant}`,
    ];
  }
  return [
    insertAllocation(claim),
    sql`update tasks set rev = rev + 1, status = 'active', started = 1 where id = (select taskId from ${granted})`,
    sql`${log} ${logGrant}
      union all select g.startedAt, 'task.merged', 'board', d.id, json_object('into', g.taskId, 'proposedBy', d.proposedBy, 'reason', 'twin',
        'changes', json_object('status', 'duplicate', 'duplicateOf', g.taskId, 'finishedAt', ${iso(claim.now)})) from ${twins}
      union all select g.startedAt, 'task.updated', 'board', o.id, json_object('changes', json_object('duplicateOf', g.taskId))
        from ${twins} cross join tasks o on o.duplicateOf = d.id`,
    sql`update tasks set rev = rev + 1, status = 'duplicate', duplicateOf = (select taskId from ${granted}), finishedAt = coalesce(finishedAt, ${claim.now})
      where id in (select d.id from ${twins} union select o.id from ${twins} cross join tasks o on o.duplicateOf = d.id)`,
    ...tellProposers(twins, claim.now),
    // What a watched fact says before the work begins is not progress.
    sql`insert or ignore into seen_values select t.id, f.mark from ${granted} cross join tasks t on t.id = g.taskId
      cross join json_each(t.watchedFacts) w cross join facts f on f.key = w.value`,
  ];
}
