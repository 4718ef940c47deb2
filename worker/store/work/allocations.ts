import { eq, type SQL, sql } from "drizzle-orm";
import type { AllocationRow, TaskRow } from "../../rules/model.ts";
import type { Counters } from "../../rules/present.ts";
import { inProject } from "../projects/settings.ts";
import { allOf, build, first, mapQuery, type Query, raw, rowsOf, select } from "../query.ts";
import { allocations } from "../schema/work.ts";
import { tasksHeldBy } from "../tasks/family.ts";

export type ListedAllocation = AllocationRow & Counters & Pick<TaskRow, "title" | "status" | "budget">;

export function allocationById(id: number): Query<AllocationRow | undefined> {
  return first(select(build.select().from(allocations).where(eq(allocations.id, id))));
}

export function allocationPage(
  filter: { project?: string; agent?: string; taskId?: number; live?: boolean; before?: number },
  limit: number,
): Query<ListedAllocation[]> {
  const { agent, taskId, live, before } = filter;
  const where = allOf(
    inProject("l.taskId", filter.project),
    before !== undefined && sql`l.id < ${before}`,
    agent !== undefined && sql`l.agent = ${agent}`,
    taskId !== undefined && sql`l.taskId = ${taskId}`,
    live !== undefined && raw(live ? "l.endedAt is null" : "l.endedAt is not null"),
  );
  const index = taskId !== undefined ? "indexed by allocations_task" : live ? "indexed by allocations_held" : "";
  const statement = sql`select l.*, t.title, t.status, t.budget, t.steps, t.mutations, t.heldMs, t.attempts, t.noops, t.tokens, t.microUsd
    from allocations l ${raw(index)} cross join tasks t on t.id = l.taskId where ${where} order by l.id desc limit ${limit}`;
  const rows = rowsOf<Omit<ListedAllocation, "budget"> & { budget: string }>(allocations, statement);
  return mapQuery(rows, (found) => found.map((row) => ({ ...row, budget: JSON.parse(row.budget) })));
}

export function holdsNothing(agent: string): SQL {
  return sql`not exists (${tasksHeldBy(sql`${agent}`)})`;
}

export function tasksHeldByName(agent: string): SQL {
  return tasksHeldBy(sql`${agent}`);
}
