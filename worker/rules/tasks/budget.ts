import type { Budget, BudgetInput, Left } from "../../protocol/contract.ts";
import { fromMicroUsd, toMicroUsd } from "../../protocol/money.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask, TaskRow } from "../model.ts";
import { policyIn } from "../projects/settings.ts";
import { refuseField } from "../refusal.ts";

const WARNING_SHARE = 0.8;
/** Unless `maxBudget` names another bound, so that an agent cannot file work with this brake off. */
const MOST_REPEATS = 60;

/** A capped amount of money on one task, in whole tokens or micro-dollars. */
export interface MoneyBudget {
  measure: "tokens" | "usd";
  column: "tokens" | "microUsd";
  used: number;
  warnAt: number;
  cap: number;
}

export function moneyBudgets(task: TaskRow): MoneyBudget[] {
  const { tokens, usd } = task.budget;
  const money = (measure: MoneyBudget["measure"], column: MoneyBudget["column"], cap: number): MoneyBudget => {
    return { measure, column, used: task[column], warnAt: Math.ceil(cap * WARNING_SHARE), cap };
  };
  return [
    ...(tokens === undefined ? [] : [money("tokens", "tokens", tokens)]),
    ...(usd === undefined ? [] : [money("usd", "microUsd", toMicroUsd(usd))]),
  ];
}

function inUnits(money: MoneyBudget, amount: number): number {
  return money.measure === "usd" ? fromMicroUsd(amount) : amount;
}

export function describeMoneyBudget(task: TaskRow, money: MoneyBudget): string {
  return `Task ${task.id} has spent ${inUnits(money, money.used)} of its ${inUnits(money, money.cap)} ${money.measure}.`;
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
  for (const money of draft.lineage(task).flatMap(moneyBudgets)) {
    const remaining = inUnits(money, Math.max(0, money.cap - money.used));
    left[money.measure] = Math.min(left[money.measure] ?? remaining, remaining);
  }
  return left;
}

export function moneyWarnings(draft: Draft, task: LoadedTask): string[] {
  return draft.lineage(task).flatMap((member) =>
    moneyBudgets(member)
      .filter(({ used, warnAt }) => used >= warnAt)
      .map((money) => describeMoneyBudget(member, money)),
  );
}

/** Says which of the task's own budgets leaves no room for more work, if one does. */
export function spentBudget(task: TaskRow): string | undefined {
  const used = { steps: task.steps, mutations: task.mutations, seconds: task.heldMs / 1000 };
  const measure = (["steps", "mutations", "seconds"] as const).find((name) => used[name] >= task.budget[name]);
  if (measure) return `Task ${task.id} has spent its ${task.budget[measure]} ${measure}.`;
  const empty = moneyBudgets(task).find(({ used, cap }) => used >= cap);
  return empty && describeMoneyBudget(task, empty);
}

/** `base` with the asked totals laid over it. `maxBudget` binds everyone but operators. */
export function grantBudget(draft: Draft, base: Budget, asked: BudgetInput = {}, field = "budget"): Budget {
  const budget = { ...base, ...asked };
  if (draft.actor.role === "operator") return budget;
  const most = { repeats: MOST_REPEATS, ...draft.policy.maxBudget };
  for (const [measure, max] of Object.entries(most) as [keyof Budget, number][]) {
    if ((asked[measure] ?? 0) > max)
      refuseField("over_limit", `${field}.${measure}`, `maxBudget allows at most ${max}.`);
  }
  return budget;
}

/** The budget of a new task that asks for none. Leaving out `usd` must not be a way past `maxBudget`. */
export function startingBudget(draft: Draft, project: string | null): Budget {
  const budget = { ...policyIn(draft, project).defaultBudget };
  if (draft.actor.role === "operator") return budget;
  for (const [measure, max] of Object.entries(draft.policy.maxBudget) as [keyof Budget, number][]) {
    budget[measure] = Math.min(budget[measure] ?? max, max);
  }
  return budget;
}
