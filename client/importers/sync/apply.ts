import { type Client, type ImportUpdate, isOpen, isRefusal, type Task } from "../../sdk/index.ts";
import { allPages } from "../../sdk/pages.ts";
import { inBatches } from "../batches.ts";
import { send } from "../send.ts";
import { amendmentFor } from "./amendment.ts";
import { type Action, actionsFor, type Changes, type Followed, isChanged, listingOf } from "./changes.ts";
import { formerId } from "./match.ts";

/** What a sync did to one task. */
export interface Step {
  action: Action;
  taskId: number;
  title: string;
}

/** Why a task cannot follow its list yet. Its listing stays as it was, so the next sync tries again. */
class NotYet extends Error {}

const REASON = "Its list was edited.";

/** Carries out one sync. Every part can be repeated, so the same command completes one that was cut off. */
export class Sync {
  readonly steps: Step[] = [];
  readonly #board: Client;
  readonly #changes: Changes;
  readonly #spared: Set<number>;
  readonly #failed = new Map<Followed, string>();
  readonly #settled = new Set<Followed>();

  /** The `spared` tasks are left as they are. */
  constructor(board: Client, changes: Changes, spared: Set<number>) {
    this.#spared = spared;
    this.#board = board;
    this.#changes = changes;
  }

  /** Returns how many tasks it added. */
  async run(): Promise<number> {
    const { followed, notes } = this.#changes;
    await this.#rename();
    const changed = followed.filter((one) => !this.#spared.has(one.task.taskId) && isChanged(one, this.#changes));
    const staysOpen = ({ record }: Followed): boolean => record !== undefined && isOpen(record.status);
    try {
      // Stale edges go before new tasks come, or the two could form a cycle.
      await this.#followAll(changed.filter((one) => staysOpen(one) && this.#edgesExist(one)));
      const { created, release } = await this.#add();
      await this.#followAll(changed.filter(staysOpen));
      await release();
      await this.#followAll(changed.filter((one) => !staysOpen(one)).reverse());
      await this.#followAll(changed);
      for (const [{ task, record }, detail] of this.#failed)
        notes.push({ kind: "not_followed", at: record?.id ?? task.sourceId, detail });
      return created;
    } finally {
      await this.#update(
        [...this.#settled].map((one) => ({ taskId: one.task.taskId, listing: listingOf(one, this.#changes) })),
      );
    }
  }

  async #update(updates: ImportUpdate[]): Promise<void> {
    for (const batch of inBatches(updates))
      await this.#board.updateImports({ project: this.#changes.project, updates: batch });
  }

  /** A task's source id is always that of its item as the list has it now. Whoever holds a wanted id gives it up first. */
  async #rename(): Promise<void> {
    const { records, known, followed, taskIds } = this.#changes;
    const wanted = new Set(records.map(({ id }) => id));
    const inTheWay = known.filter(({ sourceId, taskId }) => wanted.has(sourceId) && taskIds.get(sourceId) !== taskId);
    await this.#update(inTheWay.map((task) => ({ taskId: task.taskId, sourceId: formerId(task) })));
    await this.#update(
      followed.flatMap(({ task, record }) =>
        record && record.id !== task.sourceId ? { taskId: task.taskId, sourceId: record.id } : [],
      ),
    );
  }

  #edgesExist({ record }: Followed): boolean {
    return [record?.parent ?? [], record?.dependsOn ?? []].flat().every((id) => this.#changes.taskIds.has(id));
  }

  /** A new parent of tasks that the board has is held until they are under it, so that no worker takes it first. */
  async #add(): Promise<{ created: number; release: () => Promise<unknown> }> {
    const { added, followed, taskIds } = this.#changes;
    const parents = new Set(followed.map(({ record }) => record?.parent));
    const records = added.map((record) => (parents.has(record.id) ? { ...record, hold: true } : record));
    const { created, ids } = await send(this.#board, { ...this.#changes, records });
    for (const [id, taskId] of ids) taskIds.set(id, taskId);
    const interrupted = followed.flatMap(({ task, record }) =>
      task.held && record?.status === "queued" ? record : [],
    );
    const held = [...added.filter(({ id }) => parents.has(id)), ...interrupted];
    return { created, release: () => send(this.#board, { ...this.#changes, records: held }) };
  }

  /** One task may be in another's way, as a child is in its parent's, so it goes round while any gets through. */
  async #followAll(all: Followed[]): Promise<void> {
    for (let left = all.filter((one) => !this.#settled.has(one)), before = Infinity; left.length < before; ) {
      before = left.length;
      for (const one of left) await this.#follow(one);
      left = left.filter((one) => !this.#settled.has(one));
    }
  }

  async #follow(one: Followed): Promise<void> {
    try {
      for (const action of actionsFor(one, this.#changes)) {
        const { task } = await this.#board.getTask({ id: one.task.taskId });
        if (!isOpen(task.status) || !(await this.#act(action, task, one))) continue;
        this.steps.push({ action, taskId: task.id, title: one.record?.title ?? task.title });
      }
      this.#failed.delete(one);
      this.#settled.add(one);
    } catch (error) {
      if (error instanceof NotYet) this.#failed.set(one, error.message);
      else if (isRefusal(error) && ![401, 403].includes(error.problem.status))
        this.#failed.set(one, error.problem.detail);
      else throw error;
    }
  }

  /** Returns whether there was anything to do. */
  async #act(action: Action, task: Task, one: Followed): Promise<boolean> {
    const { id } = task;
    switch (action) {
      case "amend":
        return this.#amend(task, one);
      case "finish":
        if (task.status === "verifying") throw new NotYet(`Task ${id} is being verified, so its checks decide.`);
        await this.#board.setImportStatus({ id, status: "done", summary: one.record?.summary });
        return true;
      case "cancel":
        await this.#expectNoListedChildren(id);
        await this.#board.cancel({
          id,
          reason: one.record ? "Its list cancelled it." : "It was deleted from its list.",
        });
        one.task.listing = { ...one.task.listing, withdrawn: true };
        return true;
      case "approve":
        if (task.status === "proposed") await this.#board.approve({ id, reason: REASON });
        return task.status === "proposed";
      case "park":
        if (task.status !== "proposed") await this.#board.setImportStatus({ id, status: "proposed" });
        return task.status !== "proposed";
    }
  }

  async #amend(task: Task, one: Followed): Promise<boolean> {
    const { listing } = one.task;
    const now = listingOf(one, this.#changes);
    const { fields, kept } = amendmentFor(task, listing, isOpen(now.status) ? now : { ...listing, title: now.title });
    const at = one.record?.id ?? "";
    if (fields.parent) {
      const { status } = (await this.#board.getTask({ id: fields.parent })).task;
      // It still has to leave its old parent, which may be about to close.
      if (!isOpen(status))
        this.#changes.notes.push({ kind: "closed_parent", at, detail: `task ${fields.parent} is ${status}` });
      if (!isOpen(status)) fields.parent = null;
    }
    if (fields.parent === task.parent) delete fields.parent;
    const edits = Object.keys(fields).length > 0;
    if (edits) await this.#board.amend({ id: task.id, ifVersion: task.contract.version, reason: REASON, ...fields });
    if (kept.length > 0)
      this.#changes.notes.push({ kind: "edited_on_board", at, detail: `task ${task.id}: ${kept.join(", ")}` });
    return edits;
  }

  /** Cancelling takes all that is below, and another list or an operator may have put work there. */
  async #expectNoListedChildren(parent: number): Promise<void> {
    const pages = await allPages((paging) => this.#board.listTasks({ parent, open: true, ...paging }));
    const child = pages.flatMap(({ tasks }) => tasks).find(({ source }) => source !== null);
    if (child) throw new NotYet(`Task ${parent} still has the open child ${child.id}.`);
  }
}
