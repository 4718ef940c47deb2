import { sql } from "drizzle-orm";
import { each, mapQuery, plainRows, type Query } from "../query.ts";

/** The projects of these tasks, and of the tasks of these allocations and effects. */
export function projectsNamed(ids: Record<"tasks" | "allocations" | "effects", number[]>): Query<(string | null)[]> {
  const rows = plainRows<{
    project: string | null;
  }>(sql`select distinct project from tasks where id in (${each(ids.tasks)}
    union select taskId from allocations where id in (${each(ids.allocations)})
    union select taskId from effects where id in (${each(ids.effects)}))`);
  return mapQuery(rows, (found) => found.map(({ project }) => project));
}
