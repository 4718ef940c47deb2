// With one pull request for each task, each task lands on a branch of its own.
import { join } from "node:path";
import { listPaths } from "../common/excerpt.ts";
import { PULL_BRANCH } from "../git/branches.ts";
import { commitTree } from "../git/commit.ts";
import { isAncestor, tryGit } from "../git/exec.ts";
import { mergeCommits } from "../git/merge.ts";
import { hasCommit, tipOf } from "../git/repository.ts";
import { workFolder } from "../runner/folders.ts";
import { isRefusal } from "../sdk/errors.ts";
import type { Task } from "../sdk/index.ts";
import { allPages } from "../sdk/pages.ts";
import type { Bridge } from "./bridge.ts";
import { lastCarrier, pullsFrom } from "./carriers.ts";
import type { Pull } from "./replies.ts";
import { markOf } from "./texts.ts";

/** Ids start again on a new board, and pull requests stay for ever. */
export function ownBranch({ id, createdAt }: Task): string {
  return `${PULL_BRANCH}${id}-${Date.parse(createdAt).toString(36)}`;
}

/** Brings a pull request's last commit here, even if its branch is deleted. Returns whether it could. */
async function obtainHead({ repository }: Bridge, { number, head }: Pull): Promise<boolean> {
  if (!(await hasCommit(repository, head.sha))) await repository.remote.fetch([`refs/pull/${number}/head`]);
  return hasCommit(repository, head.sha);
}

/** Whether a closed pull request held a task's work. Its text may lag behind its branch, which may have been rebased. */
export async function carried(bridge: Bridge, pull: Pull, { result, createdAt }: Task): Promise<boolean> {
  const commit = result?.landed?.commit;
  // GitHub's times are in whole seconds.
  if (!commit || !pull.closed_at || Date.parse(pull.closed_at) + 1000 < Date.parse(createdAt)) return false;
  if (markOf(pull.body).includes(commit.slice(0, 12))) return true;
  const known = (await obtainHead(bridge, pull)) && (await hasCommit(bridge.repository, commit));
  return known && isAncestor(bridge.repository.root, commit, pull.head.sha);
}

/** The branch that holds a branch's work until it is merged, and the pull request that dropped it, if one did. */
async function unmerged(bridge: Bridge, branch: string): Promise<{ branch: string; dropped?: Pull } | undefined> {
  if (!branch.startsWith(PULL_BRANCH)) return undefined;
  const [pull] = await pullsFrom(bridge, branch);
  const last = pull && (await lastCarrier(bridge, pull));
  if (last?.merged_at) return undefined;
  return { branch: last?.head.ref ?? branch, dropped: last?.state === "closed" ? last : undefined };
}

/** The branches of the done work that a task builds on, latest first. A task that landed nothing passes on its own. */
async function branchesUnder({ board }: Bridge, task: Task): Promise<string[]> {
  const get = async (id: number): Promise<Task> => (await board.getTask({ id })).task;
  const ids = new Set<number>();
  const addEdges = async ({ id, dependsOn }: Task): Promise<void> => {
    const pages = await allPages((paging) => board.listTasks({ parent: id, status: "done", ...paging }));
    for (const other of [...dependsOn, ...pages.flatMap(({ tasks }) => tasks.map(({ id }) => id))]) ids.add(other);
  };
  await addEdges(task);
  for (let above = task; above.parent; ) {
    above = await get(above.parent);
    for (const id of above.dependsOn) ids.add(id);
  }
  const landed: Task[] = [];
  for (const id of ids) {
    // A pruned task may name dependencies that are gone. A prune leaves work that is not merged.
    const other = await get(id).catch((error: unknown) => {
      if (!isRefusal(error, "not_found")) throw error;
    });
    if (other?.result?.landed) landed.push(other);
    else if (other?.status === "done") await addEdges(other);
  }
  return [...new Set(landed.sort((a, b) => b.id - a.id).map(({ result }) => result?.landed?.branch as string))];
}

