import { type SQL, sql } from "drizzle-orm";
import { each, type Query, raw } from "../query.ts";
import { idsOf } from "../sweep.ts";
import { AWAITS_DEPENDENCY } from "./gates.ts";

export function dependentsOf(id: number): SQL {
  return sql`select taskId from dependencies where dependsOn = ${id}`;
}

/** Yields the active and verifying tasks among those that `roots` yields and their descendants. */
export function underWayBelow(roots: SQL): SQL {
  return sql`with recursive below(id) as (${roots} union select c.id from below cross join tasks c on c.parent = below.id)
    select t.id from below cross join tasks t on t.id = below.id where +t.status in ('active', 'verifying')`;
}

/** Those of these dependencies whose work is not done. A duplicate is done when its survivor is. */
export function notDone(ids: number[]): Query<number[]> {
  return idsOf(sql`select o.id from tasks o cross join tasks s on s.id = coalesce(o.duplicateOf, o.id)
    where o.id in (${each(ids)}) and +s.status != 'done'`);
}

/** True when none of the tasks that `ids` yields depends on work that is not done. */
export function noneAwaitsDependency(ids: SQL): SQL {
  return sql`not exists (select 1 from tasks t where t.id in (${ids}) and ${raw(AWAITS_DEPENDENCY)})`;
}
