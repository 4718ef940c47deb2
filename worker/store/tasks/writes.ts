import { getTableColumns, type SQL, sql } from "drizzle-orm";
import { isOpen } from "../../protocol/tasks.ts";
import type { Tracked } from "../../rules/draft.ts";
import { checkedFactKeys, watchedFactKeys } from "../../rules/facts.ts";
import type { LoadedTask, TaskRow } from "../../rules/model.ts";
import { moneyBudgets } from "../../rules/tasks/budget.ts";
import { scopePrefixes, titleKey, twinKey } from "../../rules/tasks/identity.ts";
import { same, unique } from "../../rules/values.ts";
import { checkKey } from "../../rules/work/checks.ts";
import { pendingForVerifier } from "../../rules/work/verification.ts";
import { ensureProjects } from "../projects/settings.ts";
import { asJson, assignments, commas, each, insertRows, raw } from "../query.ts";
import { dependencies, tasks } from "../schema/tasks.ts";
import { openChildren, STANDS_ALONE } from "./graph.ts";
import { indexWrites } from "./search.ts";

type Columns = Partial<typeof tasks.$inferInsert>;
export type TaskChange = Tracked<LoadedTask>;

const COLUMN_NAMES = Object.keys(getTableColumns(tasks)) as (keyof Columns)[];

// The columns that exist so that SQL can decide gates and twins.

function contractColumns(task: TaskRow) {
  return {
    twinKey: twinKey(task),
    titleKey: titleKey(task),
    checkKeys: task.checks.map(checkKey),
    scopePrefixes: scopePrefixes(task),
  };
}

function progressColumns(task: TaskRow) {
  const awaitsVerifier = pendingForVerifier(task).length > 0;
  return { awaitsVerifier, checkedFacts: checkedFactKeys(task), watchedFacts: watchedFactKeys(task) };
}

function changedColumns(before: LoadedTask, after: LoadedTask): Columns {
  const old: Columns = before;
  const next: Columns = {
    ...after,
    ...progressColumns(after),
    ...(after.version !== before.version && contractColumns(after)),
  };
  return Object.fromEntries(
    COLUMN_NAMES.filter((name) => !same(old[name], next[name])).map((name) => [name, next[name]]),
  );
}

function update(before: LoadedTask, after: LoadedTask): SQL[] {
  const { tokens, microUsd, ...columns } = changedColumns(before, after);
  const parts = assignments(tasks, columns);
  // Money is added, and moves no `rev`, so that siblings can spend from one ancestor without conflicts.
  if (parts.length > 0) parts.push(raw("rev = rev + 1"));
  if (tokens !== undefined) parts.push(sql`tokens = tokens + ${tokens - before.tokens}`);
  if (microUsd !== undefined) parts.push(sql`microUsd = microUsd + ${microUsd - before.microUsd}`);
  // What a list merely says is done was not verified, so it is nobody's twin.
  if (columns.status === "done" && after.result?.how !== "imported")
    parts.push(raw("twinHorizon = (select max(id) from tasks)"));
  return parts.length > 0 ? [sql`update tasks set ${commas(parts)} where id = ${after.id}`] : [];
}

function edgesChanged({ before, after }: TaskChange): boolean {
  return before ? !same(before.dependsOn, after.dependsOn) : after.dependsOn.length > 0;
}

function reworded({ before, after }: TaskChange): boolean {
  return before?.title !== after.title || before.outcome !== after.outcome || !same(before.labels, after.labels);
}

