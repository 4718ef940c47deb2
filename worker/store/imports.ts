import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import type { Imported, ImportUpdate } from "../protocol/operations/imports.ts";
import type { Source } from "../protocol/tasks.ts";
import type { ImportRow, KnownImport, OriginalRow } from "../rules/imports.ts";
import { asJson, build, each, insertRows, type Query, rowsOf, run, select } from "./query.ts";
import { imports, originals } from "./schema/imports.ts";
import { tasks } from "./schema/tasks.ts";

type Place = Pick<ImportRow, "project" | "system" | "sourceId">;

function matching(places: Place[]): SQL {
  return sql`select i.taskId, i.system, i.sourceId, i.project, i.held
    from json_each(${asJson(places.map(({ system, sourceId, project }) => [system, sourceId, project]))}) j
    cross join imports i indexed by imports_source
    on i.system = j.value ->> 0 and i.sourceId = j.value ->> 1 and i.project = j.value ->> 2`;
}

export function placesOf(sources: Source[], project = ""): Place[] {
  return sources.map(({ system, id }) => ({ system, sourceId: id, project }));
}

export function importsAt(places: Place[]): Query<KnownImport[]> {
  return rowsOf(imports, matching(places));
}

export function noneImported(places: Place[]): SQL {
  return sql`not exists (${matching(places)})`;
}

export function importsOfTasks(taskIds: number[]): Query<KnownImport[]> {
  const { taskId, system, sourceId, project, held } = imports;
  const wanted = inArray(taskId, sql`(${each(taskIds)})`);
  return select(build.select({ taskId, system, sourceId, project, held }).from(imports).where(wanted));
}

export function importUpdates(updates: ImportUpdate[]): SQL {
  return sql`update imports set rev = rev + 1, sourceId = coalesce(j.value ->> 'sourceId', sourceId),
      listing = coalesce(j.value ->> 'listing', listing)
    from json_each(${asJson(updates)}) j where imports.taskId = j.value ->> 'taskId'`;
}

/** Once all its children have come, a task that is `proposed` is so for some other reason. */
export function releaseHolds(taskIds: number[]): SQL[] {
  return taskIds.length > 0
    ? [
        run(
          build
            .update(imports)
            .set({ held: false })
            .where(inArray(imports.taskId, sql`(${each(taskIds)})`)),
        ),
      ]
    : [];
}

export function importWrites(rows: ImportRow[], parts: OriginalRow[]): SQL[] {
  return [...insertRows(imports, rows), ...insertRows(originals, parts, "insert or ignore")];
}

export function importPage(system: string, project: string, after: number, limit: number): Query<Imported[]> {
  const { sourceId, taskId, held, listing } = imports;
  return select(
    build
      .select({ sourceId, taskId, title: tasks.title, status: tasks.status, held, listing })
      .from(imports)
      .crossJoin(tasks)
      .where(and(eq(tasks.id, taskId), eq(imports.system, system), eq(imports.project, project), gt(taskId, after)))
      .orderBy(taskId)
      .limit(limit),
  );
}

export function originalParts(taskId: number, after: number, limit: number): Query<OriginalRow[]> {
  const later = and(eq(originals.taskId, taskId), gt(originals.part, after));
  return select(build.select().from(originals).where(later).orderBy(originals.part).limit(limit));
}
