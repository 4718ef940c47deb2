import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Brief } from "../../../worker/protocol/brief.ts";
import { excerpt, listPaths } from "../../common/excerpt.ts";
import { withLock } from "../../common/locks.ts";
import { readIfPresent, writePrivate } from "../../common/private-files.ts";
import { UserError } from "../../common/user-error.ts";
import { beginWork, type Checkout, commitMerge, saveWork, taskRefs } from "../../git/checkout.ts";
import { findRoot, GitError, git, isAncestor, resolveRevision, tryGit } from "../../git/exec.ts";
import { merge, unresolvedFiles } from "../../git/merge.ts";
import {
  addWorktree,
  checkedOutAt,
  hasCommit,
  moveBranch,
  type Repository,
  removeWorktree,
  tipOf,
} from "../../git/repository.ts";
import { changedPaths, hashWorkingTree, undoChanges } from "../../git/tree.ts";
import type { HeldJob } from "../held-job.ts";
import { describeExit, runSetup } from "../shell.ts";
import type { Slot } from "../slot.ts";

/** Where one allocation's runs take place. */
export interface Workplace {
  checkout: Checkout;
  /** What the agent must know of the state that it finds. */
  notices: string[];
  /** Call it after each run, before the step. */
  settle: () => Promise<void>;
}

type InRepository = Slot & { repository: Repository };
type Worktree = Checkout & { branch: string };

const SETUP_OUTPUT_CHARS = 2_000;

/** Task ids start again on a new board. What an earlier board's task of this id left is moved out of the way. */
async function archiveEarlierBranch(
  { repository, board }: InRepository,
  taskId: number,
  branch: string,
): Promise<void> {
  const born = String(Date.parse((await board.getTask({ id: taskId })).task.createdAt));
  const path = join(repository.shared, "tasks", String(taskId));
  const earlier = readIfPresent(path);
  if (earlier === born) return;
  if (earlier !== undefined) {
    if (await resolveRevision(repository.root, `refs/heads/${branch}`))
      await git(repository.root, ["branch", "--move", branch, `${branch}-${earlier}`]);
    for (const ref of Object.values(taskRefs(taskId))) await git(repository.root, ["update-ref", "-d", ref]);
  }
  writePrivate(path, born);
}

/** The commits that the task must build on, and a notice for each that is not in this repository. */
async function upstreams({ repository, options }: InRepository, brief: Brief, notices: string[]): Promise<string[]> {
  if (options.land) return [await tipOf(repository, options.land)];
  const commits: string[] = [];
  for (const { id, status, commit } of [...brief.dependencies, ...brief.children]) {
    if (status !== "done" || commit === null) continue;
    if (await hasCommit(repository, commit)) commits.push(commit);
    else notices.push(`The commit of task ${id} is not in this repository, so its work is not in your files.`);
  }
  return commits;
}

/** Merges them all. The last conflict is left open for the agent; git allows one, so earlier ones are committed. */
async function catchUp(worktree: Worktree, commits: string[]): Promise<string[]> {
  const { dir, branch } = worktree;
  const message = `Merge into ${branch}`;
  const conflicts: string[] = [];
  for (const commit of commits) {
    if (await isAncestor(dir, commit, "HEAD")) continue;
    if (await resolveRevision(dir, "MERGE_HEAD")) await commitMerge(worktree, message);
    const failure = await merge(dir, commit, { message, fastForward: true });
    if (failure?.conflicts.length === 0) throw new GitError(`Cannot merge ${commit}: ${failure.message}`);
    conflicts.push(...(failure?.conflicts ?? []));
  }
  return conflicts;
}

/** Clears the lock that a killed git leaves. It throws if the folder is no worktree now: git would then use one above it. */
async function reclaim({ dir }: Worktree): Promise<void> {
  if (!existsSync(join(dir, ".git"))) throw new UserError(`The agent removed ${join(dir, ".git")}.`);
  await rm(resolve(dir, await git(dir, ["rev-parse", "--git-path", "index.lock"])), { force: true });
}

