import { type SQL, sql } from "drizzle-orm";
import type { Task } from "../../protocol/tasks.ts";
import type { GateRows, TaskGate } from "../../rules/tasks/waiting.ts";
import { AWAITED_EFFECTS } from "../effects.ts";
import { asJson, raw } from "../query.ts";
import { ancestry, lineage, OPEN, OUT_OF_MONEY, openChildren } from "./graph.ts";
import { awake, queueOrder, ready } from "./queue.ts";

// Each gate is a query for what holds the task `t`. A claim asks that they be empty and `waitingOn` lists their rows.

const HELD = "status in ('active', 'verifying')";
const LISTED_PER_GATE = 20;
/** The task that reserves its scope is looked for among this many of a project's first ready tasks that have one. */
const RESERVERS_SEEN = 25;

/**
 * The same rows, from a `from` clause. D1 allows expressions 100 deep, and SQLite counts a subquery's depth again for
 * each one around it, unless a `from` clause lies between.
 */
export const nested = (query: string): string => `select * from (${query})`;

const none = (query: string): string => `not exists (${nested(query)})`;

const approval = `select a.id, a.needsOperator, a.unvettedCommand from ${ancestry("t")} where +a.status = 'proposed'`;

const dependency = `select distinct s.id, s.status from ${ancestry("t")} cross join dependencies d on d.taskId = a.id
  cross join tasks o on o.id = d.dependsOn cross join tasks s on s.id = coalesce(o.duplicateOf, o.id) where +s.status != 'done'`;

/** True when the task `t` depends, by itself or through an ancestor, on work that is not done. */
export const AWAITS_DEPENDENCY = `exists (${dependency})`;

const children = openChildren("t");

const assignee = "select status from agents where name = t.assignee and (status != 'active' or role != 'worker')";

/** Tasks with different `dedupKey`s are never strong look-alikes. */
export const KEYS_AGREE = "coalesce(h.dedupKey = t.dedupKey, 1)";

const scoredLookalikes = `select h.id from lookalikes l cross join tasks h on h.id = l.otherId where l.taskId = t.id and ${KEYS_AGREE}`;

const heldLookalike = `select h.id from tasks h indexed by tasks_held_title where h.titleKey = t.titleKey and h.${HELD} and ${KEYS_AGREE}
  union select h.id from tasks h indexed by tasks_held_key where h.dedupKey = t.dedupKey and h.${HELD} and h.dedupKey is not null and h.project is t.project
  union ${scoredLookalikes} and +h.${HELD}`;

/** The earlier, escalated look-alikes of a worker's task. A twin counts once a claim has found that it cannot be merged. */
const escalatedLookalike = `select id from (
    select h.id from tasks h indexed by tasks_escalated_title
      where h.titleKey = t.titleKey and h.status = 'escalated' and ${KEYS_AGREE} and h.twinKey != t.twinKey
    union ${scoredLookalikes} and +h.status = 'escalated' and h.twinKey != t.twinKey
    union select h.id from json_each(t.distinctFrom) j cross join tasks h on h.id = j.value where +h.status = 'escalated' and +h.twinKey = t.twinKey)
  where id < t.id and (select role from agents where name = t.proposedBy) = 'worker'`;

const budget = `select a.id from ${lineage("t")} where a.id != t.id and ${OUT_OF_MONEY}`;

const HOLDS_A_SCOPE = `h.${HELD} and h.scopePrefixes != '[]'`;

const OVERLAPS = `exists (select 1 from json_each(t.scopePrefixes) x, json_each(h.scopePrefixes) y
  where instr(x.value, y.value) = 1 or instr(y.value, x.value) = 1)`;

/** Every held prefix in one text, each as " HEX.". SQLite builds it once for a statement. */
const HELD_PREFIXES = `(select group_concat(' ' || hex(y.value) || '.', '')
  from tasks h indexed by tasks_held_scope cross join json_each(h.scopePrefixes) y where ${HOLDS_A_SCOPE})`;

/** The folder above one. It drops a slash, and then all that is not one. */
const above = (folder: string): string => `rtrim(rtrim(${folder}, '/'), letters)`;