export function taskWrites(changes: TaskChange[]): SQL[] {
  const created = changes.flatMap(({ before, after }) =>
    before ? [] : { ...after, ...contractColumns(after), ...progressColumns(after) },
  );
  const inserts = insertRows(tasks, created);
  const rewired = changes.filter(edgesChanged);
  const unwired = rewired.flatMap(({ before }) => before?.id ?? []);
  return [
    // A task may name a parent that a later statement inserts.
    ...(inserts.length > 1 ? [raw("pragma defer_foreign_keys = on")] : []),
    ...inserts,
    ...ensureProjects(unique(created.flatMap(({ project }) => project ?? []))),
    ...indexWrites(changes.filter(reworded).map(({ after }) => after)),
    ...changes.flatMap(({ before, after }) => (before ? update(before, after) : [])),
    ...(unwired.length > 0 ? [sql`delete from dependencies where taskId in (${each(unwired)})`] : []),
    ...insertRows(
      dependencies,
      rewired.flatMap(({ after }) => after.dependsOn.map((dependsOn) => ({ taskId: after.id, dependsOn }))),
    ),
  ];
}

/** The range in which a stored amount leads to the same warnings and stops as the loaded one did. */
function moneyRange(before: TaskRow, after: TaskRow, column: "tokens" | "microUsd"): [number, number] {
  const added = after[column] - before[column];
  const marks = moneyBudgets(after)
    .filter((money) => money.column === column)
    .flatMap(({ warnAt, cap }) => [warnAt, cap, cap + 1].flatMap((mark) => [mark, mark - added]));
  const below = marks.filter((mark) => mark <= before[column]);
  const above = marks.filter((mark) => mark > before[column]);
  return [Math.max(0, ...below), Math.min(Number.MAX_SAFE_INTEGER, ...above) - 1];
}

/** True while these tasks are as the decision found them. */
export function tasksUnchanged(changes: TaskChange[]): SQL | undefined {
  const expected = changes.flatMap(({ before, after }) =>
    before
      ? [[before.id, before.rev, ...moneyRange(before, after, "tokens"), ...moneyRange(before, after, "microUsd")]]
      : [],
  );
  if (expected.length === 0) return undefined;
  return sql`not exists (select 1 from json_each(${asJson(expected)}) j cross join tasks t on t.id = j.value ->> 0
    where t.rev != j.value ->> 1 or t.tokens not between j.value ->> 2 and j.value ->> 3 or t.microUsd not between j.value ->> 4 and j.value ->> 5)`;
}

/** True when no task that was just finished, submitted or merged has gained an open child meanwhile. */
export function noOpenChildren(changes: TaskChange[]): SQL | undefined {
  const closing = changes.filter(
    ({ before, after }) =>
      before && before.status !== after.status && ["done", "verifying", "duplicate"].includes(after.status),
  );
  if (closing.length === 0) return undefined;
  return sql`not exists (select 1 from tasks t where t.id in (${each(closing.map(({ after }) => after.id))}) and exists (${raw(openChildren("t"))}))`;
}

/**
 * If all that a commit does is to submit or finish a task that stood alone, the condition that it still does. That spares
 * the commit the two statements which look after other tasks.
 */
export function stillAlone([change, ...others]: TaskChange[]): SQL | undefined {
  if (!change?.before?.standsAlone || others.length > 0) return undefined;
  const { before, after } = change;
  const ends = after.status !== before.status && (after.status === "done" || after.status === "verifying");
  return ends && after.parent === null
    ? sql`(select ${raw(STANDS_ALONE)} from tasks t where t.id = ${after.id})`
    : undefined;
}

/** Whose `blocked` these changes may have moved: see `refreshBlocked`. */
export function gateSeeds(changes: TaskChange[]): { own: number[]; spread: number[] } {
  const seeds = { own: [] as number[], spread: [] as number[] };
  for (const change of changes) {
    const { before, after } = change;
    const moved = (before?.parent ?? null) !== after.parent;
    const shifted =
      before &&
      before.status !== after.status &&
      (before.status === "proposed" || isOpen(before.status) !== isOpen(after.status));
    if (moved || shifted || edgesChanged(change)) seeds.spread.push(after.id);
    else if (before && before.status !== "queued" && after.status === "queued") seeds.own.push(after.id);
    if (moved && before?.parent) seeds.own.push(before.parent);
  }
  return seeds;
}
