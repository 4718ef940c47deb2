import { type SQL, sql } from "drizzle-orm";
import type { AllocationKind } from "../../protocol/allocations.ts";
import { ALLOCATION_GATES } from "../../protocol/tasks.ts";
import { asJson, each, first, int, mapQuery, plainRows, type Query, raw, scalar } from "../query.ts";
import { tasksHeldBy } from "../tasks/family.ts";
import { ACTIVE_TASKS, nested, passesLiveGates } from "../tasks/gates.ts";
import { asleep, awake, due, queueOrder, ready } from "../tasks/queue.ts";
import { HAS_TWINS } from "../tasks/twins.ts";

// The whole claim, in the order that it runs: `queueSummary` looks, and `grant` picks and allocates. Both choose with
// `candidates`. From outside come only the gates, which `waitingOn` shares, and the test for twins.

/** What a claim asks for. It is known before the caller is, so `agent` is an expression for the caller's name. */
export interface ClaimFilter {
  agent: SQL;
  taskId: number | undefined;
  labels: string[];
  anyLabels: string[];
  project: string | null;
  now: number;
}

export interface Claim extends ClaimFilter {
  name: string;
  kind: AllocationKind;
  skills: string[];
  leaseMs: number;
  /** The lease until the holder's first call. */
  firstLeaseMs: number;
  nonce: string;
  supervised: boolean;
  /** The caller may have gone, so the grant costs nothing until it calls. */
  unseen: boolean;
}

/** A task whose twins the rules have judged, and those of them that this commit merges. */
export interface JudgedTwins {
  taskId: number;
  merged: number[];
}

const RANKS_COUNTED = 100;
const CANDIDATES_JUDGED = 100;

const ORDER = queueOrder("t.");

/** The one row `asker`, through which the fixed text below reads the claim. */
function asker({ agent, taskId, labels, anyLabels, project, now }: ClaimFilter): SQL {
  return sql`asker as materialized (select g.name, g.skills, ${taskId ?? null} as taskId, ${asJson(labels)} as labels,
    ${asJson(anyLabels)} as anyLabels, ${project} as project, ${now} as now from agents g where g.name = ${agent})`;
}

const asked = (field: string): string => `(select ${field} from asker)`;

/** True when every item of one JSON list is in the other. */
const within = (list: string, other: string): string =>
  `(${list} = '[]' or not exists (select value from json_each(${list}) except select value from json_each(${other})))`;

const hasAskedLabels = (labels: string): string => `${within(asked("labels"), labels)} and (${asked("anyLabels")} = '[]'
  or exists (select value from json_each(${asked("anyLabels")}) intersect select value from json_each(${labels})))`;

/** The claim's project, and a time that has come. A clock that was ahead may have woken a task early. */
const IN_PROJECT_AND_TIME = `t.project is ${asked("project")} and coalesce(t.notBefore, 0) <= ${asked("now")}`;

const WORKABLE = `${ready("t.")} and ${IN_PROJECT_AND_TIME} and ${passesLiveGates(asked("project"))}`;

/** Nobody holds it, and the caller never worked on it. */
const VERIFIABLE = `t.awaitsVerifier = 1 and ${IN_PROJECT_AND_TIME} and ${hasAskedLabels("t.labels")}
  and not exists (select 1 from allocations w indexed by allocations_task
    where w.taskId = t.id and (w.endedAt is null or (w.agent = ${asked("name")} and w.kind = 'work')))`;

/** As a condition, `maxActive` would be tried against every task in the queue. As a limit it ends the search at once. */
const room = (limit: number): string =>
  `(select iif(policy ->> 'maxActive' is null or ${ACTIVE_TASKS} < policy ->> 'maxActive', ${limit}, 0) from board)`;

/**
 * The best work in the queue. The index sorts a project's tasks into groups: by assignee, and then by `group`, which is
 * their list of required skills, with their list of labels after it if the claim names any.
 */
function bestOfGroups(index: string, group: string, indexed: string, limit: number): string {
  const inIndex = `tasks t indexed by ${index} where ${indexed} and t.project is ${asked("project")} and t.assignee is g.assignee`;
  // Each group's name is found by one seek past the last, among the tasks of nobody and those of the caller.
  const groups = `with recursive g(assignee, name) as (select null, '' union all select name, '' from asker
      union all select assignee, (select ${group} from ${inIndex} and ${group} > g.name order by ${group} limit 1) from g where name is not null)
    select * from g where name > ''`;
  // A skill holds no bracket, so the first one ends the list of skills.
  const [requires, labels] = ["substr(g.name, 1, instr(g.name, ']'))", "substr(g.name, instr(g.name, ']') + 1)"];
  const bestOfGroup = `select t.id from ${inIndex} and ${group} = g.name and ${WORKABLE} order by ${ORDER} limit ${room(limit)}`;
  // A group that the caller does not fit is passed over whole, so its size costs nothing.
  return `select t.id from (${groups}) g cross join tasks t
      on t.id in (${nested(bestOfGroup)})
    where ${within(requires, asked("skills"))} and ${hasAskedLabels(labels)} order by ${ORDER} limit ${limit}`;
}

