import { isDeepStrictEqual } from "node:util";
import type { CheckInput, Listing, Task, TaskInput } from "../../sdk/index.ts";

/** A listing's fields as a task has them. */
function fieldsOf(listing: Listing) {
  const { title, outcome = title, priority = 2, parent = null, criteria } = listing;
  const { labels = [], dependsOn = [], constraints = [], scope = [], protect = [], checks = [], budget = {} } = listing;
  const review: CheckInput[] = criteria ? [{ kind: "review", criteria }] : [];
  return {
    single: { title, outcome, priority, parent, notBefore: timeOf(listing.notBefore), dueAt: timeOf(listing.dueAt) },
    sets: { labels, dependsOn, constraints, scope, protect, checks: [...checks, ...review] },
    budget,
  };
}

function timeOf(text?: string | null): string | null {
  return text ? new Date(text).toISOString() : null;
}

/** The board gives each check an id, and may fill in its time limit. */
function keyOf(item: unknown): string {
  if (typeof item !== "object") return String(item);
  const { id: _id, timeoutSeconds: _timeout, ...check } = item as Record<string, unknown>;
  return JSON.stringify(Object.entries(check).sort());
}

function without(items: unknown[], others: unknown[]): unknown[] {
  const keys = new Set(others.map(keyOf));
  return items.filter((item) => !keys.has(keyOf(item)));
}

/** Whether the list has changed anything that an amendment could. */
export function isEdited(before: Listing, now: Listing): boolean {
  return !isDeepStrictEqual(fieldsOf(before), fieldsOf(now));
}

/**
 * What to amend so that a task follows its list from `before` to `now`. A field that was also changed on the board
 * keeps the board's value, and is named in `kept`. Lists such as labels take the changes of both sides.
 */
export function amendmentFor(
  task: Task,
  before: Listing,
  now: Listing,
): { fields: Partial<TaskInput>; kept: string[] } {
  const [base, next] = [fieldsOf(before), fieldsOf(now)];
  const board: Record<string, unknown> = {
    ...{ ...task, ...task.contract },
    ...{ notBefore: timeOf(task.notBefore), dueAt: timeOf(task.dueAt) },
  };
  const fields: Record<string, unknown> = {};
  const kept: string[] = [];
  for (const [name, value] of Object.entries(next.single)) {
    const was = base.single[name as keyof typeof base.single];
    if (value === was || value === board[name]) continue;
    if (board[name] === was) fields[name] = value;
    else kept.push(name);
  }
  for (const [name, items] of Object.entries(next.sets)) {
    const [was, has] = [base.sets[name as keyof typeof base.sets], board[name] as unknown[]];
    const [dropped, added] = [without(was, items), without(without(items, was), has)];
    const merged = [...without(has, dropped), ...added];
    // A check that both sides reworded is one check, not two.
    const rewordedTwice = added.length > 0 && without(dropped, has).length > 0;
    if (name === "checks" && (rewordedTwice || merged.length === 0)) kept.push(name);
    else if (!isDeepStrictEqual(merged, has)) fields[name] = merged;
  }
  for (const [measure, cap] of Object.entries(next.budget) as [keyof typeof next.budget, number][]) {
    const [was, has] = [base.budget[measure], task.contract.budget[measure]];
    if (cap === was || cap === has) continue;
    if (was === has) fields.budget = { ...(fields.budget as object), [measure]: cap };
    else kept.push(`budget.${measure}`);
  }
  return { fields, kept };
}