const isHeld = (folder: string): string => `instr(held, ' ' || hex(${folder}) || '.')`;

/** So many folders above a prefix are tried in place, since each level of a recursion counts as several rows read. */
const NEAR_LEVELS = Array.from({ length: 8 }, (_, level) => level + 1);
const FARTHEST = `up${NEAR_LEVELS.length}`;

/** Each prefix of `t` as `up0`, with the folders above it as `up1` and so on. */
const OWN_FOLDERS = NEAR_LEVELS.reduce(
  (below, level) => `select *, ${above(`up${level - 1}`)} up${level} from (${below})`,
  "select value up0, replace(value, '/', '') letters from json_each(t.scopePrefixes)",
);

const FARTHER_IS_HELD = `with recursive up(folder) as (select ${FARTHEST} union all select ${above("folder")} from up where folder != '')
  select 1 from up where ${isHeld("folder")}`;

/**
 * Whether the scope of `t` overlaps a held one: a held prefix starts with one of its own, or is a folder above one.
 * Asking `OVERLAPS` of each holder would read the holders once for every task in the queue.
 */
const SCOPE_IS_HELD = `exists (${nested(`select 1 from (${OWN_FOLDERS}) cross join (select ${HELD_PREFIXES} held)
  where instr(held, ' ' || hex(up0)) or ${NEAR_LEVELS.map((level) => isHeld(`up${level}`)).join(" or ")}
    or ${FARTHEST} != '' and exists (${nested(FARTHER_IS_HELD)})`)})`;

const scopeHolders = `select h.id from tasks h indexed by tasks_held_scope where ${HOLDS_A_SCOPE} and ${OVERLAPS}`;

/** The ids of the other active or verifying tasks whose scope overlaps these prefixes. */
export function scopeRivals(id: number, prefixes: string[]): SQL {
  return sql`select h.id from tasks h indexed by tasks_held_scope, (select ${asJson(prefixes)} as scopePrefixes) t
    where h.id != ${id} and ${raw(`${HOLDS_A_SCOPE} and ${OVERLAPS}`)}`;
}

export function noScopeRivals(id: number, prefixes: string[]): SQL {
  return sql`not exists (${scopeRivals(id, prefixes)})`;
}

/** True when the task `t` passes the gate. `project` is an expression for the task's project. */
type Passes = (project: string) => string;

interface GateQuery<Row> {
  rows: string;
  columns: (keyof Row & string)[];
  /** `blocked` is for a gate that `tasks.blocked` keeps, so that a claim never meets the tasks behind it. */
  passes: Passes | "blocked";
}

const OTHER_GATES: { [Gate in Exclude<TaskGate, "scope">]: GateQuery<GateRows[Gate]> } = {
  approval: { rows: approval, columns: ["id", "needsOperator", "unvettedCommand"], passes: "blocked" },
  dependency: { rows: dependency, columns: ["id", "status"], passes: "blocked" },
  children: { rows: children, columns: ["id"], passes: "blocked" },
  effect: { rows: AWAITED_EFFECTS, columns: ["id", "taskId"], passes: () => none(AWAITED_EFFECTS) },
  assignee: { rows: assignee, columns: ["status"], passes: () => `t.assignee is null or ${none(assignee)}` },
  lookalike: {
    rows: `select id, 0 as escalated from (${heldLookalike}) union all select id, 1 from (${escalatedLookalike})`,
    columns: ["id", "escalated"],
    passes: () => `${none(heldLookalike)} and ${none(escalatedLookalike)}`,
  },
  budget: {
    rows: budget,
    columns: ["id"],
    passes: () => `coalesce(t.parent, t.origin) is null or ${none(budget)}`,
  },
};

function passesAll(gates: { passes: Passes | "blocked" }[], project: string): string {
  return gates.flatMap(({ passes }) => (passes === "blocked" ? [] : `(${passes(project)})`)).join(" and ");
}

/**
 * The task that has reserved a scope which `t` overlaps. The project's best task that waits for nothing but a held scope
 * reserves its own against the tasks behind it, or a stream of narrower ones could keep it waiting for ever.
 */
