import { UserError } from "../common/user-error.ts";
import { resolveRevision, tryGit } from "./exec.ts";

/** Where workers and verifiers exchange commits. Each commit that it names is in the local repository on return. */
export interface Branches {
  tip(branch: string): Promise<string | undefined>;
  /** Moves a branch only if it is still at `from`, or, with no `from`, makes it only if it is missing. */
  move(branch: string, change: { from?: string; to: string }): Promise<boolean>;
  /** Offers a task's local branch to other runners. It is called before a commit of it is reported to the board. */
  publish(branch: string): Promise<void>;
  /** Brings in what another runner has published of a task's branch, if anything. */
  obtain(branch: string): Promise<void>;
  /** Deletes a task's branch, if it is still at this commit. */
  remove(branch: string, at: string): Promise<void>;
}

/** Marks Muster's own moves in a branch's reflog. */
export const REFLOG_MESSAGE = "muster";

/** Begins the name of a branch that one task lands on, to be offered as a pull request. */
export const PULL_BRANCH = "muster/pr-";

export function taskBranch(taskId: number): string {
  return `muster/task-${taskId}`;
}

/** The branches of the user's repository, for runners that share one disk. */
export function localBranches(root: string): Branches {
  const tip = (branch: string): Promise<string | undefined> => resolveRevision(root, `refs/heads/${branch}`);
  return {
    tip,
    async move(branch, { from, to }) {
      const args = ["update-ref", "-m", REFLOG_MESSAGE, `refs/heads/${branch}`, to, from ?? ""];
      const { ok, stderr } = await tryGit(root, args);
      if (ok || (await tip(branch)) !== from) return ok;
      throw new UserError(`Cannot move the branch ${branch}: ${stderr.trim()}`);
    },
    async publish() {},
    async obtain() {},
    async remove(branch, at) {
      await tryGit(root, ["update-ref", "-d", `refs/heads/${branch}`, at]);
    },
  };
}
