import { sql } from "drizzle-orm";
import { type AnySQLiteColumn, check, index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { TaskRow } from "../../rules/model.ts";
import { asleep, awake, due, ready } from "../tasks/queue.ts";
import { flag, jsonOf, whole } from "./columns.ts";

const taskRef = () => integer().references((): AnySQLiteColumn => tasks.id);
const field = <Name extends keyof TaskRow>() => jsonOf<NonNullable<TaskRow[Name]>>();

// Every index costs a written row, so nearly all are partial. Long columns come last, as SQLite
// reads a row from its start.
export const tasks = sqliteTable(
  "tasks",
  {
    id: integer().primaryKey(),
    rev: whole(),
    status: text().$type<TaskRow["status"]>().notNull(),
    /** Of a queued task: 0 when approval, dependencies and children let it go; 2 when they never will. */
    blocked: whole().default(0),
    priority: whole(),
    assignee: text(),
    parent: taskRef(),
    origin: taskRef(),
    duplicateOf: taskRef(),
    /** No foreign key, so that the history of closed work can be removed. */
    reworkOf: integer(),
    reverts: field<"reverts">(),
    notBefore: integer(),
    createdAt: whole(),
    finishedAt: integer(),
    judgeAt: integer(),
    probeAt: integer(),
    awaitsVerifier: flag(),
    started: flag().default(false),
    /** The last task id there was when it was done. Twins up to it were proposed too early to be a recurrence. */
    twinHorizon: integer(),
    twinKey: text().notNull(),
    titleKey: text().notNull(),
    dedupKey: text(),
    needsOperator: flag(),
    admitted: flag(),
    operatorOwned: flag(),
    unvettedCommand: flag(),
    proposedBy: text().notNull(),
    approvedBy: text(),
    version: whole(),
    steps: whole(),
    mutations: whole(),
    heldMs: whole(),
    attempts: whole(),
    noops: whole(),
    tokens: whole(),
    microUsd: whole(),
    outages: whole(),
    retries: whole(),
    answers: whole(),
    budget: field<"budget">().notNull(),
    labels: field<"labels">().notNull(),
    dependsOn: field<"dependsOn">().notNull(),
    distinctFrom: field<"distinctFrom">().notNull(),
    scopePrefixes: jsonOf<string[]>().notNull(),
    checkKeys: jsonOf<string[]>().notNull(),
    checkedFacts: jsonOf<string[]>().notNull(),
    watchedFacts: jsonOf<string[]>().notNull(),
    source: field<"source">(),
    title: text().notNull(),
    scope: field<"scope">().notNull(),
    watch: field<"watch">().notNull(),
    constraints: field<"constraints">().notNull(),
    result: field<"result">(),
    checks: field<"checks">().notNull(),
    verification: field<"verification">(),
    escalation: field<"escalation">(),
    guidance: text(),
    handoff: text(),
    failures: field<"failures">().notNull(),
    recentSteps: field<"recentSteps">().notNull(),
    state: field<"state">().notNull(),
    outcome: text().notNull(),
    project: text(),
    dueAt: integer(),
    calls: field<"calls">(),
    lesson: flag().default(false),
    /** The last `notBefore` that a claim has seen pass. */
    wokenAt: whole().default(0),
    requires: field<"requires">().notNull().default([]),
    protect: field<"protect">().notNull().default([]),
    mayChange: field<"mayChange">().notNull().default([]),
    once: field<"once">().notNull().default({}),
    input: field<"input">(),
    output: field<"output">(),
    prunedAt: integer(),
  },
  (t) => [
    index("tasks_status").on(t.status),
    index("tasks_ready").on(t.priority, sql.raw(due())).where(sql.raw(ready())),
    index("tasks_claimable")
      .on(t.project, t.assignee, t.requires, t.priority, sql.raw(due()))
      .where(sql.raw(`${ready()} and ${awake()}`)),
    index("tasks_claimable_labels")
      .on(t.project, t.assignee, sql`requires || labels`, t.priority, sql.raw(due()))
      .where(sql.raw(`${ready()} and ${awake()} and labels != '[]'`)),
    index("tasks_ready_scoped")
      .on(t.project, t.priority, sql.raw(due()))
      .where(sql.raw(`${ready()} and ${awake()} and scopePrefixes != '[]'`)),
    index("tasks_asleep").on(t.notBefore).where(sql.raw(asleep())),
    index("tasks_stranded").on(t.id).where(sql`status = 'queued' and blocked = 2`),
    index("tasks_assigned").on(t.assignee).where(sql`status = 'queued' and assignee is not null`),
    index("tasks_scheduled").on(t.notBefore).where(sql`notBefore is not null and finishedAt is null`),
    index("tasks_assignee").on(t.assignee).where(sql`assignee is not null`),
    index("tasks_late").on(t.dueAt).where(sql`dueAt is not null and finishedAt is null`),
    // The number is FREE_OUTAGES.
    index("tasks_outages").on(t.id).where(sql`outages >= 20 and finishedAt is null`),
    index("tasks_proposed").on(t.proposedBy).where(sql`status = 'proposed'`),
    index("tasks_awaiting").on(t.project, t.priority, sql.raw(due())).where(sql`awaitsVerifier = 1`),
    index("tasks_parent").on(t.parent, t.status).where(sql`parent is not null`),
    index("tasks_origin").on(t.origin).where(sql`origin is not null`),
    index("tasks_outliving").on(t.id).where(sql`(origin is not null or distinctFrom != '[]') and finishedAt is null`),
    index("tasks_duplicate").on(t.duplicateOf).where(sql`duplicateOf is not null`),
    index("tasks_rework").on(t.reworkOf).where(sql`reworkOf is not null`),
    index("tasks_done").on(t.finishedAt).where(sql`status = 'done'`),
    index("tasks_judge").on(t.judgeAt).where(sql`judgeAt is not null`),
    index("tasks_probe").on(t.probeAt).where(sql`probeAt is not null`),
    index("tasks_fact_waits").on(t.id).where(sql`status = 'verifying' and checkedFacts != '[]'`),
    index("tasks_twin_idle").on(t.twinKey, t.started).where(sql`status in ('queued', 'escalated')`),
    index("tasks_twin_done").on(t.twinKey, t.twinHorizon).where(sql`twinHorizon is not null`),
    index("tasks_done_title").on(t.titleKey, t.twinHorizon).where(sql`twinHorizon is not null`),
    index("tasks_held_title").on(t.titleKey).where(sql`status in ('active', 'verifying')`),
    index("tasks_escalated_title").on(t.titleKey).where(sql`status = 'escalated'`),
    index("tasks_held_key").on(t.dedupKey).where(sql`status in ('active', 'verifying') and dedupKey is not null`),
    index("tasks_held_scope").on(t.id).where(sql`status in ('active', 'verifying') and scopePrefixes != '[]'`),
    check("tasks_finished", sql`(status in ('done', 'rejected', 'duplicate', 'cancelled')) = (finishedAt is not null)`),
    check("tasks_duplicate_of", sql`(status = 'duplicate') = (duplicateOf is not null)`),
    check("tasks_escalation", sql`(status = 'escalated') = (escalation is not null)`),
    check("tasks_result", sql`(status = 'done') = (result is not null)`),
    check("tasks_deadline", sql`(status = 'verifying') = (judgeAt is not null)`),
  ],
);

// The compiler names a field of a task that has no column.
tasks satisfies Record<keyof TaskRow, unknown>;

/** `tasks.dependsOn` again, so that it can be searched from either end. */
export const dependencies = sqliteTable(
  "dependencies",
  { taskId: taskRef().notNull(), dependsOn: taskRef().notNull() },
  (t) => [primaryKey({ columns: [t.taskId, t.dependsOn] }), index("dependencies_reverse").on(t.dependsOn, t.taskId)],
);

/** Strong look-alikes found by score, stored in both directions. */
export const lookalikes = sqliteTable(
  "lookalikes",
  { taskId: taskRef().notNull(), otherId: taskRef().notNull() },
  (t) => [primaryKey({ columns: [t.taskId, t.otherId] }), index("lookalikes_other").on(t.otherId)],
);

/** A mark for each value that a task's state or watched facts ever held. */
export const seenValues = sqliteTable("seen_values", { taskId: taskRef().notNull(), mark: text().notNull() }, (t) => [
  primaryKey({ columns: [t.taskId, t.mark] }),
]);
