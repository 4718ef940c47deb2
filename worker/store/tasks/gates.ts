import { type SQL, sql } from "drizzle-orm";
import { asJson, raw } from "../query.ts";
import { ancestry, lineage, OPEN, OUT_OF_MONEY, openChildren } from "./graph.ts";

// Each gate is one query for what holds the task `t`. A claim asks that they be empty and `waitingOn`
// lists their rows, so the two cannot disagree.

const HELD = "status in ('active', 'verifying')";
const LISTED_PER_GATE = 20;

const approval = `select a.id, a.needsOperator, a.unvettedCommand from ${ancestry("t")} where +a.status = 'proposed'`;

const dependency = `select distinct s.id, s.status from ${ancestry("t")} cross join dependencies d on d.taskId = a.id
  cross join tasks o on o.id = d.dependsOn cross join tasks s on s.id = coalesce(o.duplicateOf, o.id) where +s.status != 'done'`;

const children = openChildren("t");

const assignee = "select status from agents where name = t.assignee and (status != 'active' or role != 'worker')";

const HOLDS_SCOPE = `h.${HELD} and h.scopePrefixes != '[]' and exists (
    select 1 from json_each(t.scopePrefixes) x, json_each(h.scopePrefixes) y where instr(x.value, y.value) = 1 or instr(y.value, x.value) = 1)`;

const scope = `select h.id from tasks h indexed by tasks_held_scope where t.scopePrefixes != '[]' and ${HOLDS_SCOPE}`;

/** The ids of the other active or verifying tasks whose scope overlaps these prefixes. */
export function scopeRivals(id: number, prefixes: string[]): SQL {
  return sql`select h.id from tasks h indexed by tasks_held_scope, (select ${asJson(prefixes)} as scopePrefixes) t
    where h.id != ${id} and ${raw(HOLDS_SCOPE)}`;
}

export function noScopeRivals(id: number, prefixes: string[]): SQL {
  return sql`not exists (${scopeRivals(id, prefixes)})`;
}

/** Tasks with different `dedupKey`s are never strong look-alikes. */
export const KEYS_AGREE = "coalesce(h.dedupKey = t.dedupKey, 1)";
const lookalike = `select h.id from tasks h indexed by tasks_held_title where h.titleKey = t.titleKey and h.${HELD} and ${KEYS_AGREE}
  union select h.id from tasks h indexed by tasks_held_key where h.dedupKey = t.dedupKey and h.${HELD} and h.dedupKey is not null and h.project is t.project
  union select h.id from lookalikes l cross join tasks h on h.id = l.otherId where l.taskId = t.id and +h.${HELD} and ${KEYS_AGREE}`;

const budget = `select a.id from ${lineage("t")} where a.id != t.id and ${OUT_OF_MONEY}`;

export const ACTIVE_TASKS = `(select count(*) from tasks where status = 'active')`;

/** The gates that change too often to be kept in `tasks.blocked`. */
const LIVE_GATES = `(t.assignee is null or not exists (${assignee})) and (t.scopePrefixes = '[]' or not exists (${scope}))
  and not exists (${lookalike}) and (coalesce(t.parent, t.origin) is null or not exists (${budget}))`;

/** True when the task `t` passes every gate of its own. The board's pause and capacity are the caller's. */
export function passesGates(now: number): SQL {
  return sql`t.status = 'queued' and t.blocked = 0 and coalesce(t.notBefore, 0) <= ${now} and ${raw(LIVE_GATES)}`;
}

function listed(gate: string, ...columns: string[]): string {
  const fields = columns.map((column) => `'${column}', ${column}`).join(", ");
  return `json((select json_group_array(json_object(${fields})) from (${gate} limit ${LISTED_PER_GATE})))`;
}

/** The `Blockers` of the task `t`, as JSON. */
export const BLOCKERS = `case when t.status in ('queued', 'proposed') then json_object(
    'approval', ${listed(approval, "id", "needsOperator", "unvettedCommand")},
    'dependency', ${listed(dependency, "id", "status")},
    'children', ${listed(children, "id")},
    'assignee', ${listed(assignee, "status")},
    'scope', ${listed(scope, "id")},
    'lookalike', ${listed(lookalike, "id")},
    'budget', ${listed(budget, "id")},
    'activeTasks', case when (select policy ->> 'maxActive' from board) is not null then ${ACTIVE_TASKS} end)
  else json_object('rounds', json_object('retries', t.retries, 'answers', t.answers)) end`;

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
