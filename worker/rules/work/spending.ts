import { BOARD } from "../../protocol/agents.ts";
import type { Spend } from "../../protocol/contract.ts";
import { fromMicroUsd, toMicroUsd } from "../../protocol/money.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow, LoadedTask } from "../model.ts";
import { describeMoneyBudget, moneyBudgets } from "../tasks/budget.ts";
import { escalate } from "../tasks/lifecycle.ts";
import { pendingForVerifier } from "./verification.ts";

/** Counts money against the task and its whole lineage. Returns whether there was any. */
export function charge(draft: Draft, allocation: AllocationRow, spend: Spend | undefined): boolean {
  const amount = { tokens: spend?.tokens ?? 0, microUsd: toMicroUsd(spend?.usd ?? 0) };
  if (amount.tokens === 0 && amount.microUsd === 0) return false;
  const task = draft.task(allocation.taskId);
  const lineage = draft.lineage(task);
  const chargedTo = lineage.map(({ id }) => id);
  const usd = fromMicroUsd(amount.microUsd);
  draft.log("spend.recorded", task, { allocationId: allocation.id, tokens: amount.tokens, usd, chargedTo });
  draft.charges.push({ taskId: task.id, project: task.project, ...amount });
  for (const member of lineage) {
    member.tokens += amount.tokens;
    member.microUsd += amount.microUsd;
    for (const money of moneyBudgets(member)) {
      const crossed = money.used >= money.warnAt && money.used - amount[money.column] < money.warnAt;
      if (crossed) draft.log("budget.warning", member, { detail: describeMoneyBudget(member, money) }, BOARD);
    }
  }
  return true;
}

function overrun(task: LoadedTask): string | undefined {
  const money = moneyBudgets(task).find(({ used, cap }) => used > cap);
  return money && describeMoneyBudget(task, money);
}

/** Escalates each task above this one whose money has run out. */
export function brakeFunders(draft: Draft, task: LoadedTask): void {
  for (const member of draft.lineage(task)) {
    const empty = moneyBudgets(member).find(({ used, cap }) => used >= cap);
    // A holder that has spent exactly its budget may still submit.
    const stops = member.status === "queued" || (member.status === "active" && overrun(member));
    if (empty && stops) escalate(draft, member, "budget", describeMoneyBudget(member, empty));
  }
}

/** Stops the task's holder, or its next verifier, when anything that pays for it is overspent, and brakes its funders. */
export function brakeSpending(draft: Draft, task: LoadedTask): void {
  const detail = draft.lineage(task).map(overrun).find(Boolean);
  if (detail && (draft.holder(task) || pendingForVerifier(task).length > 0)) escalate(draft, task, "budget", detail);
  brakeFunders(draft, task);
}
