import { BOARD } from "../protocol/agents.ts";
import type { EventData, EventType, TaskChanges } from "../protocol/events.ts";
import type { Policy } from "../protocol/policy.ts";
import type { ProjectSettings } from "../protocol/projects.ts";
import type { Actor, AllocationRow, LoadedTask, TaskRow } from "./model.ts";
import { presentRecord } from "./present.ts";
import { refuse } from "./refusal.ts";
import { same } from "./values.ts";

export interface DraftEvent {
  type: EventType;
  actor: string;
  taskId: number | null;
  data: object;
}

/** A row as it was loaded (null when new), beside the copy that rules change. */
export interface Tracked<Row> {
  before: Row | null;
  after: Row;
}

/** The fields that have been replaced. Rules never change a field's value in place. */
export function changedFields<Row extends object>({ before, after }: Tracked<Row>): Partial<Row> {
  const changed: Partial<Row> = {};
  for (const name in after) if (before?.[name] !== after[name]) changed[name] = after[name];
  return changed;
}

/** The rows that a decision reads. */
export interface Family {
  tasks: LoadedTask[];
  allocations: AllocationRow[];
  /** Projects that the request names. A loaded task brings its own. */
  projects?: ReadonlyMap<string, ProjectSettings>;
}

/** Money that the draft's actor has spent. */
export interface Charge {
  taskId: number | null;
  project: string | null;
  tokens: number;
  microUsd: number;
}

export const BOARD_ACTOR: Actor = {
  name: BOARD,
  role: "operator",
  status: "active",
  autoApprove: false,
  factPrefixes: [],
  effectTargets: [],
  skills: [],
  projects: [],
};

/**
 * One change in the making. Rules edit its copies of rows and log events; the store turns the
 * difference into one guarded batch. Dropping a draft undoes it.
 */
export class Draft {
  readonly now: number;
  readonly actor: Actor;
  readonly policy: Policy;
  readonly tasks = new Map<number, Tracked<LoadedTask>>();
  readonly allocations = new Map<number, Tracked<AllocationRow>>();
  readonly projects = new Map<string, ProjectSettings>();
  readonly charges: Charge[] = [];
  readonly events: DraftEvent[] = [];
  readonly #logged = new Map<number, TaskRow>();

  constructor(now: number, actor: Actor, policy: Policy) {
    this.now = now;
    this.actor = actor;
    this.policy = policy;
  }

  include(family: Family): this {
    for (const task of family.tasks.filter(({ id }) => !this.tasks.has(id))) {
      this.tasks.set(task.id, { before: task, after: { ...task } });
      this.#logged.set(task.id, task);
      if (task.project && task.projectSettings) this.projects.set(task.project, task.projectSettings);
    }
    for (const [name, settings] of family.projects ?? []) this.projects.set(name, settings);
    for (const allocation of family.allocations.filter(({ id }) => !this.allocations.has(id))) {
      this.allocations.set(allocation.id, { before: allocation, after: { ...allocation } });
    }
    return this;
  }

  /** Adds a new task. The caller logs it, whole, once it is final. */
  create(task: LoadedTask): LoadedTask {
    this.tasks.set(task.id, { before: null, after: task });
    return task;
  }

  findTask(id: number | null): LoadedTask | undefined {
    return id === null ? undefined : this.tasks.get(id)?.after;
  }

  task(id: number): LoadedTask {
    return this.findTask(id) ?? refuse("not_found", `There is no task ${id}.`);
  }

  allocation(id: number): AllocationRow {
    return this.allocations.get(id)?.after ?? refuse("not_found", `There is no allocation ${id}.`);
  }

  liveAllocations(): AllocationRow[] {
    return [...this.allocations.values()].map(({ after }) => after).filter(({ endedAt }) => endedAt === null);
  }

  holder(task: TaskRow): AllocationRow | undefined {
    return this.liveAllocations().find(({ taskId }) => taskId === task.id);
  }

  /** The task, then its ancestors, nearest first. */
  ancestry(task: LoadedTask): LoadedTask[] {
    return this.#climb(task, ({ parent }) => [parent]);
  }

  /** The task, then every task whose constraints and money it shares: ancestors and origins. */
  lineage(task: LoadedTask): LoadedTask[] {
    return this.#climb(task, ({ parent, origin }) => [parent, origin]);
  }

  /** Logs an event. One about a task also carries the fields that changed since the last. */
  log<Type extends EventType>(type: Type, task: TaskRow | null, data: EventData<Type>, actor = this.actor.name): void {
    const changes = task && this.#takeChanges(task);
    this.events.push({ type, actor, taskId: task?.id ?? null, data: changes ? { ...data, changes } : data });
  }

  /** Logs what rules changed without saying so, so that the log can always rebuild a task. */
  logRemainder(): void {
    for (const { after } of this.tasks.values()) {
      const changes = this.#takeChanges(after);
      if (changes)
        this.events.push({ type: "task.updated", actor: this.actor.name, taskId: after.id, data: { changes } });
    }
  }

  #climb(task: LoadedTask, above: (task: TaskRow) => (number | null)[]): LoadedTask[] {
    const found = new Set([task]);
    for (const member of found) {
      for (const id of above(member)) {
        const next = this.findTask(id);
        if (next) found.add(next);
      }
    }
    return [...found];
  }

  #takeChanges(task: TaskRow): TaskChanges | undefined {
    const previous = this.#logged.get(task.id);
    if (previous && Object.keys(changedFields({ before: previous, after: task })).length === 0) return undefined;
    this.#logged.set(task.id, { ...task });
    if (!previous) return undefined;
    const before = loggedFields(previous);
    const changed = Object.entries(loggedFields(task)).filter(([key, value]) => {
      if (key === "contract") return previous.version !== task.version;
      return !same(value, before[key as keyof TaskChanges]);
    });
    return changed.length > 0 ? Object.fromEntries(changed) : undefined;
  }
}

function loggedFields(task: TaskRow): TaskChanges {
  const { id: _id, state: _state, spent, ...fields } = presentRecord(task);
  const { tokens: _tokens, usd: _usd, ...counters } = spent;
  return { ...fields, spent: counters };
}
