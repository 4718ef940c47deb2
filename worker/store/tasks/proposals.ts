import { type SQL, sql } from "drizzle-orm";
import type { PlanEntry } from "../../protocol/tasks.ts";
import type { TaskRow } from "../../rules/model.ts";
import { TAKES_CHILDREN } from "../../rules/tasks/fields.ts";
import { about, each, first, jsonScalar, mapQuery, plainRows, type Query, raw } from "../query.ts";

/** How many ids the next task must pass over, because a restore may have lost tasks that had them. */
const TO_SKIP = raw("coalesce((select max(0, taskIdsAfter - lastTaskId) from upkeep where kind = 'restored'), 0)");
/** Null while there are ids to pass over: the search's sample must know of those before a task is indexed. */
const NEXT_TASK_ID = sql`(select lastTaskId + 1 from board where ${TO_SKIP} = 0)`;

function takeTaskIds(count: number): SQL {
  return sql`update board set lastTaskId = lastTaskId + ${TO_SKIP} + ${count}, skippedTaskIds = skippedTaskIds + ${TO_SKIP}`;
}

/** Takes the id that was next at the load, as part of a commit. It conflicts with any other that does. */
export function takeNextTaskId(id: number): { requires: SQL[]; writes: SQL[] } {
  return { requires: [sql`${NEXT_TASK_ID} = ${id}`], writes: [takeTaskIds(1)] };
}

/**
 * Sets aside `count` ids and returns the first, so that a commit can name its tasks in edges and events.
 * Ids that a failed commit never used are skipped.
 */
export function reserveTaskIds(count: number): Query<number> {
  const statement = sql`${takeTaskIds(count)} returning lastTaskId - ${count} + 1 as id`;
  return mapQuery(first(plainRows<{ id: number }>(statement)), (row) => row?.id as number);
}

/** The children that one call filed are one decision, so they count as one. */
function proposalsOpen(agent: SQL): SQL {
  return sql`(select count(distinct coalesce(parent || ':' || createdAt, id)) from tasks indexed by tasks_proposed where status = 'proposed' and proposedBy = ${agent})`;
}

export function proposalCounts(agent: SQL): Query<{ openProposals: number; nextTaskId: number | null }> {
  return jsonScalar(sql`json_object('openProposals', ${proposalsOpen(agent)}, 'nextTaskId', ${NEXT_TASK_ID})`);
}

/**
 * Yields the project that a new task will be in, with an empty name for none. A child is in its parent's, and what a worker
 * proposes in that of the task that it took last.
 */
export function projectOf({ project, parent }: Pick<PlanEntry, "project" | "parent">, agent: SQL): SQL {
  if (project) return each([project]);
  if (typeof parent === "number") return sql`select coalesce(project, '') from tasks where id = ${parent}`;
  return sql`select coalesce((select t.project from allocations l indexed by allocations_held cross join tasks t on t.id = l.taskId
    where l.agent = ${agent} and l.endedAt is null and (select role from agents where name = l.agent) = 'worker' order by l.id desc limit 1), '')`;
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
