import { isOpen, type Status, type TaskRecord } from "../../worker/protocol/tasks.ts";
import { twinIdentity } from "./identity.ts";

/** What the log tells of a task beyond its fields. */
export interface Past {
  proposedAt: number;
  doneAt?: number;
  twinIdentity: string;
  workers: string[];
  /** The checks that a verifier has passed since it was last submitted. */
  passed: string[];
  /** The twins that it must never be merged with. */
  apartFrom: number[];
  /** It has an answer or guidance. */
  decided?: boolean;
}

class Groups<Key> {
  readonly #groups = new Map<Key, Set<number>>();

  move(id: number, from: Key | undefined, to: Key): void {
    if (from === to) return;
    if (from !== undefined) this.#groups.get(from)?.delete(id);
    this.#groups.set(to, (this.#groups.get(to) ?? new Set<number>()).add(id));
  }

  members(key: Key): Iterable<number> {
    return this.#groups.get(key) ?? [];
  }
}

/** The rebuilt tasks and their relations, indexed so that checking an event scans none of the rest. */
export class Tasks {
  readonly byId = new Map<number, TaskRecord>();
  /** Done tasks whose work an operator has asked to take out. */
  readonly reverted = new Set<number>();
  readonly #pasts = new Map<number, Past>();
  readonly #byParent = new Groups<number | null>();
  readonly #byStatus = new Groups<Status>();
  readonly #byIdentity = new Groups<string>();

  add(task: TaskRecord, seq: number): void {
    this.#pasts.set(task.id, { proposedAt: seq, twinIdentity: "", workers: [], passed: [], apartFrom: [] });
    for (const id of task.reverts ?? []) this.reverted.add(id);
    this.put(task, seq);
  }

  put(task: TaskRecord, seq: number): void {
    const before = this.byId.get(task.id);
    const past = this.past(task);
    this.byId.set(task.id, task);
    this.#byParent.move(task.id, before?.parent, task.parent);
    this.#byStatus.move(task.id, before?.status, task.status);
    if (task.status === "done") past.doneAt ??= seq;
    // Every amendment brings a new contract, whichever field it changes.
    if (before?.contract === task.contract) return;
    const identity = twinIdentity(task);
    this.#byIdentity.move(task.id, past.twinIdentity, identity);
    past.twinIdentity = identity;
  }

  get(id: number | null | undefined): TaskRecord | undefined {
    return id ? this.byId.get(id) : undefined;
  }

  some(ids: Iterable<number | null>): TaskRecord[] {
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }

  past(task: TaskRecord): Past {
    return this.#pasts.get(task.id) as Past;
  }

  having(...statuses: Status[]): TaskRecord[] {
    return statuses.flatMap((status) => this.some(this.#byStatus.members(status)));
  }

  twins(task: TaskRecord): TaskRecord[] {
    return this.some(this.#byIdentity.members(this.past(task).twinIdentity)).filter(({ id }) => id !== task.id);
  }

  children(task: TaskRecord): TaskRecord[] {
    return this.some(this.#byParent.members(task.id));
  }

  /** Those of these tasks that are open, where a duplicate stands for its survivor. */
  openAmong(tasks: TaskRecord[]): TaskRecord[] {
    return this.survivors(tasks).filter(({ status }) => isOpen(status));
  }

  survivors(tasks: TaskRecord[]): TaskRecord[] {
    return this.some(tasks.map(({ id, duplicateOf }) => duplicateOf ?? id));
  }

  /** The task and its ancestors. */
  ancestry(task: TaskRecord): TaskRecord[] {
    return this.#above(task, ({ parent }) => [parent]);
  }

  /** The task and all whose constraints and money it shares. */
  lineage(task: TaskRecord): TaskRecord[] {
    return this.#above(task, ({ parent, origin }) => [parent, origin]);
  }

  #above(task: TaskRecord, next: (member: TaskRecord) => (number | null)[]): TaskRecord[] {
    const found = new Map([[task.id, task]]);
    for (const member of found.values()) {
      for (const above of this.some(next(member))) if (!found.has(above.id)) found.set(above.id, above);
    }
    return [...found.values()];
  }
}