const AWAKE = `${ready("t.")} and ${awake("t.")}`;

function work({ taskId, labels, anyLabels }: ClaimFilter, limit: number): string {
  if (taskId !== undefined) {
    return `select t.id from tasks t where t.id = ${asked("taskId")} and coalesce(t.assignee = ${asked("name")}, 1)
      and ${within("t.requires", asked("skills"))} and ${hasAskedLabels("t.labels")} and ${WORKABLE} limit ${room(limit)}`;
  }
  return labels.length + anyLabels.length > 0
    ? bestOfGroups("tasks_claimable_labels", "t.requires || t.labels", `${AWAKE} and t.labels != '[]'`, limit)
    : bestOfGroups("tasks_claimable", "t.requires", AWAKE, limit);
}

function verifications({ taskId }: ClaimFilter, limit: number): string {
  const source = taskId === undefined ? "indexed by tasks_awaiting where" : `where t.id = ${asked("taskId")} and`;
  return `select t.id from tasks t ${source} ${VERIFIABLE} order by ${ORDER} limit ${limit}`;
}

/** The ids of the best tasks that this claim could have, in order. The statement must define `asker`. */
function candidates(filter: ClaimFilter, kind: AllocationKind, limit = 1): string {
  return nested((kind === "work" ? work : verifications)(filter, limit));
}

/** What a claim needs to know before it tries. An idle poll reads nothing else. */
export interface QueueSummary {
  held: number;
  /** Whether there is a task to be had and, if so, whether the rules must first judge its twins. */
  best: "none" | "ready" | "twinned";
  assigned: boolean;
  /** The time of some task has come, and no claim has woken it. */
  unwoken: boolean;
  /** The next `notBefore`, for which nothing will ring. */
  opensAt: number | null;
}

export function queueSummary(filter: ClaimFilter): Query<QueueSummary> {
  const { agent, now } = filter;
  const best = `case when role = 'worker'
    then (select iif(${HAS_TWINS}, 'twinned', 'ready') from tasks t where t.id = (${candidates(filter, "work")}))
    else (select 'ready' from (${candidates(filter, "verification")})) end`;
  const statement = sql`with ${asker(filter)}
    select (select count(*) from (${tasksHeldBy(raw("me.name"))})) as held, coalesce(${raw(best)}, 'none') as best,
      exists (select 1 from tasks indexed by tasks_assigned where status = 'queued' and assignee = me.name) as assigned,
      role = 'worker' and exists (select 1 from tasks indexed by tasks_asleep where ${raw(asleep())} and notBefore <= ${now}) as unwoken,
      (select min(notBefore) from tasks indexed by tasks_scheduled where notBefore > ${now} and finishedAt is null) as opensAt
    from agents me where me.name = ${agent}`;
  return mapQuery(first(plainRows<QueueSummary>(statement)), (row) => row as QueueSummary);
}

/** Brings the tasks whose time has come into the claim's indexes. It changes nothing that a rule reads, and so no `rev`. */
export function wakeTasks(now: number): SQL {
  return sql`update tasks indexed by tasks_asleep set wokenAt = notBefore where ${raw(asleep())} and notBefore <= ${now}`;
}

/** The first candidates for work, in order, each with whether it has twins. */
export function twinnedCandidates(filter: ClaimFilter): Query<{ id: number; twinned: number }[]> {
  return plainRows(
    sql`with ${asker(filter)} ${raw(`select t.id, ${HAS_TWINS} as twinned
    from (${candidates(filter, "work", CANDIDATES_JUDGED)}) c cross join tasks t on t.id = c.id order by ${ORDER}`)}`,
  );
}

/** The id of the allocation that this claim's batch has inserted, or null. */
export function grantedId(claim: Claim): SQL {
  return sql`(select id from allocations where id = (select max(id) from allocations) and nonce = ${claim.nonce})`;
}

export function wasGranted(claim: Claim): SQL {
  return sql`${grantedId(claim)} is not null`;
}

