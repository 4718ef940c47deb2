import { is } from "drizzle-orm";
import { getTableConfig, SQLiteTable } from "drizzle-orm/sqlite-core";
import * as attachments from "../schema/attachments.ts";
import * as board from "../schema/board.ts";
import * as comments from "../schema/comments.ts";
import * as imports from "../schema/imports.ts";
import * as mail from "../schema/mail.ts";
import * as projects from "../schema/projects.ts";
import * as schedules from "../schema/schedules.ts";
import * as tasks from "../schema/tasks.ts";
import * as work from "../schema/work.ts";

/** Tables that an export leaves out on purpose. A test fails on one that is neither here nor exported. */
export const LEFT_OUT: { name: RegExp; because: string }[] = [
  { name: /^search_/, because: "a restore rebuilds them from the tasks" },
  { name: /^receipts$/, because: "they serve retries to the same board, for a day" },
  { name: /^mail_(days|review)$/, because: "the sweep counts them again from the mail" },
  { name: /^webhook_/, because: "a restored board posts again whatever still needs attention" },
  { name: /^metric_totals$/, because: "a scrape counts them again from the log" },
  { name: /^console_sessions$/, because: "nobody is signed in to a restored board" },
  { name: /^halts$/, because: "they describe runners that are at work on another board" },
  { name: /^storage_warning$/, because: "the sweep measures the database again" },
  { name: /^(guards|storage_probe)$/, because: "they are always empty" },
  { name: /^(upkeep|pending_links)$/, because: "they describe exports and restores of one database" },
  { name: /^(d1_migrations$|sqlite_|_cf_)/, because: "they are the platform's" },
];

/** Of those, the ones that are worked out from other tables. A restore empties them, as they describe another board. */
export const DERIVED = [
  "search_index",
  "search_sample",
  "mail_days",
  "mail_review",
  "webhook_posts",
  "webhook_look",
  "metric_totals",
];

/** No row of these is ever changed, and only a prune deletes one, so an export reads them after its freeze. */
const APPEND_ONLY = ["comments", "events", "seen_values", "originals"];

export interface ExportedColumn {
  name: string;
  kind: "json" | "real" | "integer" | "plain";
  /** It refers to another row of its own table, which may come later in the file. */
  link: boolean;
}

export interface ExportedTable {
  name: string;
  columns: ExportedColumn[];
  appendOnly: boolean;
  /** Its ids are never reused, so clients may keep them as fences and cursors. */
  counted: boolean;
  /** The other tables that it refers to. */
  parents: string[];
}

const KINDS: Record<string, ExportedColumn["kind"]> = {
  SQLiteTextJson: "json",
  SQLiteReal: "real",
  SQLiteInteger: "integer",
  SQLiteBoolean: "integer",
};

function describe(table: SQLiteTable): ExportedTable {
  const { name, columns, foreignKeys } = getTableConfig(table);
  const references = foreignKeys.map((key) => key.reference());
  const links = references.filter(({ foreignTable }) => foreignTable === table).flatMap((link) => link.columns);
  return {
    name,
    columns: columns.map((column) => ({
      name: column.name,
      kind: KINDS[column.columnType] ?? "plain",
      link: links.some((link) => link.name === column.name),
    })),
    appendOnly: APPEND_ONLY.includes(name),
    counted: columns.some((column) => "autoIncrement" in column && column.autoIncrement),
    parents: references.map(({ foreignTable }) => getTableConfig(foreignTable).name).filter((other) => other !== name),
  };
}

function parentsFirst(tables: ExportedTable[]): ExportedTable[] {
  const ordered = new Set<ExportedTable>();
  const place = (table: ExportedTable): void => {
    for (const parent of tables.filter(({ name }) => table.parents.includes(name))) place(parent);
    ordered.add(table);
  };
  tables.forEach(place);
  return [...ordered];
}

/** In the order of the file, which is one that foreign keys allow. Append-only tables come last. */
export const EXPORTED_TABLES: ExportedTable[] = parentsFirst(
  [attachments, board, projects, comments, tasks, work, mail, schedules, imports]
    .flatMap((module) => Object.values<unknown>(module))
    .filter((value) => is(value, SQLiteTable))
    .map(describe)
    .filter((table) => !LEFT_OUT.some(({ name }) => name.test(table.name)))
    .sort((a, b) => Number(a.appendOnly) - Number(b.appendOnly) || (a.name < b.name ? -1 : 1)),
);

export function exportedTable(name: string): ExportedTable | undefined {
  return EXPORTED_TABLES.find((table) => table.name === name);
}
