import { type SQL, sql } from "drizzle-orm";
import type { AllocationRow, LoadedTask } from "../../rules/model.ts";
import { AWAITED_EFFECTS } from "../effects.ts";
import { each, mapQuery, packed, plainRows, type Query, raw, rowsOf } from "../query.ts";
import { tasks } from "../schema/tasks.ts";
import { allocations } from "../schema/work.ts";
import { openChildren, STANDS_ALONE, withLineage } from "./graph.ts";

export type FamilyQueries = { tasks: Query<LoadedTask[]>; allocations: Query<AllocationRow[]> };

const SURROUNDINGS = `exists (${openChildren("t")}) as hasOpenChildren, (select count(*) from (${AWAITED_EFFECTS})) as awaitedEffects,
  ${STANDS_ALONE} as standsAlone, (select settings from projects where name = t.project) as projectSettings,
  (select count(*) from effects e indexed by effects_unsettled where e.taskId = t.id and e.onceKey is not null and e.happened is null) as unsettledEffects`;

const ALLOCATION = packed<AllocationRow>(allocations);
const LIVE = `(select ${ALLOCATION.expression} from allocations indexed by allocations_one_holder where taskId = t.id and endedAt is null)`;

/**
 * The tasks whose ids `seeds` yields, their lineage, the live allocations of all those, and allocation `also`, which
 * must be of one of them. It is one statement.
 */
export function family(seeds: SQL, also?: SQL): FamilyQueries {
  const ended = also
    ? sql`(select ${raw(ALLOCATION.expression)} from allocations where id = ${also} and +taskId = t.id and endedAt is not null)`
    : raw("null");
  const statement = sql`select t.*, ${raw(SURROUNDINGS)}, ${raw(LIVE)} as liveAllocation, ${ended} as endedAllocation
    from (${withLineage(seeds)}) f cross join tasks t on t.id = f.id`;
  return {
    tasks: mapQuery(rowsOf<LoadedTask>(tasks, statement), (rows) =>
      rows.map((task) =>
        Object.assign(task, {
          projectSettings: task.projectSettings ? JSON.parse(String(task.projectSettings)) : undefined,
          hasOpenChildren: Boolean(task.hasOpenChildren),
          standsAlone: Boolean(task.standsAlone),
        }),
      ),
    ),
    allocations: mapQuery(plainRows<Record<"liveAllocation" | "endedAllocation", string | null>>(statement), (rows) =>
      rows
        .flatMap(({ liveAllocation, endedAllocation }) => [liveAllocation, endedAllocation])
        .flatMap((text) => (text === null ? [] : ALLOCATION.unpack(text)))
        .sort((a, b) => a.id - b.id),
    ),
  };
}

export function familyOf(...ids: number[]): FamilyQueries {
  return family(each(ids));
}

export function taskOfAllocation(id: number): SQL {
  return sql`select taskId from allocations where id = ${id}`;
}

export function allocationFamily(id: number): FamilyQueries {
  return family(taskOfAllocation(id), sql`${id}`);
}

/** The ids of the tasks that an agent holds. `agent` is an expression for its name. */
export function tasksHeldBy(agent: SQL): SQL {
  return sql`select taskId from allocations indexed by allocations_held where agent = ${agent} and endedAt is null`;
}

export function orHeldBy(ids: number[], agent: SQL): SQL {
  return sql`${each(ids)} union ${tasksHeldBy(agent)}`;
}