/** The place of the task `t` in its queue. Each of the three terms is one range of the index. */
function rank(kind: AllocationKind): string {
  const queue =
    kind === "work"
      ? `select 1 from tasks q indexed by tasks_ready where ${ready("q.")}`
      : "select 1 from tasks q indexed by tasks_awaiting where q.awaitsVerifier = 1 and q.project is t.project";
  return `1 + (select count(*) from (${queue} and q.priority < t.priority
    union all ${queue} and q.priority = t.priority and ${due("q.")} < ${due("t.")}
    union all ${queue} and q.priority = t.priority and ${due("q.")} = ${due("t.")} and q.id < t.id limit ${RANKS_COUNTED}))`;
}

function why({ name, kind, labels, taskId }: Claim, twinsMerged: number[]): SQL {
  const byId = taskId !== undefined;
  const summary = byId
    ? `${name} asked for it by id, and it passed every gate.`
    : `It was the first ${kind === "work" ? "task" : "verification"} by priority, due date and age that passed every gate and that ${name} may take.`;
  const gatesPassed = kind === "work" ? ALLOCATION_GATES : ["time", "paused"];
  return sql`json_set(${asJson({ summary, byId, labels, gatesPassed, twinsMerged })}, '$.rank', ${raw(rank(kind))}, '$.priority', t.priority)`;
}

/**
 * Picks the best task and allocates it, all inside one batch: with a read and then a swap, every claimer would fight
 * for the same first task. It grants nothing if the best has twins that the rules have not judged.
 */
export function grant(claim: Claim, judged?: JudgedTwins, allowed: SQL = raw("1")): SQL[] {
  const { name, kind, leaseMs, now } = claim;
  const isWork = kind === "work";
  // A lease for work never outlasts the task's `seconds`.
  const lease = isWork
    ? sql`min(${int(claim.firstLeaseMs)}, (t.budget ->> 'seconds') * 1000 - t.heldMs)`
    : int(claim.firstLeaseMs);
  const twinsAllow = judged ? sql`t.id = ${judged.taskId}` : raw(isWork ? `not ${HAS_TWINS}` : "1");
  const allocate = sql`with ${asker(claim)}
    insert into allocations (rev, taskId, agent, kind, contractVersion, leaseMs, startedAt, expiresAt, progressed, supervised, unseen, nonce, why)
    select 0, t.id, ${name}, ${kind}, t.version, ${leaseMs}, ${now}, ${int(now)} + ${lease}, 0, ${int(Number(claim.supervised))},
      ${int(Number(claim.unseen))}, ${claim.nonce}, ${why(claim, judged?.merged ?? [])}
    from tasks t where t.id = (${raw(candidates(claim, kind))}) and ${twinsAllow} and ${allowed}`;

  // The rest act on the new allocation `g`, and so do nothing when there is none.
  const granted = sql`(select * from allocations where id = ${grantedId(claim)}) g`;
  const hold = sql`update tasks set rev = rev + 1 ${raw(isWork ? ", status = 'active', started = 1" : "")}
    where id = (select taskId from ${granted})`;
  const log = sql`insert into events (at, type, actor, taskId, data)
    select g.startedAt, 'allocation.granted', g.agent, g.taskId, json_object(
      'allocationId', g.id, 'agent', g.agent, 'kind', g.kind, 'why', json(g.why),
      'expiresAt', strftime('%Y-%m-%dT%H:%M:%fZ', g.expiresAt / 1000.0, 'unixepoch')
      ${raw(isWork ? ", 'changes', json_object('status', 'active')" : "")}) from ${granted}`;
  if (!isWork) return [allocate, hold, log];

  // What a watched fact says before the work begins is not progress.
  const rememberFacts = sql`insert or ignore into seen_values select t.id, f.mark from ${granted} cross join tasks t on t.id = g.taskId
    cross join json_each(t.watchedFacts) w cross join facts f on f.key = w.value`;
  return [wakeTasks(now), allocate, hold, log, rememberFacts];
}

export function holdsFewerThan(agent: string, cap: number): SQL {
  return sql`(select count(*) from (${tasksHeldBy(sql`${agent}`)})) < ${cap}`;
}

export function carriesLabels(labels: string[]): SQL | false {
  return labels.length > 0 && sql`not exists (${each(labels)} except select value from json_each(t.labels))`;
}

export function hasWorkedOn(agent: string, taskId: number): Query<boolean> {
  const worked = sql`exists (select 1 from allocations indexed by allocations_task where taskId = ${taskId} and agent = ${agent} and kind = 'work')`;
  return mapQuery(scalar(worked), Boolean);
}
