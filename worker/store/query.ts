import { Column, getTableColumns, getTableName, SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { drizzle } from "drizzle-orm/sqlite-proxy";

export type Row = Record<string, unknown>;

/** A named read: one statement, and how its rows become a value. */
export interface Query<Value> {
  /** Absent when it is known to yield no rows. */
  sql?: SQL;
  decode: (rows: Row[]) => Value;
}

export type Queries = Record<string, Query<unknown>>;
export type Results<Set extends Queries> = { [Name in keyof Set]: ReturnType<Set[Name]["decode"]> };

export const raw = sql.raw;

/** drizzle's query builder. It sends nothing itself: give what it builds to `select` or `run`, for a batch. */
export const build = drizzle(() => Promise.reject(new Error("Pass the query to select() or run().")));

/**
 * A built write, as a statement of a batch.
 *
 * @example run(build.update(agents).set({ notes }).where(eq(agents.name, name)));
 */
export function run(built: SQLWrapper): SQL {
  return sql`${built}`;
}

/**
 * A built read, with its inferred rows. Select columns, or expressions that have a name from `.as()`.
 *
 * @example select(build.select({ role: agents.role }).from(agents).where(eq(agents.name, name)));
 */
export function select<Rows>(built: SQLWrapper & { _: { result: Rows; selectedFields: object } }): Query<Rows> {
  const fields = Object.entries(built._.selectedFields).map(([key, field]: [string, unknown]) => {
    if (field instanceof Column) return { key, name: field.name, column: field };
    if (field instanceof SQL.Aliased) return { key, name: field.fieldAlias, column: undefined };
    throw new Error(`Name the selected expression ${key} with .as().`);
  });
  // D1 gives rows by column name, so one of two alike would be lost.
  if (new Set(fields.map(({ name }) => name)).size < fields.length)
    throw new Error("Two selected columns share a name.");
  const decode = (row: Row): Row =>
    Object.fromEntries(
      fields.map(({ key, name, column }) => [
        key,
        column && row[name] !== null ? column.mapFromDriverValue(row[name]) : row[name],
      ]),
    );
  return { sql: run(built), decode: (rows) => rows.map(decode) as Rows };
}

// Well under D1's 2 MB for one value, even when every character takes three bytes.
const CHUNK_CHARS = 500_000;

/** Binds a value as JSON text, since D1 takes only 100 parameters and no lists. */
export function asJson(value: unknown): SQL {
  return sql`${JSON.stringify(value)}`;
}

/** A subquery that yields each item of a list. */
export function each(items: readonly (string | number)[]): SQL {
  return sql`select value from json_each(${asJson(items)})`;
}

/** Binds a whole number. D1 binds doubles, which would reach JSON as `1.0`. */
export function int(value: number): SQL {
  return sql`cast(${value} as integer)`;
}

/** Joins the conditions that are present with `and`. */
export function allOf(...conditions: (SQL | false | undefined)[]): SQL {
  const present = conditions.filter((condition): condition is SQL => Boolean(condition));
  return present.length > 0
    ? sql.join(
        present.map((condition) => sql`(${condition})`),
        raw(" and "),
      )
    : raw("1");
}

const encodedColumns = new Map<SQLiteTable, [string, Column][]>();

/** The columns whose values are not stored as they are. */
function encodedIn(table: SQLiteTable): [string, Column][] {
  const columns =
    encodedColumns.get(table) ??
    Object.entries(getTableColumns(table)).filter(([, { dataType }]) => dataType !== "string" && dataType !== "number");
  encodedColumns.set(table, columns);
  return columns;
}

function decodeRow(table: SQLiteTable, row: Row): Row {
  for (const [name, column] of encodedIn(table)) {
    const value = row[name];
    if (value !== null && value !== undefined) row[name] = column.mapFromDriverValue(value);
  }
  return row;
}

/** Rows whose columns are the table's, decoded as the schema says. Other columns pass through. */
export function rowsOf<Value>(table: SQLiteTable, statement: SQL): Query<Value[]> {
  return { sql: statement, decode: (rows) => rows.map((row) => decodeRow(table, row) as Value) };
}

/** A row of a table as one JSON value, so that it can ride in another's statement, and the way back. */
export function packed<Value>(table: SQLiteTable): { expression: string; unpack: (text: string) => Value } {
  const names = Object.keys(getTableColumns(table));
  return {
    expression: `json_array(${names.join(", ")})`,
    unpack(text) {
      const values: unknown[] = JSON.parse(text);
      return decodeRow(table, Object.fromEntries(names.map((name, index) => [name, values[index]]))) as Value;
    },
  };
}

export function mapQuery<From, To>(query: Query<From>, map: (value: From) => To): Query<To> {
  return { sql: query.sql, decode: (rows) => map(query.decode(rows)) };
}

/** A query about these items, which is not sent when there are none: each statement has its price. */
export function about<Value>(items: readonly unknown[], query: Query<Value>): Query<Value> {
  return items.length > 0 ? query : { decode: query.decode };
}

export function first<Value>(query: Query<Value[]>): Query<Value | undefined> {
  return mapQuery(query, (values) => values[0]);
}

export function plainRows<Value>(statement: SQL): Query<Value[]> {
  return { sql: statement, decode: (rows) => rows as Value[] };
}

/** The value of one SQL expression. */
export function scalar<Value>(expression: SQL): Query<Value> {
  return { sql: sql`select ${expression} as value`, decode: (rows) => rows[0]?.value as Value };
}

/** The value of one SQL expression that builds JSON. */
export function jsonScalar<Value>(expression: SQL): Query<Value> {
  return mapQuery(scalar<string>(expression), (text) => JSON.parse(text));
}

export function encode(table: SQLiteTable, name: string, value: unknown): unknown {
  const column = getTableColumns(table)[name];
  return value === null || value === undefined ? null : column?.mapToDriverValue(value);
}

/** Inserts any number of rows, in order, with few statements. The first row names the columns. */
export function insertRows<Table extends SQLiteTable>(
  table: Table,
  rows: readonly Table["$inferInsert"][],
  verb = "insert",
): SQL[] {
  const names = Object.keys(rows[0] ?? {}).filter((name) => name in getTableColumns(table));
  const head = `${verb} into ${getTableName(table)} (${names.map((name) => `"${name}"`).join(", ")})`;
  const select = `select ${names.map((_, index) => `value ->> ${index}`).join(", ")}`;
  const chunks: string[][] = [];
  let room = 0;
  for (const row of rows) {
    const encoded = JSON.stringify(names.map((name) => encode(table, name, (row as Row)[name])));
    if (encoded.length > room) {
      chunks.push([]);
      room = CHUNK_CHARS;
    }
    chunks.at(-1)?.push(encoded);
    room -= encoded.length;
  }
  return chunks.map((chunk) => sql`${raw(`${head} ${select}`)} from json_each(${`[${chunk.join(",")}]`})`);
}

/** `column = value` for each given field. */
export function assignments<Table extends SQLiteTable>(table: Table, fields: Partial<Table["$inferInsert"]>): SQL[] {
  return Object.entries(fields).map(([name, value]) => sql`${raw(`"${name}"`)} = ${encode(table, name, value)}`);
}

export function commas(parts: SQL[]): SQL {
  return sql.join(parts, raw(", "));
}
