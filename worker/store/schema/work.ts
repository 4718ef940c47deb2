import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { AllocationKind, EndReason, Why } from "../../protocol/allocations.ts";
import type { Json } from "../../protocol/common.ts";
import { agents } from "./board.ts";
import { flag, jsonOf, whole } from "./columns.ts";
import { tasks } from "./tasks.ts";

export const allocations = sqliteTable(
  "allocations",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    rev: whole(),
    taskId: whole().references(() => tasks.id),
    agent: text()
      .notNull()
      .references(() => agents.name),
    kind: text().$type<AllocationKind>().notNull(),
    contractVersion: whole(),
    leaseMs: whole(),
    startedAt: whole(),
    expiresAt: whole(),
    endedAt: integer(),
    endReason: text().$type<EndReason>(),
    rereadReason: text(),
    progressed: flag(),
    supervised: flag().default(false),
    /** Lets the later statements of a claim's batch tell that this row is theirs. */
    nonce: text().notNull(),
    why: jsonOf<Why>().notNull(),
    unseen: flag().default(false),
    refusals: whole().default(0),
    parkedUntil: integer(),
  },
  (t) => [
    uniqueIndex("allocations_one_holder").on(t.taskId).where(sql`endedAt is null`),
    index("allocations_expiry").on(t.expiresAt).where(sql`endedAt is null`),
    index("allocations_held").on(t.agent).where(sql`endedAt is null`),
    index("allocations_parked").on(t.parkedUntil).where(sql`parkedUntil is not null`),
    index("allocations_task").on(t.taskId),
    index("allocations_agent").on(t.agent),
    check("allocations_ended", sql`(endedAt is null) = (endReason is null)`),
  ],
);

export const effects = sqliteTable(
  "effects",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    taskId: whole().references(() => tasks.id),
    allocationId: whole().references(() => allocations.id),
    agent: text().notNull(),
    target: text().notNull(),
    onceKey: text(),
    happened: integer({ mode: "boolean" }),
    createdAt: whole(),
    settledAt: integer(),
    settledBy: text(),
    result: jsonOf<Json>(),
  },
  (t) => [
    uniqueIndex("effects_once").on(t.onceKey).where(sql`onceKey is not null and happened is not 0`),
    index("effects_unsettled").on(t.taskId).where(sql`onceKey is not null and happened is null`),
    index("effects_task").on(t.taskId),
    // Without it, pruning an allocation would scan the table for what refers to it.
    index("effects_allocation").on(t.allocationId),
  ],
);

/** Effects that still hold their once-only key, though their task was pruned or was lost in a restore. */
export const keptEffects = sqliteTable("kept_effects", {
  id: integer().primaryKey(),
  taskId: whole(),
  allocationId: whole(),
  agent: text().notNull(),
  target: text().notNull(),
  onceKey: text().notNull().unique(),
  happened: integer({ mode: "boolean" }),
  createdAt: whole(),
  settledAt: integer(),
  settledBy: text(),
  result: jsonOf<Json>(),
});

/** Which effect held a once-only key when a task asked for it. The task cannot finish until that effect is settled. */
export const refusedEffects = sqliteTable(
  "refused_effects",
  { taskId: whole().references(() => tasks.id), effectId: whole().references(() => effects.id) },
  (t) => [primaryKey({ columns: [t.taskId, t.effectId] }), index("refused_effects_effect").on(t.effectId)],
);

export const facts = sqliteTable("facts", {
  key: text().primaryKey(),
  /** Stands for this key with this value. */
  mark: text().notNull(),
  version: real(),
  reportedBy: text().notNull(),
  updatedAt: whole(),
  value: jsonOf<Json>(),
});
