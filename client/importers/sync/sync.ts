import { type Client, isOpen, type TaskInput } from "../../sdk/index.ts";
import type { Backlog, Note } from "../backlog.ts";
import { type Counts, countsOf } from "../counts.ts";
import { planImport } from "../plan.ts";
import { type ReadOptions, readBacklog } from "../read.ts";
import { type Destination, place } from "../send.ts";
import type { StatusWords } from "../vocabulary.ts";
import { type Step, Sync } from "./apply.ts";
import { actionsFor, type Changes, findChanges } from "./changes.ts";

export interface SyncOptions extends Destination {
  /** Asked before anything is written. After a no, the rest is synced and these stay. Without it, the answer is no. */
  confirmCancel?: (tasks: Step[]) => boolean | Promise<boolean>;
  /** For every task, where its record has none of its own. */
  defaults?: Pick<TaskInput, "checks" | "constraints" | "budget" | "protect" | "scope">;
  /** Names the list, where that is not its file's path. Only what came from this list can count as deleted from it. */
  list?: string;
  /** The records are only some of the list, so one that is missing was not deleted. */
  partial?: boolean;
  status?: StatusWords;
  /** Reports what it would try, and writes nothing. */
  dryRun?: boolean;
}

export interface SyncReport extends Counts {
  format: Backlog["format"];
  system: string;
  created: number;
  existing: number;
  /** What was done to the tasks that the board had. */
  steps: Step[];
  /** The tasks of a mass cancel that was not confirmed. */
  spared: Step[];
  notes: Note[];
}

const MOST_CANCELLED_UNASKED = 10;

function stepsOf(changes: Changes): Step[] {
  return changes.followed.flatMap((one) =>
    actionsFor(one, changes).map((action) => ({
      action,
      taskId: one.task.taskId,
      title: one.record?.title ?? one.task.title,
    })),
  );
}

/** More than ten tasks, or several that are most of the list's open work. */
function isMassCancel(count: number, { followed }: Changes): boolean {
  const open = followed.filter(({ task }) => isOpen(task.status)).length;
  return count > MOST_CANCELLED_UNASKED || (count > 1 && count * 2 > open);
}

/**
 * Brings the board in step with a list's records: adds the new, amends the edited, and closes the ticked and deleted.
 * It prints nothing, never reopens or doubles finished work, and never undoes an edit that was made on the board.
 *
 * @example await syncRecords(board, githubBacklog(issues), { project: "shop", list: "example/shop" });
 */
export async function syncRecords(board: Client, backlog: Backlog, options: SyncOptions = {}): Promise<SyncReport> {
  const read = planImport(backlog, options.status);
  const records = read.records.map((record) => ({ ...options.defaults, ...record }));
  const placed = await place(
    board,
    { ...read, records, list: options.list ?? read.list ?? read.format },
    { ...options, sync: true },
  );
  const changes = await findChanges(board, placed, options.partial);
  const planned = stepsOf(changes);
  const cancels = planned.filter(({ action }) => action === "cancel");
  const refused = !options.dryRun && isMassCancel(cancels.length, changes) && !(await options.confirmCancel?.(cancels));
  const spared = refused ? cancels : [];
  const ids = new Set(spared.map(({ taskId }) => taskId));
  const sync = new Sync(board, changes, ids);
  const created = options.dryRun ? changes.added.length : await sync.run();
  const { format, system, notes } = changes;
  const steps = options.dryRun ? planned : sync.steps;
  return { format, system, created, existing: records.length - created, ...countsOf(read), steps, spared, notes };
}

/**
 * The same for a file or a folder. It also makes the first import.
 *
 * @example const { created, steps } = await syncBacklog(board, "TODO.md", { project: "shop", confirmCancel: ask });
 */
export async function syncBacklog(
  board: Client,
  path: string,
  options: SyncOptions & ReadOptions = {},
): Promise<SyncReport> {
  return syncRecords(board, await readBacklog(path, { ...options, mayBeEmpty: true }), options);
}
