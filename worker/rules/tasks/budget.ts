import type { Budget, BudgetInput, Left } from "../../protocol/contract.ts";
import { fromMicroUsd, toMicroUsd } from "../../protocol/money.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask, TaskRow } from "../model.ts";
import { refuseField } from "../refusal.ts";

const WARNING_SHARE = 0.8;

/** A capped amount of money on one task, in whole tokens or micro-dollars. */
export interface Purse {
  measure: "tokens" | "usd";
  column: "tokens" | "microUsd";
  used: number;
  warnAt: number;
  cap: number;
}

export function purses(task: TaskRow): Purse[] {
  const { tokens, usd } = task.budget;
  const purse = (measure: Purse["measure"], column: Purse["column"], cap: number): Purse => {
    return { measure, column, used: task[column], warnAt: Math.ceil(cap * WARNING_SHARE), cap };
  };
  return [
    ...(tokens === undefined ? [] : [purse("tokens", "tokens", tokens)]),
    ...(usd === undefined ? [] : [purse("usd", "microUsd", toMicroUsd(usd))]),
  ];
}

function inUnits(purse: Purse, amount: number): number {
  return purse.measure === "usd" ? fromMicroUsd(amount) : amount;
}

export function describePurse(task: TaskRow, purse: Purse): string {
  return `Task ${task.id} has spent ${inUnits(purse, purse.used)} of its ${inUnits(purse, purse.cap)} ${purse.measure}.`;
}

/** What remains of each budget. Money is the least that any task in the lineage has left. */
export function budgetLeft(draft: Draft, task: LoadedTask): Left {
  const { budget } = task;
  const holder = draft.holder(task);
  const heldMs = task.heldMs + (holder?.kind === "work" ? Math.max(0, draft.now - holder.startedAt) : 0);
  const left: Left = {
    steps: Math.max(0, budget.steps - task.steps),
    mutations: Math.max(0, budget.mutations - task.mutations),
    seconds: Math.max(0, Math.ceil(budget.seconds - heldMs / 1000)),
    attempts: Math.max(0, budget.attempts - task.attempts),
    noops: Math.max(0, budget.noops - task.noops),
  };
  for (const purse of draft.lineage(task).flatMap(purses)) {
    const remaining = inUnits(purse, Math.max(0, purse.cap - purse.used));
    left[purse.measure] = Math.min(left[purse.measure] ?? remaining, remaining);
  }
  return left;
}

export function moneyWarnings(draft: Draft, task: LoadedTask): string[] {
  return draft.lineage(task).flatMap((member) =>
    purses(member)
      .filter(({ used, warnAt }) => used >= warnAt)
      .map((purse) => describePurse(member, purse)),
  );
}

/** Says which of the task's own budgets leaves no room for more work, if one does. */
export function spentBudget(task: TaskRow): string | undefined {
  const used = { steps: task.steps, mutations: task.mutations, seconds: task.heldMs / 1000 };
  const measure = (["steps", "mutations", "seconds"] as const).find((name) => used[name] >= task.budget[name]);
  if (measure) return `Task ${task.id} has spent its ${task.budget[measure]} ${measure}.`;
  const empty = purses(task).find(({ used, cap }) => used >= cap);
  return empty && describePurse(task, empty);
}

/** `base` with the asked totals laid over it. `maxBudget` binds everyone but operators. */
export function grantBudget(draft: Draft, base: Budget, asked: BudgetInput = {}, field = "budget"): Budget {
  const budget = { ...base, ...asked };
  if (draft.actor.role === "operator") return budget;
  for (const [measure, max] of Object.entries(draft.policy.maxBudget) as [keyof Budget, number][]) {
    if ((asked[measure] ?? 0) > max)
      refuseField("over_limit", `${field}.${measure}`, `maxBudget allows at most ${max}.`);
  }
  return budget;
}

/** The budget of a new task that asks for none. Leaving out `usd` must not be a way past `maxBudget`. */
export function startingBudget(draft: Draft): Budget {
  const budget = { ...draft.policy.defaultBudget };
  if (draft.actor.role === "operator") return budget;
  for (const [measure, max] of Object.entries(draft.policy.maxBudget) as [keyof Budget, number][]) {
    budget[measure] = Math.min(budget[measure] ?? max, max);
  }
  return budget;
}
