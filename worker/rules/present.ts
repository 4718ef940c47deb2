import type { Agent } from "../protocol/agents.ts";
import type { Allocation } from "../protocol/allocations.ts";
import type { Spent } from "../protocol/contract.ts";
import type { Effect } from "../protocol/effects.ts";
import type { Fact } from "../protocol/facts.ts";
import { fromMicroUsd } from "../protocol/money.ts";
import type { Task, TaskRecord, Wait } from "../protocol/tasks.ts";
import { effectEtag, taskEtag } from "./etags.ts";
import type { Actor, AllocationRow, EffectRow, TaskRow } from "./model.ts";
import { iso } from "./values.ts";

export type Counters = Pick<TaskRow, "steps" | "mutations" | "heldMs" | "attempts" | "noops" | "tokens" | "microUsd">;

export function presentSpent(task: Counters): Spent {
  const { steps, mutations, attempts, noops, tokens } = task;
  return { steps, mutations, seconds: task.heldMs / 1000, attempts, noops, tokens, usd: fromMicroUsd(task.microUsd) };
}

export function presentRecord(task: TaskRow): TaskRecord {
  const { version, outcome, constraints, checks, budget, scope, watch, protect, mayChange, input, once } = task;
  return {
    id: task.id,
    title: task.title,
    status: task.status,
    priority: task.priority,
    labels: task.labels,
    project: task.project,
    requires: task.requires,
    dueAt: iso(task.dueAt),
    assignee: task.assignee,
    parent: task.parent,
    origin: task.origin,
    dependsOn: task.dependsOn,
    notBefore: iso(task.notBefore),
    dedupKey: task.dedupKey,
    needsOperator: task.needsOperator,
    lesson: task.lesson,
    proposedBy: task.proposedBy,
    approvedBy: task.approvedBy,
    contract: { version, outcome, constraints, checks, budget, scope, watch, protect, mayChange, input, once },
    state: task.state,
    output: task.output,
    spent: presentSpent(task),
    duplicateOf: task.duplicateOf,
    ...(task.reworkOf !== null && { reworkOf: task.reworkOf }),
    ...(task.reverts !== null && { reverts: task.reverts }),
    escalation: task.escalation,
    verification: task.verification,
    result: task.result,
    handoff: task.handoff,
    guidance: task.guidance,
    source: task.source,
    createdAt: iso(task.createdAt),
    finishedAt: iso(task.finishedAt),
    ...(task.prunedAt !== null && { prunedAt: iso(task.prunedAt) }),
  };
}

/** In a write's reply, the commit fills in `waitingOn`, since it depends on what that write leaves behind. */
export function presentTask(task: TaskRow, waitingOn: Wait[] = []): Task {
  return { ...presentRecord(task), etag: taskEtag(task), waitingOn };
}

export function presentAllocation(allocation: AllocationRow): Allocation {
  const { id, taskId, agent, kind, contractVersion, why, endReason } = allocation;
  const times = {
    startedAt: iso(allocation.startedAt),
    expiresAt: iso(allocation.expiresAt),
    endedAt: iso(allocation.endedAt),
  };
  return { id, taskId, agent, kind, contractVersion, why, ...times, endReason };
}

export function presentEffect(effect: EffectRow): Effect {
  return { ...effect, createdAt: iso(effect.createdAt), settledAt: iso(effect.settledAt), etag: effectEtag(effect) };
}

export function presentAgent(agent: Actor & { createdAt: number }): Agent {
  const { name, role, status, autoApprove, factPrefixes, effectTargets, skills, projects } = agent;
  return {
    name,
    role,
    status,
    autoApprove,
    factPrefixes,
    effectTargets,
    skills,
    projects,
    createdAt: iso(agent.createdAt),
  };
}

export function presentFact({
  key,
  value,
  version,
  reportedBy,
  updatedAt,
}: Omit<Fact, "updatedAt"> & { updatedAt: number }): Fact {
  return { key, value, version, reportedBy, updatedAt: iso(updatedAt) };
}
