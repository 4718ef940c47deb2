import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ProjectSettings } from "../../protocol/projects.ts";
import { jsonOf, whole } from "./columns.ts";

export const projects = sqliteTable(
  "projects",
  { name: text().primaryKey(), settings: jsonOf<ProjectSettings>().notNull() },
  (t) => [index("projects_paused").on(t.name).where(sql`settings ->> 'paused'`)],
);

/** All spend, by the quarter of an hour, at which every time zone's day begins. It outlives a pruned log. */
export const spend = sqliteTable(
  "spend",
  {
    at: whole(),
    /** 0 for none, as the project is empty for none: a key cannot hold null. */
    taskId: whole(),
    agent: text().notNull(),
    project: text().notNull(),
    tokens: whole(),
    microUsd: whole(),
  },
  (t) => [primaryKey({ columns: [t.at, t.taskId, t.agent, t.project] })],
);

/** One counter for each daily budget, so that a claim need not add up the day. */
export const dailySpend = sqliteTable(
  "daily_spend",
  {
    /** Empty for the whole board. */
    project: text().primaryKey(),
    capTokens: integer(),
    capMicroUsd: integer(),
    /** The end of the day that is counted. */
    until: whole(),
    tokens: whole(),
    microUsd: whole(),
    reachedAt: integer(),
  },
  (t) => [index("daily_spend_reached").on(t.until).where(sql`reachedAt is not null`)],
);
