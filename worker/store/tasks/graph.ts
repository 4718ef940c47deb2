import { type SQL, sql } from "drizzle-orm";
import type { Edges } from "../../rules/tasks/cycles.ts";
import { about, each, type Query, raw, rowsOf } from "../query.ts";
import { tasks } from "../schema/tasks.ts";

// Fragments that take an alias are plain text, with no parameters, so they are built once.
// `cross join` and a unary `+` hold the planner to the order and index that keep reads bounded.

export const OPEN = "('proposed', 'queued', 'active', 'verifying', 'escalated')";

/** The task `a` has spent its tokens or its usd. */
export const OUT_OF_MONEY = "(a.tokens >= a.budget ->> 'tokens' or a.microUsd >= round((a.budget ->> 'usd') * 1e6))";

/** A `from` clause over the task `t` and its ancestors, each as `a`. */
export function ancestry(t: string): string {
  return `(with recursive up(id) as (select ${t}.id union select p.parent from up cross join tasks p on p.id = up.id)
    select id from up) up cross join tasks a on a.id = up.id`;
}

/** A `from` clause over the task `t`, its ancestors and their origins, each as `a`. */
export function lineage(t: string): string {
  return `(with recursive up(id) as (select ${t}.id
    union select p.parent from up cross join tasks p on p.id = up.id
    union select p.origin from up cross join tasks p on p.id = up.id) select id from up) up cross join tasks a on a.id = up.id`;
}

/** The open children of `t`. A duplicate child stands for its survivor. */
export function openChildren(t: string): string {
  return `select s.id from tasks c cross join tasks s on s.id = coalesce(c.duplicateOf, c.id)
    where c.parent = ${t}.id and c.status in ('proposed', 'queued', 'active', 'verifying', 'escalated', 'duplicate') and +s.status in ${OPEN}`;
}

/** True when the fate of the task `t` can change no other task's gates. */
export const STANDS_ALONE = `(t.parent is null and not exists (select 1 from tasks c where c.parent = t.id)
  and not exists (select 1 from tasks m where m.duplicateOf = t.id) and not exists (select 1 from dependencies where dependsOn = t.id))`;

/** The ids that `seeds` yields, with their ancestors and origins. */
export function withLineage(seeds: SQL): SQL {
  return sql`with recursive seed(id) as (${seeds}), up(id) as (select id from seed
    union select p.parent from up cross join tasks p on p.id = up.id
    union select p.origin from up cross join tasks p on p.id = up.id) select id from up`;
}

/** The ids below a task or several, at any depth. With `followUps`, also those that have one as an origin. */
export function descendants(roots: number | number[], followUps = false): SQL {
  const ids = each([roots].flat());
  const origins = followUps ? "union select c.id from down cross join tasks c on c.origin = down.id" : "";
  return sql`with recursive down(id) as (${ids}
    union select c.id from down cross join tasks c on c.parent = down.id ${raw(origins)}) select id from down where id not in (${ids})`;
}

/** One step along the wait graph that rules/cycles.ts describes: node 2n is task n's start, 2n + 1 its finish. */
const WAITS_FOR = `
  union select origin, d.dependsOn * 2 + 1, 1 from walk cross join dependencies d on d.taskId = node / 2 where node % 2 = 0
  union select walk.origin, case when node % 2 = 0 then t.parent * 2 when t.status in ${OPEN} then node - 1 else t.duplicateOf * 2 + 1 end, 1
    from walk cross join tasks t on t.id = node / 2
  union select walk.origin, c.id * 2 + 1, 1 from walk cross join tasks t on t.id = node / 2 cross join tasks c on c.parent = t.id
    where node % 2 = 1 and +t.status in ${OPEN}`;

/** Everything that these tasks wait for, however distantly, and the tasks themselves. */
export function reachableEdges(ids: number[]): Query<Edges[]> {
  return rowsOf(
    tasks,
    sql`with recursive walk(origin, node, moved) as (
        select 0, cast(j.value * 2 + half.value as integer), 1 from (${each(ids)}) j, json_each('[0, 1]') half ${raw(WAITS_FOR)})
      select id, status, parent, dependsOn, duplicateOf from tasks where id in (select node / 2 from walk)`,
  );
}

/** One step along the same graph backwards, to what waits for the node. */
const WAITED_FOR_BY = `
  union select origin, d.taskId * 2, 1 from walk cross join dependencies d on d.dependsOn = node / 2 where node % 2 = 1
  union select walk.origin, case when node % 2 = 0 then iif(t.status in ${OPEN}, node + 1, null)
      else (select p.id * 2 + 1 from tasks p where p.id = t.parent and +p.status in ${OPEN}) end, 1
    from walk cross join tasks t on t.id = node / 2
  union select walk.origin, c.id * 2, 1 from walk cross join tasks c on c.parent = node / 2 where node % 2 = 0
  union select walk.origin, d.id * 2 + 1, 1 from walk cross join tasks d on d.duplicateOf = node / 2 where node % 2 = 1`;

/** The tasks `named`, these parents, and everything that waits for one of the parents to finish, however distantly. */
export function edgesAbove(parents: number[], named: number[]): Query<Edges[]> {
  return rowsOf(
    tasks,
    sql`with recursive walk(origin, node, moved) as (select 0, j.value * 2 + 1, 1 from (${each(parents)}) j ${raw(WAITED_FOR_BY)})
      select id, status, parent, dependsOn, duplicateOf from tasks where id in (select node / 2 from walk union ${each(named)})`,
  );
}

/** True when none of these parents waits for itself to finish. It walks away from their children, who may be many. */
export function acyclicAbove(parents: number[]): SQL {
  return sql`not exists (with recursive walk(origin, node, moved) as (
      select j.value * 2 + 1, j.value * 2 + 1, 0 from (${each(parents)}) j ${raw(WAITED_FOR_BY)})
    select 1 from walk where moved and node = origin)`;
}

export function edgesOf(ids: number[]): Query<Edges[]> {
  const statement = sql`select id, status, parent, dependsOn, duplicateOf from tasks where id in (${each(ids)})`;
  return about(ids, rowsOf(tasks, statement));
}

/** True when no cycle passes through these tasks. Checked after the writes, it holds against any race. */
export function acyclicThrough(ids: number[]): SQL {
  return sql`not exists (with recursive walk(origin, node, moved) as (
      select j.value * 2 + half.value, j.value * 2 + half.value, 0 from (${each(ids)}) j, json_each('[0, 1]') half ${raw(WAITS_FOR)})
    select 1 from walk where moved and node = origin)`;
}
