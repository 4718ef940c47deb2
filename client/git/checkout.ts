import type { StepReply } from "../../worker/protocol/allocations.ts";
import type { Brief } from "../../worker/protocol/brief.ts";
import type { Input } from "../../worker/protocol/table.ts";
import { git, resolveRevision } from "./exec.ts";
import { updateRefs } from "./revisions.ts";
import { type Snapshot, type Survey, survey, takeSnapshot, withoutDiscarded } from "./snapshot.ts";
import { changedPaths, hashWorkingTree, undoChanges } from "./tree.ts";

/** A working tree in which a task is being worked. What must be remembered of it is kept in git refs. */
export interface Checkout {
  /** The top of the working tree. */
  dir: string;
  task: Pick<Brief, "taskId" | "title"> & Partial<Pick<Brief, "watch">>;
  /** The task's own branch, which each commit advances. Without one, HEAD and the index are never touched. */
  branch?: string;
}

export type StepBody = Omit<Input<"step">, "id">;

const SUBJECT_CHARS = 200;

/** `work` is the task's latest commit. `reported` is the tree from which its next changed paths are measured. */
export function taskRefs(taskId: number): { work: string; reported: string } {
  return { work: `refs/muster/work/${taskId}`, reported: `refs/muster/reported/${taskId}` };
}

/** Commits the surveyed files. Its `refs` keep the commit as the task's latest. */
async function commitWork(
  { dir, task, branch }: Checkout,
  found: Survey,
  message = `${commitSubject(task.title)}\n\nMuster-Task: ${task.taskId}`,
): Promise<Snapshot> {
  const { commit, refs } = await takeSnapshot(dir, found, { message, inPlace: !branch });
  return { commit, refs: { ...refs, [taskRefs(task.taskId).work]: commit } };
}

/**
 * Marks where an allocation starts. What others changed since the task was last worked is not counted
 * as its doing. What it changed itself, and no step reported, still is.
 */
export async function beginWork(checkout: Checkout): Promise<void> {
  const { dir, task } = checkout;
  const names = taskRefs(task.taskId);
  const found = await withoutDiscarded(dir, await survey(dir, names));
  const { tree, reported: from, work: to } = found;
  const { refs } = await commitWork(checkout, found, `Uncommitted changes from before task ${task.taskId}`);
  await updateRefs(dir, { ...refs, [names.reported]: from && to ? await undoChanges(dir, tree, { from, to }) : tree });
}

/** Puts a worktree's branch and index at a commit of its files. */
async function advanceBranch(dir: string, branch: string, commit: string): Promise<void> {
  // The agent may have left another branch checked out, and that one must not move.
  await git(dir, ["update-ref", `refs/heads/${branch}`, commit]);
  await git(dir, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  await git(dir, ["reset", "--quiet"]);
}

/** Concludes an open merge with the files as they are. It is none of the task's own work. */
export async function commitMerge({ dir, branch }: Checkout & { branch: string }, message: string): Promise<void> {
  const { commit } = await takeSnapshot(dir, await survey(dir, {}), { message, inPlace: false });
  await advanceBranch(dir, branch, commit);
}

export function commitSubject(title: string): string {
  return title
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, SUBJECT_CHARS)
    .toWellFormed();
}

/** Whether the working tree differs from what steps have reported. */
export async function hasUnreportedWork({ dir, task }: Checkout): Promise<boolean> {
  return (await hashWorkingTree(dir)) !== (await resolveRevision(dir, taskRefs(task.taskId).reported));
}

/** Commits the working tree, and tells the board nothing. */
export async function saveWork(checkout: Checkout): Promise<void> {
  const { dir, branch } = checkout;
  const { commit, refs } = await commitWork(checkout, await survey(dir, {}));
  await updateRefs(dir, refs);
  if (branch) await advanceBranch(dir, branch, commit);
}

/**
 * Commits the working tree and records it as one step, with `state.tree`, `state.commit` and the changed paths.
 * A refusal is thrown, and the same paths are then reported with the next step.
 *
 * @example await recordStep(checkout, (body) => board.step({ id, ...body }), { spent });
 */
export async function recordStep(
  checkout: Checkout,
  send: (body: StepBody) => Promise<StepReply>,
  extra: Pick<StepBody, "note" | "spent"> = {},
): Promise<StepReply> {
  const { dir, task, branch } = checkout;
  const { reported } = taskRefs(task.taskId);
  const found = await survey(dir, { reported });
  const { tree } = found;
  const before = found.reported ?? found.headTree ?? (await git(dir, ["mktree"]));
  const [{ commit, refs }, changed] = await Promise.all([
    commitWork(checkout, found),
    tree === before ? [] : changedPaths(dir, before, tree),
  ]);
  if (branch) await advanceBranch(dir, branch, commit);
  // A new commit of old files is no progress. Only the tree tells, unless the contract watches the commit.
  const commitTells = changed.length > 0 && task.watch?.includes("commit");
  const baseline = { tree: before, ...(!commitTells && { commit }) };
  try {
    const reply = await send({ ...extra, set: { tree, commit }, baseline, changed });
    if (reply.applied) refs[reported] = tree;
    return reply;
  } finally {
    await updateRefs(dir, refs);
  }
}
