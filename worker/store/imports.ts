import { type SQL, sql } from "drizzle-orm";
import type { Imported } from "../protocol/operations/imports.ts";
import type { Source } from "../protocol/tasks.ts";
import type { ImportRow, OriginalRow } from "../rules/imports.ts";
import { asJson, insertRows, plainRows, type Query, rowsOf } from "./query.ts";
import { imports, originals } from "./schema/imports.ts";

function matching(sources: Source[]): SQL {
  return sql`select i.* from json_each(${asJson(sources.map(({ system, id }) => [system, id]))}) j
    cross join imports i on i.system = j.value ->> 0 and i.sourceId = j.value ->> 1`;
}

export function importsOf(sources: Source[]): Query<ImportRow[]> {
  return rowsOf(imports, matching(sources));
}

export function noneImported(sources: Source[]): SQL {
  return sql`not exists (${matching(sources)})`;
}

export function importWrites(rows: ImportRow[], parts: OriginalRow[]): SQL[] {
  return [...insertRows(imports, rows), ...insertRows(originals, parts, "insert or ignore")];
}

export function importPage(system: string, after: number, limit: number): Query<Imported[]> {
  return plainRows(sql`select i.sourceId, i.taskId, t.title, t.status from imports i indexed by imports_system
    cross join tasks t on t.id = i.taskId where i.system = ${system} and i.taskId > ${after} order by i.taskId limit ${limit}`);
}

export function originalParts(taskId: number, after: number, limit: number): Query<OriginalRow[]> {
  return plainRows(
    sql`select * from originals where taskId = ${taskId} and part > ${after} order by part limit ${limit}`,
  );
}
