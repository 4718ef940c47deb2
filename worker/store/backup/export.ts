import { sql } from "drizzle-orm";
import type { Output } from "../../protocol/table.ts";
import { first, int, mapQuery, plainRows, type Query, type Row, raw } from "../query.ts";
import { EXPORTED_TABLES, type ExportedColumn, type ExportedTable } from "./exported-tables.ts";
import { isCopiedEarly, rowStamp } from "./stamps.ts";

/** A page ends with the row that passes this many characters. */
const PAGE_CHARS = 1_000_000;

function asJsonText({ name, kind }: ExportedColumn): string {
  if (kind === "json") return `coalesce(json(t."${name}"), 'null')`;
  // json_quote rounds a real number; quote keeps every digit.
  return kind === "real" ? `lower(quote(t."${name}"))` : `json_quote(t."${name}")`;
}

/** Joins in a balanced tree, since D1 allows 32 arguments to a function and a depth of 100. */
function concatenate(parts: string[]): string {
  const half = parts.length >> 1;
  return half === 0
    ? (parts[0] as string)
    : `(${concatenate(parts.slice(0, half))} || ${concatenate(parts.slice(half))})`;
}

/** SQLite writes each row's JSON, so that the Worker spends no CPU on it and no number is respelt. */
function rowText({ columns }: ExportedTable): string {
  const fields = columns.flatMap((column, index) => [
    `'${index === 0 ? "{" : ","}"${column.name}":'`,
    asJsonText(column),
  ]);
  return concatenate([...fields, "'}'"]);
}

/** The position of each exported table's last row, by name. */
export function lastPositions(): Query<Record<string, number>> {
  const columns = EXPORTED_TABLES.map(({ name }) => `(select coalesce(max(rowid), 0) from ${name}) as ${name}`);
  return mapQuery(first(plainRows<Record<string, number>>(raw(`select ${columns.join(", ")}`))), (row) => row ?? {});
}

type Page = Output<"readExport">;

/** Walks a table row by row, so that a page is bounded by its size and reads no row that it leaves out. */
export function exportPage(table: ExportedTable, after: number, last: number): Query<Page> {
  const name = raw(table.name);
  const statement = sql`with recursive page(position, line, stamp, chars) as (select ${int(after)}, '', 0, 0
    union all select t.rowid, ${raw(rowText(table))}, ${raw(isCopiedEarly(table) ? rowStamp(table) : "0")}, p.chars + length(p.line)
      from page p cross join ${name} t on t.rowid = (select min(rowid) from ${name} where rowid > p.position)
      where p.chars + length(p.line) < ${PAGE_CHARS} and t.rowid <= ${last})
    select position, line, stamp from page where line != ''`;
  return mapQuery(plainRows<{ position: number; line: string; stamp: number }>(statement), (found) => ({
    rows: found.map(({ line }) => line),
    next: found.at(-1)?.position ?? last,
    stamp: found.reduce((sum, { stamp }) => sum + stamp, 0),
  }));
}

/** A page of one row, whose JSON the Worker writes: as one value it may be longer than SQLite allows. */
export function exportRow(table: ExportedTable, after: number, last: number): Query<Page> {
  const statement = sql`select t.rowid as _position, ${raw(isCopiedEarly(table) ? rowStamp(table) : "0")} as _stamp, t.*
    from ${raw(table.name)} t where t.rowid > ${after} and t.rowid <= ${last} order by t.rowid limit 1`;
  return mapQuery(first(plainRows<Row>(statement)), (row) => {
    if (!row) return { rows: [], next: last, stamp: 0 };
    const field = ({ name, kind }: ExportedColumn): string =>
      `"${name}":${kind === "json" ? row[name] : JSON.stringify(row[name])}`;
    return {
      rows: [`{${table.columns.map(field).join(",")}}`],
      next: Number(row._position),
      stamp: Number(row._stamp),
    };
  });
}