function scopeReserver(project: string): string {
  const front = `select w.id from tasks w indexed by tasks_ready_scoped
    where ${ready("w.")} and ${awake("w.")} and w.scopePrefixes != '[]' and w.project is ${project} order by ${queueOrder("w.")}
    limit iif(exists (select 1 from tasks h indexed by tasks_held_scope where ${HOLDS_A_SCOPE}), ${RESERVERS_SEEN}, 0)`;
  const best = `select t.id from (${front}) front cross join tasks t on t.id = front.id
    where case when ${SCOPE_IS_HELD} then ${passesAll(Object.values(OTHER_GATES), project)} end limit 1`;
  return `select h.id from tasks h where h.id = (${nested(best)}) and (${queueOrder("h.")}) < (${queueOrder("t.")}) and ${OVERLAPS}`;
}

/** In the order that a claim tries them. */
const GATES: { [Gate in TaskGate]: GateQuery<GateRows[Gate]> } = {
  scope: {
    rows: `select id, 0 as reserved from (${scopeHolders}) where t.scopePrefixes != '[]'
      union all select id, 1 from (${scopeReserver("t.project")}) where t.scopePrefixes != '[]'`,
    columns: ["id", "reserved"],
    passes: (project) => `t.scopePrefixes = '[]' or (not ${SCOPE_IS_HELD} and ${none(scopeReserver(project))})`,
  },
  ...OTHER_GATES,
};

export const ACTIVE_TASKS = `(select count(*) from tasks where status = 'active')`;

/**
 * True when the ready task `t` passes every gate of its own but the time. The board's pause and capacity are the caller's.
 * With a `project` that does not name `t`, its reserver is found once for the whole statement.
 */
export function passesLiveGates(project = "t.project"): string {
  return passesAll(Object.values(GATES), project);
}

function listed([gate, { rows, columns }]: [string, { rows: string; columns: string[] }]): string {
  const fields = columns.map((column) => `'${column}', ${column}`).join(", ");
  return `'${gate}', json((select json_group_array(json_object(${fields})) from (${rows} limit ${LISTED_PER_GATE})))`;
}

const ROUNDS = "json_object('rounds', json_object('retries', t.retries, 'answers', t.answers))";

function blockersAt(gates: Partial<typeof GATES>): string {
  return `case when t.status in ('queued', 'proposed') then json_object(${Object.entries(gates).map(listed).join(", ")},
    'activeTasks', case when (select policy ->> 'maxActive' from board) is not null then ${ACTIVE_TASKS} end) else ${ROUNDS} end`;
}

/** The `Blockers` of the task `t`, as JSON. */
export const BLOCKERS = blockersAt(GATES);
const UNSCOPED_BLOCKERS = blockersAt(OTHER_GATES);

/** `BLOCKERS` for tasks that are known to be as shown. It leaves out what cannot hold them, which is most of its text. */
export function blockersOf(shown: Pick<Task, "status" | "contract">[]): string {
  const gated = shown.filter(({ status }) => status === "queued" || status === "proposed");
  if (gated.length === 0) return ROUNDS;
  return gated.some(({ contract }) => contract.scope.length > 0) ? BLOCKERS : UNSCOPED_BLOCKERS;
}

const BLOCKED = `coalesce((select max(iif(status in ${OPEN}, 1, 2)) from (${dependency})), exists (${approval}) or exists (${children}))`;

/**
 * Brings `tasks.blocked` up to date, in SQL so that it holds against any race. It covers the tasks that
 * `own` yields, and all that hangs on those that `spread` yields: dependents, descendants and parents.
 */
export function refreshBlocked(own: SQL, spread: SQL): SQL {
  return sql`with recursive seed(id) as (${spread}),
      changed(id) as (select id from seed union select d.id from seed cross join tasks d on d.duplicateOf = seed.id),
      below(id) as (select id from changed
        union select d.taskId from changed cross join dependencies d on d.dependsOn = changed.id
        union select c.id from below cross join tasks c on c.parent = below.id)
    update tasks as t set blocked = ${raw(BLOCKED)}
    where t.id in (select id from below union select c.parent from changed cross join tasks c on c.id = changed.id union ${own})
      and +t.status = 'queued' and t.blocked != ${raw(BLOCKED)}`;
}
