import { type SQL, sql } from "drizzle-orm";
import { ADMIN } from "../../protocol/agents.ts";
import { firstIdAfterRestore } from "../../rules/backup.ts";
import { each, int, type Query, raw, rowsOf } from "../query.ts";
import { tasks } from "../schema/tasks.ts";
import type { Worded } from "../tasks/search.ts";
import { DERIVED, EXPORTED_TABLES, type ExportedColumn, type ExportedTable } from "./exported-tables.ts";
import { FILL_COMMENTS, FILL_REFUSALS } from "./fill-history.ts";
import { FILL_SPEND } from "./fill-spend.ts";
import { markRestored } from "./state.ts";

/** The rows that the migrations put in a new board. A restore writes over them. */
const SEEDED: Record<string, string> = { board: "id = 1", agents: `name = '${ADMIN}'` };

/** Every change appends an event, so a board with none has nothing to lose. */
export const IS_EMPTY = raw("not exists (select 1 from events)");

const THE_RESTORE = raw("where kind = 'restoring'");

/** Closes the board for a restore, and drops what an unfinished one has loaded. */
export function beginRestore(checksum: string, now: number): SQL[] {
  return [
    sql`insert or replace into upkeep (kind, id, since) values ('restoring', ${checksum}, ${now})`,
    ...["pending_links", ...DERIVED].map((name) => raw(`delete from ${name}`)),
    ...EXPORTED_TABLES.toReversed().map(({ name }) => raw(`delete from ${name} where not (${SEEDED[name] ?? 0})`)),
  ];
}

/** True while the restore is where it was when it was loaded. */
export function restoreUnchanged({ id, loaded, indexed }: { id: string; loaded: number; indexed: number }): SQL {
  return sql`exists (select 1 from upkeep ${THE_RESTORE} and id = ${id} and loaded = ${loaded} and "indexed" = ${indexed})`;
}

function storedValue({ name, kind, link }: ExportedColumn): string {
  if (kind === "json") return `nullif(value -> '${name}', 'null')`;
  // Until its target arrives, a link to a later row points at its own, which satisfies every constraint.
  return link ? `min(value ->> '${name}', value ->> 'id')` : `value ->> '${name}'`;
}

/** Inserts rows that have the table's `columns`. One that an older file lacks takes its default. */
export function loadRows({ name, columns }: ExportedTable, rows: string[]): SQL[] {
  const source = sql`from json_each(${`[${rows.join(",")}]`})`;
  const names = columns.map((column) => `"${column.name}"`);
  const overwrite = `where 1 on conflict do update set ${names.map((column) => `${column} = excluded.${column}`).join(", ")}`;
  const links = columns.filter(({ link }) => link);
  return [
    sql`${raw(`insert into ${name} (${names.join(", ")}) select ${columns.map(storedValue).join(", ")}`)} ${source} ${raw(SEEDED[name] ? overwrite : "")}`,
    ...links.map(
      (link) => sql`insert into pending_links select ${`${name}.${link.name}`}, value ->> 'id', value ->> ${link.name}
        ${source} where value ->> ${link.name} > value ->> 'id'`,
    ),
    sql`update upkeep set loaded = loaded + ${rows.length} ${THE_RESTORE}`,
  ];
}

export function tasksToIndex(limit: number): Query<Worded[]> {
  return rowsOf(
    tasks,
    sql`select id, title, outcome, labels from tasks where id > (select "indexed" from upkeep ${THE_RESTORE}) order by id limit ${limit}`,
  );
}

export function markIndexed(taskId: number): SQL {
  return sql`update upkeep set "indexed" = ${taskId} ${THE_RESTORE}`;
}

/** Moves every counter past the ids that the board's lost history may have handed out. */
export function skipLostIds(now: number): SQL[] {
  const counted = each(EXPORTED_TABLES.filter((table) => table.counted).map(({ name }) => name));
  return [
    sql`insert into sqlite_sequence (name, seq) select value, 0 from (${counted}) where value not in (select name from sqlite_sequence)`,
    sql`update sqlite_sequence set seq = max(seq, ${int(firstIdAfterRestore(now))}) where name in (${counted})`,
  ];
}

export function completeRestore(checksum: string, now: number, taskIdsAfter: number): SQL[] {
  const setLinks = EXPORTED_TABLES.flatMap(({ name, columns }) =>
    columns
      .filter(({ link }) => link)
      .map((link) =>
        raw(`update ${name} set "${link.name}" = p.target from pending_links p
          where p.field = '${name}.${link.name}' and ${name}.id = p.source`),
      ),
  );
  return [
    ...setLinks,
    raw("delete from pending_links"),
    FILL_COMMENTS,
    FILL_REFUSALS,
    FILL_SPEND,
    ...skipLostIds(now),
    sql`delete from upkeep ${THE_RESTORE}`,
    markRestored(checksum, now, taskIdsAfter),
  ];
}

/** Whether an error says that the rows are at fault, and not the board. */
export function blamesRows(error: unknown): boolean {
  return /constraint failed|malformed JSON|datatype mismatch/i.test(String(error));
}
