import { alwaysAsks } from "../common/check-paths.ts";
import { type Branches, localBranches } from "./branches.ts";
import { GitError, git, isAncestor, resolveRevision, tryGit } from "./exec.ts";
import type { Remote } from "./remote.ts";
import { historyRefs } from "./task-refs.ts";
import { changedPaths } from "./tree.ts";

/** A verifier on another machine needs these to tell what is the task's own work. */
function historyOf(branch: string): string[] {
  const [, id] = /^muster\/task-(\d+)$/.exec(branch) ?? [];
  return id ? Object.values(historyRefs(Number(id))) : [];
}

/** Where a task's branch is kept when other work takes its name. */
export function setAsideAs(branch: string, tip: string): string {
  return `${branch}-${tip.slice(0, 12)}`;
}

/** A ref that is no branch starts no CI. */
function quietRef(branch: string): string {
  return `refs/muster/branches/${branch}`;
}

/** The branches of a remote, for runners that share nothing else. */
export function remoteBranches(root: string, remote: Remote): Branches {
  const local = localBranches(root);

  /** So that `git merge night` works here too. Git refuses if that branch is checked out, or has commits of its own. */
  async function mirror(branch: string, tip: string | undefined): Promise<void> {
    if (!tip || branch === remote.trunk || branch.startsWith("muster/") || (await local.tip(branch)) === tip) return;
    await tryGit(root, ["fetch", "--quiet", "--no-write-fetch-head", ".", `${tip}:refs/heads/${branch}`]);
  }

  /** A push runs the workflows that it holds, with the repository's secrets. Nobody has accepted an agent's yet. */
  async function changesWorkflows(commit: string): Promise<boolean> {
    const trunk = `refs/remotes/${remote.name}/${remote.trunk}`;
    const fork = (await tryGit(root, ["merge-base", trunk, commit])).stdout.trim();
    return !fork || (await changedPaths(root, fork, commit)).some(alwaysAsks);
  }

  return {
    async tip(branch) {
      const tip = await remote.tip(branch);
      await mirror(branch, tip);
      return tip;
    },

    async move(branch, { from, to }) {
      if (from && !(await isAncestor(root, from, to)))
        throw new GitError(`${branch} on ${remote.name} only moves forward, and ${to} does not hold ${from}.`);
      const pushed = await remote.push([{ ref: `refs/heads/${branch}`, from: from ?? "", to }]);
      // The push may have arrived though its reply did not.
      const tip = pushed.ok ? to : await remote.tip(branch);
      await mirror(branch, tip);
      if (pushed.ok) return true;
      if (tip === from) throw remote.failure(`move ${branch} on`, pushed);
      return from !== undefined && from !== to && tip !== undefined && isAncestor(root, to, tip);
    },

    async publish(branch) {
      const to = await git(root, ["rev-parse", `refs/heads/${branch}`]);
      const ref = (await changesWorkflows(to)) ? quietRef(branch) : `refs/heads/${branch}`;
      const history = [];
      for (const name of historyOf(branch)) {
        const id = await resolveRevision(root, name);
        if (id) history.push({ ref: name, to: id, replace: true });
      }
      if ((await remote.push([{ ref, to }, ...history])).ok) return;
      // It may hold an earlier board's task, or work that a runner pushed and never reported. That is kept.
      const from = (await remote.fetch([ref])).get(ref);
      const aside = from && !(await isAncestor(root, from, to)) ? [{ ref: setAsideAs(ref, from), to: from }] : [];
      const again = await remote.push([{ ref, from: from ?? "", to }, ...aside, ...history]);
      if (!again.ok) throw remote.failure(`push ${branch} to`, again);
    },

    async obtain(branch) {
      const refs = [`refs/heads/${branch}`, quietRef(branch)];
      await remote.fetch([...refs, ...refs.map((ref) => `${ref}-*`), ...historyOf(branch)]);
    },

    async remove(branch, at) {
      await local.remove(branch, at);
      const history = historyOf(branch).map((ref) => ({ ref, to: "" }));
      const gone = [];
      for (const [ref, from] of await remote.fetch([`refs/heads/${branch}`, quietRef(branch)]))
        if (await isAncestor(root, from, at)) gone.push({ ref, from, to: "" });
      if (gone.length > 0) await remote.push([...gone, ...history]);
    },
  };
}
