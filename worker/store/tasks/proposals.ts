import { type SQL, sql } from "drizzle-orm";
import type { TaskRow } from "../../rules/model.ts";
import { TAKES_CHILDREN } from "../../rules/tasks/fields.ts";
import { about, each, first, mapQuery, plainRows, type Query, raw, scalar } from "../query.ts";

/**
 * Sets aside `count` ids and returns the first, so that a commit can name its tasks in edges and events.
 * Ids that a failed commit never used are skipped.
 */
export function reserveTaskIds(count: number): Query<number> {
  const skipped = raw("coalesce((select max(0, taskIdsAfter - lastTaskId) from upkeep where kind = 'restored'), 0)");
  const statement = sql`update board set lastTaskId = lastTaskId + ${skipped} + ${count}, skippedTaskIds = skippedTaskIds + ${skipped}
    returning lastTaskId - ${count} + 1 as id`;
  return mapQuery(first(plainRows<{ id: number }>(statement)), (row) => row?.id as number);
}

/** The children that one call filed are one decision, so they count as one. */
function proposalsOpen(agent: SQL): SQL {
  return sql`(select count(distinct coalesce(parent || ':' || createdAt, id)) from tasks indexed by tasks_proposed where status = 'proposed' and proposedBy = ${agent})`;
}

export function openProposals(agent: SQL): Query<number> {
  return scalar(proposalsOpen(agent));
}

export function openProposalsWithin(agent: string, cap: number): SQL {
  return sql`${proposalsOpen(sql`${agent}`)} <= ${cap}`;
}

function childrenOf(parents: number[]): SQL {
  return sql`select parent, count(*) as children from tasks where parent in (${each(parents)}) group by parent`;
}

/** Counts none when `agent` is an operator, whom `maxChildren` does not bind and whose goals can be of any size. */
export function childCounts(parents: number[], agent: SQL): Query<Map<number, number>> {
  const limit = sql`(select iif(role = 'operator', 0, -1) from agents where name = ${agent})`;
  const rows = plainRows<{ parent: number; children: number }>(sql`${childrenOf(parents)} limit coalesce(${limit}, 0)`);
  return mapQuery(about(parents, rows), (found) => new Map(found.map(({ parent, children }) => [parent, children])));
}

export function childrenWithin(parents: number[], cap: number): SQL {
  return sql`not exists (select 1 from (${childrenOf(parents)}) where children > ${cap})`;
}

export function takeChildren(parents: number[]): SQL {
  return sql`not exists (select 1 from tasks where id in (${each(parents)}) and +status not in (${each(TAKES_CHILDREN)}))`;
}

/** True while none of these tasks has been amended or has become an operator's. Both only rise, so a sum will do. */
export function contractsUnchanged(loaded: Pick<TaskRow, "id" | "version" | "operatorOwned">[]): SQL {
  const sum = loaded.reduce((total, { version, operatorOwned }) => total + version + Number(operatorOwned), 0);
  return sql`(select total(version + operatorOwned) from tasks where id in (${each(loaded.map(({ id }) => id))})) = ${sum}`;
}