async function checkOutBranch(slot: InRepository, worktree: Worktree, brief: Brief): Promise<void> {
  const { repository, options } = slot;
  const { dir, branch } = worktree;
  // A runner that was killed leaves its worktree behind, with work in it.
  if (existsSync(join(dir, ".git")) && (await findRoot(dir))) await reclaim(worktree).then(() => saveWork(worktree));
  await removeWorktree(repository, dir);
  await archiveEarlierBranch(slot, brief.taskId, branch);
  const elsewhere = await checkedOutAt(repository, branch);
  if (elsewhere) throw new UserError(`The branch ${branch} is checked out in ${elsewhere}.`);
  const { commit } = brief.state;
  const start = (await hasCommit(repository, commit)) ? String(commit) : await tipOf(repository, options.land);
  await moveBranch(repository, branch, { to: start });
  await addWorktree(repository, dir, { branch });
}

/** Brings the branch up to date and sets it up. Returns the notices for the agent. */
async function prepare(slot: InRepository, held: HeldJob, worktree: Worktree): Promise<string[]> {
  const { dir } = worktree;
  const notices: string[] = [];
  const base = await tipOf(slot.repository, slot.options.land);
  const conflicts = await catchUp(worktree, await upstreams(slot, held.job.brief, notices));
  await beginWork(worktree);
  const tree = await hashWorkingTree(dir);
  const unresolved = [...new Set([...conflicts, ...(await unresolvedFiles(dir, tree, base))])];
  if (unresolved.length > 0)
    notices.push(
      `Merging newer work left conflicts in: ${listPaths(unresolved)}. Resolve them, keeping both sides' intent.`,
    );
  if (slot.options.setup === undefined) return notices;

  const failed = await runSetup(slot, { cwd: dir, signal: held.signal, log: held.log });
  await beginWork(worktree);
  if (!failed) return notices;
  if ((await changedPaths(dir, base, tree)).length === 0) throw new UserError(describeExit("--setup", failed));
  return [...notices, `The set-up command ${failed.how}:\n${excerpt(failed.output, SETUP_OUTPUT_CHARS)}`];
}

/** An agent may merge the landing branch itself. Returns a function that keeps what came with it out of its changes. */
async function followLanding({ dir, task }: Worktree, land: string | undefined): Promise<() => Promise<void>> {
  const mergeBase = async (): Promise<string> => {
    const heads = ["HEAD", ...((await resolveRevision(dir, "MERGE_HEAD")) ? ["MERGE_HEAD"] : [])];
    return land ? (await tryGit(dir, ["merge-base", `refs/heads/${land}`, ...heads])).stdout.trim() : "";
  };
  let known = await mergeBase();
  return async () => {
    const base = await mergeBase();
    if (!base || !known || base === known || !(await isAncestor(dir, known, base))) return;
    const { reported } = taskRefs(task.taskId);
    await git(dir, ["update-ref", reported, await undoChanges(dir, reported, { from: base, to: known })]);
    known = base;
  };
}

async function inWorktree(slot: InRepository, held: HeldJob, work: (place: Workplace) => Promise<void>): Promise<void> {
  const { brief } = held.job;
  const name = `task-${brief.taskId}`;
  const worktree = { dir: join(slot.folder, name), task: brief, branch: `muster/${name}` };
  await checkOutBranch(slot, worktree, brief);
  // If this throws, nothing but merges and set-up is lost.
  const notices = await prepare(slot, held, worktree).catch(async (error: unknown) => {
    await removeWorktree(slot.repository, worktree.dir);
    throw error;
  });
  const found = await hashWorkingTree(worktree.dir);
  const follow = await followLanding(worktree, slot.options.land);
  try {
    await work({ checkout: worktree, notices, settle: () => reclaim(worktree).then(follow) });
  } finally {
    await reclaim(worktree);
    // An open conflict that nobody touched is better made again than committed.
    if ((await hashWorkingTree(worktree.dir)) !== found) await saveWork(worktree);
    await removeWorktree(slot.repository, worktree.dir);
  }
}

/** Runs `work` in the task's worktree, or else in the user's checkout. Whatever happens, its changes are committed. */
export async function inWorkplace(slot: Slot, held: HeldJob, work: (place: Workplace) => Promise<void>): Promise<void> {
  const placed = slot as InRepository;
  const { root, shared } = placed.repository;
  if (slot.options.worktree) {
    // The task's last holder may still be putting its work away.
    const lock = join(shared, `task-${held.taskId}.lock`);
    return withLock(lock, () => inWorktree(placed, held, work), held.signal);
  }
  const checkout = { dir: root, task: held.job.brief };
  await archiveEarlierBranch(placed, held.taskId, `muster/task-${held.taskId}`);
  await beginWork(checkout);
  await work({ checkout, notices: [], settle: async () => {} }).finally(() => saveWork(checkout));
}
