import { canonical } from "../../worker/protocol/canonical.ts";
import { scopePrefix } from "../../worker/protocol/scope.ts";
import type { AllocationGate, TaskRecord } from "../../worker/protocol/tasks.ts";
import { folded } from "./identity.ts";
import type { Ledger } from "./ledger.ts";

export function isOutOfMoney({ spent, contract: { budget } }: TaskRecord): boolean {
  return spent.tokens >= (budget.tokens ?? Infinity) || spent.usd >= Number(budget.usd?.toFixed(6) ?? Infinity);
}

export function overlap(one: TaskRecord, other: TaskRecord): boolean {
  const theirs = other.contract.scope.map(scopePrefix);
  return one.contract.scope
    .map(scopePrefix)
    .filter((ours) => one.project === other.project || ours.startsWith("resource/"))
    .some((ours) => theirs.some((prefix) => prefix.startsWith(ours) || ours.startsWith(prefix)));
}

/** Scored look-alikes are best effort and leave no mark in the log, so only the certain ones count. */
function lookAlike(one: TaskRecord, other: TaskRecord): boolean {
  if (one.project !== other.project) return false;
  if (one.dedupKey !== null && other.dedupKey !== null) return one.dedupKey === other.dedupKey;
  return folded(one.title) === folded(other.title) && canonical(one.contract.input) === canonical(other.contract.input);
}

/** The gates that hold a task at the time `now`. */
export function closedGates(ledger: Ledger, task: TaskRecord, now: number): AllocationGate[] {
  const { tasks, agents, policy } = ledger;
  const ancestry = tasks.ancestry(task);
  const dependencies = tasks.survivors(tasks.some(ancestry.flatMap(({ dependsOn }) => dependsOn)));
  const underWay = tasks.having("active", "verifying");
  const assignee = agents.get(task.assignee ?? "");
  const closed: Record<AllocationGate, boolean> = {
    approval: ancestry.some(({ status }) => status === "proposed"),
    dependency: dependencies.some(({ status }) => status !== "done"),
    children: tasks.openAmong(tasks.children(task)).length > 0,
    effect: ledger.awaitsEffect(task.id),
    time: task.notBefore !== null && Date.parse(task.notBefore) > now,
    assignee: assignee !== undefined && (assignee.status !== "active" || assignee.role !== "worker"),
    scope: task.contract.scope.length > 0 && underWay.some((other) => overlap(task, other)),
    lookalike: underWay.some((other) => lookAlike(task, other)),
    budget: tasks.lineage(task).slice(1).some(isOutOfMoney),
    paused: policy.paused,
    capacity: underWay.filter(({ status }) => status === "active").length >= (policy.maxActive ?? Infinity),
  };
  return (Object.keys(closed) as AllocationGate[]).filter((gate) => closed[gate]);
}
