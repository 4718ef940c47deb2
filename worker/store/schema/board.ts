import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Agent } from "../../protocol/agents.ts";
import type { EventType } from "../../protocol/events.ts";
import type { Policy } from "../../protocol/policy.ts";
import { flag, jsonOf, whole } from "./columns.ts";

/** One row. Every commit checks `rev`, so none is decided under an old policy. */
export const board = sqliteTable(
  "board",
  {
    id: integer().primaryKey(),
    rev: whole(),
    policy: jsonOf<Partial<Policy>>().notNull(),
    lastTaskId: whole(),
    /** How many task ids were passed over after restores, so that an id still tells how many tasks came before. */
    skippedTaskIds: whole().default(0),
    /** The log is whole after this `seq`. */
    prunedThrough: whole().default(0),
    prunedBefore: integer(),
    /** Rises with each batch that prunes, which an export under way must not miss. */
    prunings: whole().default(0),
  },
  () => [check("board_single", sql`id = 1`)],
);

export const agents = sqliteTable(
  "agents",
  {
    name: text().primaryKey(),
    rev: whole(),
    role: text().$type<Agent["role"]>().notNull(),
    status: text().$type<Agent["status"]>().notNull(),
    tokenHash: text(),
    autoApprove: flag(),
    factPrefixes: jsonOf<string[]>().notNull(),
    createdAt: whole(),
    windowStartedAt: whole(),
    windowMutations: whole(),
    /** The last message id there was when it last made progress. The brakes on chains read it. */
    progressAfter: whole().default(0),
    notes: text().notNull(),
    effectTargets: jsonOf<string[]>().notNull().default([]),
    projects: jsonOf<string[]>().notNull().default([]),
    skills: jsonOf<string[]>().notNull().default([]),
  },
  (t) => [uniqueIndex("agents_token").on(t.tokenHash), index("agents_role").on(t.role)],
);

export const events = sqliteTable(
  "events",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    at: whole(),
    type: text().$type<EventType>().notNull(),
    actor: text().notNull(),
    taskId: integer(),
    data: jsonOf<object>().notNull(),
  },
  (t) => [index("events_task").on(t.taskId).where(sql`taskId is not null`)],
);

export const cursors = sqliteTable(
  "cursors",
  {
    agent: text()
      .notNull()
      .references(() => agents.name),
    name: text().notNull(),
    seq: whole(),
  },
  (t) => [primaryKey({ columns: [t.agent, t.name] })],
);

/** The first result of each keyed write. `id` orders them by age, which spares an index on `at`. */
export const idempotencyRecords = sqliteTable(
  "receipts",
  {
    id: integer().primaryKey(),
    agent: text().notNull(),
    key: text().notNull(),
    request: text().notNull(),
    at: whole(),
    result: jsonOf<object>().notNull(),
  },
  (t) => [uniqueIndex("receipts_key").on(t.agent, t.key)],
);

/** Always empty. A batch aborts itself by trying to add a row. */
export const guards = sqliteTable("guards", { failed: integer() }, () => [check("guard_failed", sql`0`)]);
