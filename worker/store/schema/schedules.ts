import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { TaskTemplate } from "../../protocol/schedules.ts";
import { jsonOf, whole } from "./columns.ts";
import { tasks } from "./tasks.ts";

export const schedules = sqliteTable(
  "schedules",
  {
    name: text().primaryKey(),
    rev: whole(),
    /** Null while it is paused. */
    nextAt: integer(),
    lastTaskId: integer().references(() => tasks.id),
    lastFiledAt: integer(),
    skippedSince: integer(),
    cron: text().notNull(),
    timeZone: text().notNull(),
    fault: text(),
    task: jsonOf<TaskTemplate>().notNull(),
  },
  (t) => [
    index("schedules_next").on(t.nextAt).where(sql`nextAt is not null`),
    index("schedules_skipping").on(t.skippedSince).where(sql`skippedSince is not null`),
  ],
);
