import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Listing } from "../../protocol/operations/imports.ts";
import { flag, jsonOf, whole } from "./columns.ts";
import { tasks } from "./tasks.ts";

/** `tasks.source` again, so that it is unique and can be searched. */
export const imports = sqliteTable(
  "imports",
  {
    taskId: integer()
      .primaryKey()
      .references(() => tasks.id),
    system: text().notNull(),
    sourceId: text().notNull(),
    /** It was imported as proposed only because its children had not all arrived. */
    held: flag(),
    /** Empty for none, since a unique index takes every null for a different value. */
    project: text().notNull().default(""),
    /** Null means as its `task.proposed` event has it. */
    listing: jsonOf<Listing>(),
    /** Rises when its text changes, which an export must notice. */
    rev: whole().default(0),
  },
  (t) => [
    uniqueIndex("imports_source").on(t.system, t.sourceId, t.project),
    index("imports_system").on(t.system, t.project),
  ],
);

/** Imported records as their trackers wrote them. */
export const originals = sqliteTable(
  "originals",
  { taskId: whole().references(() => tasks.id), part: whole(), text: text().notNull() },
  (t) => [primaryKey({ columns: [t.taskId, t.part] })],
);
