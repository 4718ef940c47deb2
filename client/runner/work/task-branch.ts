import { join } from "node:path";
import type { Brief } from "../../../worker/protocol/brief.ts";
import { readIfPresent, writePrivate } from "../../common/private-files.ts";
import { UserError } from "../../common/user-error.ts";
import { taskBranch } from "../../git/branches.ts";
import { type Checkout, commitMerge, taskRefs } from "../../git/checkout.ts";
import { git, isAncestor, resolveRevision } from "../../git/exec.ts";
import { merge } from "../../git/merge.ts";
import { besideCheckout } from "../../git/own-checkout.ts";
import { setAsideAs } from "../../git/remote-branches.ts";
import { checkedOutAt, hasCommit, type Repository } from "../../git/repository.ts";
import { resolveRevisions, updateRefs } from "../../git/revisions.ts";
import { allTaskRefs, historyRefs } from "../../git/task-refs.ts";
import type { Slot } from "../slot.ts";

type InRepository = Slot & { repository: Repository };

/** Task ids start again on a new board. What an earlier board's task of this id left is moved out of the way. */
export async function archiveEarlierBranch({ repository, board }: InRepository, taskId: number): Promise<void> {
  const { root, shared } = repository;
  const branch = taskBranch(taskId);
  const born = String(Date.parse((await board.getTask({ id: taskId })).task.createdAt));
  const path = join(shared, "tasks", String(taskId));
  const earlier = readIfPresent(path);
  if (earlier === born) return;
  if (earlier !== undefined) {
    if (await resolveRevision(root, `refs/heads/${branch}`))
      await git(root, ["branch", "--move", branch, `${branch}-${earlier}`]);
    for (const ref of allTaskRefs(taskId)) await git(root, ["update-ref", "-d", ref]);
  }
  writePrivate(path, born);
}

/** Makes the task's branch unless it exists: at the task's last commit, or else at `base`. Returns its tip. */
export async function openTaskBranch(repository: Repository, { taskId, state }: Brief, base: string): Promise<string> {
  const branch = taskBranch(taskId);
  const elsewhere = await checkedOutAt(repository, branch);
  if (elsewhere && !elsewhere.endsWith(besideCheckout(`task-${taskId}`)))
    throw new UserError(`The branch ${branch} is checked out in ${elsewhere}.`);
  const { root, branches, remote } = repository;
  const ref = `refs/heads/${branch}`;
  if (state.commit !== undefined) await branches.obtain(branch);
  const tip = await resolveRevision(root, ref);
  const last = (await hasCommit(repository, state.commit)) ? String(state.commit) : undefined;
  const workedElsewhere = remote && tip && last && !(await isAncestor(root, last, tip));
  if (tip && !workedElsewhere) return tip;
  const start = last ?? base;
  if (tip) {
    if (!(await isAncestor(root, tip, start))) await updateRefs(root, { [setAsideAs(ref, tip)]: tip });
    // They tell of the files as this machine last saw them.
    for (const stale of Object.values(taskRefs(taskId))) await git(root, ["update-ref", "-d", stale]);
  }
  await updateRefs(root, { [ref]: start });
  return start;
}

/** The commits that the task must build on, and a notice for each that is not in this repository. */
export async function upstreams(
  { repository, options }: InRepository,
  brief: Brief,
  base: string,
  notices: string[],
): Promise<string[]> {
  if (options.land) return [base];
  const commits: string[] = [];
  for (const { id, status, commit } of [...brief.dependencies, ...brief.children]) {
    if (status !== "done" || commit === null) continue;
    await repository.branches.obtain(taskBranch(id));
    if (await hasCommit(repository, commit)) commits.push(commit);
    else notices.push(`The commit of task ${id} is not in this repository, so its work is not in your files.`);
  }
  return commits;
}

/** Merges them all. The last conflict is left open for the agent; git allows one, so earlier ones are committed. */
export async function catchUp(checkout: Checkout & { branch: string }, commits: string[]): Promise<string[]> {
  const { dir, branch } = checkout;
  const message = `Merge into ${branch}`;
  const conflicts: string[] = [];
  for (const commit of commits) {
    if (await isAncestor(dir, commit, "HEAD")) continue;
    if (await resolveRevision(dir, "MERGE_HEAD")) await commitMerge(checkout, message);
    conflicts.push(...(await merge(dir, commit, message)).conflicts);
  }
  return conflicts;
}

/**
 * Remembers where this allocation starts, if the task has no work yet, so that a verifier can tell what is the task's
 * own. Call it after `beginWork`. `before` is its branch before it caught up.
 */
export async function noteBase(
  { root }: Repository,
  taskId: number,
  { before, fresh }: { before?: string; fresh: boolean },
): Promise<void> {
  const { start, base } = historyRefs(taskId);
  const known = await resolveRevisions(root, {
    start,
    now: taskRefs(taskId).work,
    baseTree: `${base}^{tree}`,
    beforeTree: `${before ?? taskRefs(taskId).work}^{tree}`,
  });
  const untouched = known.baseTree ? known.baseTree === known.beforeTree : fresh;
  if (untouched && known.now) await updateRefs(root, { [base]: known.now, [start]: known.start ?? known.now });
}
