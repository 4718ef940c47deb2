import { sql } from "drizzle-orm";
import { each, mapQuery, plainRows, type Query } from "../query.ts";

/** The projects of the tasks that these ids lead to. A dependency that one of `tasks` already has is left out. */
export function projectsNamed(
  ids: Record<"tasks" | "dependencies" | "allocations" | "effects", number[]>,
): Query<(string | null)[]> {
  const rows = plainRows<{
    project: string | null;
  }>(sql`select distinct project from tasks where id in (${each(ids.dependencies)}
    except select dependsOn from dependencies where taskId in (${each(ids.tasks)})
    union ${each(ids.tasks)}
    union select taskId from allocations where id in (${each(ids.allocations)})
    union select taskId from effects where id in (${each(ids.effects)}))`);
  return mapQuery(rows, (found) => found.map(({ project }) => project));
}