/** The pull requests' branches that a task is stacked on. */
export async function stackedOn(bridge: Bridge, task: Task): Promise<{ branch: string; dropped?: Pull }[]> {
  const found = new Map<string, { branch: string; dropped?: Pull }>();
  for (const under of await branchesUnder(bridge, task)) {
    const open = await unmerged(bridge, under);
    if (open) found.set(open.branch, open);
  }
  return [...found.values()];
}

/** A commit with both, or the files in which they conflict. */
async function joinCommits(
  { repository }: Bridge,
  ours: string,
  theirs: string,
  branch: string,
): Promise<string | string[]> {
  const { root } = repository;
  if (await isAncestor(root, theirs, ours)) return ours;
  if (await isAncestor(root, ours, theirs)) return theirs;
  const scratch = join(workFolder(root), `join-${encodeURIComponent(branch)}`);
  const { tree, conflicts } = await mergeCommits(repository, { scratch, ours, theirs });
  return tree ? commitTree(root, tree, [ours, theirs], `Merge into ${branch}`) : conflicts;
}

/** Makes the branch that a task lands on. A rework goes on its original's, while that is not merged. */
export async function openPullBranch(
  bridge: Bridge,
  taskId: number,
): Promise<{ branch: string } | { question: string }> {
  const { board, repository } = bridge;
  const { branches, remote } = repository;
  const { task } = await board.getTask({ id: taskId });
  const under = await stackedOn(bridge, task);
  const [reworked] = task.reworkOf ? under : [];
  if (reworked && (await branches.tip(reworked.branch))) return { branch: reworked.branch };

  const branch = ownBranch(task);
  const from = await branches.tip(branch);
  let to = from;
  const remedy = "and then answer here. Or amend this task's dependencies.";
  for (const { branch: other, dropped } of under) {
    if (dropped)
      return { question: `It builds on ${dropped.html_url}, which was closed unmerged. Reopen that, ${remedy}` };
    const tip = await branches.tip(other);
    if (!tip) return { question: `It builds on the branch ${other}, which was deleted. Restore that, ${remedy}` };
    const both = to ? await joinCommits(bridge, to, tip, branch) : tip;
    if (typeof both !== "string")
      return { question: `The pull requests that it builds on conflict in ${listPaths(both)}. Merge them, ${remedy}` };
    to = both;
  }
  // Stacked on one branch, it takes nothing else, which would show in its diff.
  if (under.length !== 1) {
    const trunk = await tipOf(repository, remote.trunk);
    const both = to ? await joinCommits(bridge, to, trunk, branch) : trunk;
    if (typeof both === "string") to = both;
  }
  if (to && to !== from) await branches.move(branch, { from, to });
  return { branch };
}

/**
 * Brings the default branch into one that was stacked on a pull request that is now merged. After a squash git cannot
 * see that the two share that work, and would find conflicts in it.
 */
export async function restack(bridge: Bridge, branch: string, merged: Pull): Promise<void> {
  const { repository } = bridge;
  const { root, branches, remote } = repository;
  const from = await branches.tip(branch);
  const trunk = await tipOf(repository, remote.trunk);
  if (!from || !(await obtainHead(bridge, merged)) || (await isAncestor(root, merged.head.sha, trunk))) return;
  const { stdout: shared } = await tryGit(root, ["merge-base", from, merged.head.sha]);
  const subject = `Note that ${remote.trunk} has #${merged.number}`;
  const noted = await tryGit(root, ["log", "--format=%s", `${trunk}..${from}`]);
  if (!shared || noted.stdout.split("\n").includes(subject) || (await isAncestor(root, shared.trim(), trunk))) return;
  const withIt = await commitTree(root, `${trunk}^{tree}`, [trunk, merged.head.sha], subject);
  const to = await joinCommits(bridge, from, withIt, branch);
  if (typeof to === "string") await branches.move(branch, { from, to });
}

/** The merged pull requests that a task was built on. */
export async function mergedUnder(bridge: Bridge, task: Task): Promise<Pull[]> {
  const pulls: Pull[] = [];
  for (const branch of await branchesUnder(bridge, task)) {
    const [pull] = await pullsFrom(bridge, branch);
    if (pull?.merged_at && pull.base.ref === bridge.repository.remote.trunk) pulls.push(pull);
  }
  return pulls;
}
