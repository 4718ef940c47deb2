import { ADMIN, type Agent } from "../../worker/protocol/agents.ts";
import type { Allocation } from "../../worker/protocol/allocations.ts";
import type { Json } from "../../worker/protocol/common.ts";
import type { Budget } from "../../worker/protocol/contract.ts";
import type { BoardEvent, EventType, TaskChanges } from "../../worker/protocol/events.ts";
import { fromMicroUsd, toMicroUsd } from "../../worker/protocol/money.ts";
import { DEFAULT_POLICY, type Policy, type PolicyChange } from "../../worker/protocol/policy.ts";
import type { TaskRecord } from "../../worker/protocol/tasks.ts";
import { Tasks } from "./tasks.ts";

export type EventOf<Type extends EventType> = Extract<BoardEvent, { type: Type }>;
export type Lease = Pick<Allocation, "id" | "taskId" | "agent" | "kind" | "endReason">;

export interface OnceKey {
  taskId: number;
  happened: boolean | null;
}

function withoutNulls<Value>(record: Record<string, Value | null | undefined>): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null)) as Record<string, Value>;
}

function changedPolicy(policy: Policy, change: PolicyChange): Policy {
  const budget = (name: "defaultBudget" | "maxBudget"): Budget =>
    withoutNulls({ ...policy[name], ...change[name] }) as Budget;
  return { ...policy, ...change, defaultBudget: budget("defaultBudget"), maxBudget: budget("maxBudget") };
}

/**
 * A board rebuilt from nothing but its event log. It shares no code with the board's rules, so that a fault
 * in them cannot vouch for itself.
 */
export class Ledger {
  seq = 0;
  policy = DEFAULT_POLICY;
  readonly tasks = new Tasks();
  readonly agents = new Map<string, Pick<Agent, "role" | "status"> & Partial<Agent>>([
    [ADMIN, { role: "operator", status: "active" }],
  ]);
  readonly allocations = new Map<number, Lease>();
  /** Live allocations, by task id. */
  readonly holders = new Map<number, Lease>();
  /** The once-only keys that are taken. */
  readonly onceKeys = new Map<string, OnceKey>();
  /** For each once-only key that is unsettled, the other tasks that were refused it. */
  readonly awaiting = new Map<string, Set<number>>();
  readonly facts = new Map<string, Json>();
  /** Up to this `seq` the log has only the events of tasks that are still whole, and those of agents and settings. */
  prunedThrough = 0;
  /** The tasks that are still on the board, and whose history is not. */
  readonly prunedTasks = new Set<number>();

  apply(event: BoardEvent): void {
    this.seq = event.seq;
    if (event.type === "task.proposed") this.tasks.add(event.data.task, event.seq);
    else if (event.type === "policy.updated") this.policy = changedPolicy(this.policy, event.data.change);
    else if (event.type === "fact.reported") this.facts.set(event.data.key, event.data.value);
    else if (event.type === "agent.created" || event.type === "agent.updated")
      this.agents.set(event.data.agent.name, event.data.agent);

    const task = this.tasks.get(event.taskId);
    if (!task) return;
    const { changes } = event.data as { changes?: TaskChanges };
    if (changes) this.tasks.put({ ...task, ...changes, spent: { ...task.spent, ...changes.spent } }, event.seq);
    this.#applyToTask(event, this.tasks.get(task.id) as TaskRecord);
  }

  #applyToTask(event: BoardEvent, task: TaskRecord): void {
    const past = this.tasks.past(task);
    switch (event.type) {
      case "allocation.granted": {
        const { allocationId: id, agent, kind } = event.data;
        const lease = { id, taskId: task.id, agent, kind, endReason: null };
        this.allocations.set(id, lease);
        this.holders.set(task.id, lease);
        if (kind === "work") past.workers.push(agent);
        break;
      }
      case "allocation.ended": {
        const lease = this.allocations.get(event.data.allocationId);
        if (lease) lease.endReason = event.data.reason;
        if (this.holders.get(task.id) === lease) this.holders.delete(task.id);
        break;
      }
      case "step.recorded":
        this.tasks.put({ ...task, state: withoutNulls({ ...task.state, ...event.data.set }) }, event.seq);
        break;
      case "spend.recorded":
        this.#charge(event);
        break;
      case "effect.requested":
        if (event.data.onceKey !== null && event.data.allowed)
          this.onceKeys.set(event.data.onceKey, { taskId: task.id, happened: null });
        else if (event.data.onceKey !== null) this.#await(event.data.onceKey, task.id);
        break;
      case "effect.settled":
        if (event.data.onceKey === null) break;
        this.awaiting.delete(event.data.onceKey);
        if (event.data.happened) this.onceKeys.set(event.data.onceKey, { taskId: task.id, happened: true });
        else this.onceKeys.delete(event.data.onceKey);
        break;
      case "verdict.recorded":
        past.passed = event.data.results.filter(({ result }) => result === "pass").map(({ id }) => id);
        break;
      case "task.submitted":
      case "task.resolved":
        past.passed = [];
        break;
      case "comment.added":
        past.decided ||= event.data.kind === "answer" || event.data.kind === "guidance";
        break;
      case "task.unmerged":
        past.apartFrom.push(event.data.from);
        break;
      case "task.updated":
        if (event.data.keptApartFrom) past.apartFrom.push(event.data.keptApartFrom);
        break;
    }
  }

  #await(key: string, taskId: number): void {
    const holder = this.onceKeys.get(key);
    if (holder?.happened === null && holder.taskId !== taskId)
      this.awaiting.set(key, (this.awaiting.get(key) ?? new Set<number>()).add(taskId));
  }

  /** Whether the task was refused the key of an effect whose fate nobody knows. */
  awaitsEffect(taskId: number): boolean {
    return [...this.awaiting.values()].some((tasks) => tasks.has(taskId));
  }

  #charge({ seq, data }: EventOf<"spend.recorded">): void {
    for (const task of this.tasks.some(data.chargedTo)) {
      const usd = fromMicroUsd(toMicroUsd(task.spent.usd) + toMicroUsd(data.usd));
      this.tasks.put({ ...task, spent: { ...task.spent, usd, tokens: task.spent.tokens + data.tokens } }, seq);
    }
  }
}
