import { git, isAncestor, tryGit } from "../../git/exec.ts";
import { resolveRevisions } from "../../git/revisions.ts";
import { historyRefs } from "../../git/task-refs.ts";
import type { CommitContext } from "./context.ts";

/** What a worker handed in. */
export interface Submission {
  commit: string;
  /** The latest commit before it that holds none of the task's work. */
  base: string;
  /** The commit from which a runner first started the task, if one did. */
  start: string | undefined;
  changed: boolean;
}

/** Finds where the task's own work begins. `tip` is the landing branch's, or else the user's HEAD. */
export async function readSubmission(
  context: Pick<CommitContext, "repository" | "task">,
  commit: string,
  tip: string,
): Promise<Submission> {
  const { root } = context.repository;
  const { id, createdAt } = context.task;
  const { start, base: noted } = await resolveRevisions(root, historyRefs(id));
  const fork = (await tryGit(root, ["merge-base", tip, commit])).stdout.trim() || tip;
  let base = fork;
  if (noted && (await isAncestor(root, noted, commit)) && (fork === commit || (await isAncestor(root, fork, noted)))) {
    base = noted;
  } else if (fork === commit) {
    // A worker with no runner may commit straight onto the user's branch.
    const before = `--min-age=${Math.floor(Date.parse(createdAt) / 1000)}`;
    base = (await git(root, ["rev-list", "--max-count=1", "--first-parent", before, commit])) || commit;
  }
  const trees = await resolveRevisions(root, { before: `${base}^{tree}`, after: `${commit}^{tree}` });
  return { commit, base, start, changed: trees.before !== trees.after };
}
