import { type Branches, localBranches } from "./branches.ts";
import { GitError, git, isAncestor, resolveRevision, tryGit } from "./exec.ts";
import type { Remote } from "./remote.ts";
import { historyRefs } from "./task-refs.ts";

/** A verifier on another machine needs these to tell what is the task's own work. */
function historyOf(branch: string): string[] {
  const [, id] = /^muster\/task-(\d+)$/.exec(branch) ?? [];
  return id ? Object.values(historyRefs(Number(id))) : [];
}

/** Where a task's branch is kept when other work takes its name. */
export function setAsideAs(branch: string, tip: string): string {
  return `${branch}-${tip.slice(0, 12)}`;
}

/** The branches of a remote, for runners that share nothing else. */
export function remoteBranches(root: string, remote: Remote): Branches {
  const local = localBranches(root);

  /** So that `git merge night` works here too. Git refuses if that branch is checked out, or has commits of its own. */
  async function mirror(branch: string, tip: string | undefined): Promise<void> {
    if (!tip || branch === remote.trunk || branch.startsWith("muster/") || (await local.tip(branch)) === tip) return;
    await tryGit(root, ["fetch", "--quiet", "--no-write-fetch-head", ".", `${tip}:refs/heads/${branch}`]);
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
      const ref = `refs/heads/${branch}`;
      const to = await git(root, ["rev-parse", ref]);
      const history = [];
      for (const name of historyOf(branch)) {
        const id = await resolveRevision(root, name);
        if (id) history.push({ ref: name, to: id, replace: true });
      }
      if ((await remote.push([{ ref, to }, ...history])).ok) return;
      // It may hold an earlier board's task, or work that a runner pushed and never reported. That is kept.
      const from = await remote.tip(branch);
      const aside = from && !(await isAncestor(root, from, to)) ? [{ ref: setAsideAs(ref, from), to: from }] : [];
      const again = await remote.push([{ ref, from: from ?? "", to }, ...aside, ...history]);
      if (!again.ok) throw remote.failure(`push ${branch} to`, again);
    },

    async obtain(branch) {
      await remote.fetch([`refs/heads/${branch}`, `refs/heads/${branch}-*`, ...historyOf(branch)]);
    },

    async remove(branch, at) {
      await local.remove(branch, at);
      const history = historyOf(branch).map((ref) => ({ ref, to: "" }));
      await remote.push([{ ref: `refs/heads/${branch}`, from: at, to: "" }, ...history]);
    },
  };
}
