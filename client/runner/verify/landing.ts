import type { Brief } from "../../../worker/protocol/brief.ts";
import { listPaths } from "../../common/excerpt.ts";
import { UserError } from "../../common/user-error.ts";
import { commitSubject } from "../../git/checkout.ts";
import { resolveRevision, tryGit } from "../../git/exec.ts";
import { merge, unresolvedFiles } from "../../git/merge.ts";
import { checkedOutAt, isBeingRebased, moveBranch, type Repository, tipOf } from "../../git/repository.ts";
import { say } from "../log.ts";

/** Makes the landing branch from HEAD, unless it exists. */
export async function openLandingBranch(repository: Repository, branch: string): Promise<void> {
  const wellFormed = (await tryGit(repository.root, ["check-ref-format", `refs/heads/${branch}`])).ok;
  if (!wellFormed || /^(-|HEAD$|muster$|muster\/task-)/.test(branch))
    throw new UserError(`--land cannot use "${branch}" as the name of a branch.`);
  if (await resolveRevision(repository.root, `refs/heads/${branch}`)) return;
  if (await moveBranch(repository, branch, { to: await tipOf(repository) }))
    say("muster", `made the branch ${branch} from HEAD`);
}

/** Moving a branch under a checkout would make that checkout's files look like an undoing of what landed. */
export async function landingObstacle(repository: Repository, branch: string): Promise<string | undefined> {
  const dir = await checkedOutAt(repository, branch);
  if (dir) return `The branch ${branch} is checked out in ${dir}, and landing on it would disturb that checkout.`;
  return isBeingRebased(repository, branch)
    ? `The branch ${branch} is being rebased, and an abort would drop what lands on it.`
    : undefined;
}

/** Refuses a branch that is in use, with the ways out. */
export async function expectLandable(repository: Repository, branch: string): Promise<void> {
  const obstacle = await landingObstacle(repository, branch);
  if (!obstacle) return;
  const other = branch === "night" ? "landed" : "night";
  const elsewhere = `Give \`run\` and \`verify\` \`--land ${other}\`, and take the work later with \`git merge ${other}\`.`;
  const free = isBeingRebased(repository, branch)
    ? "Or finish the rebase, and switch away."
    : `Or run \`git switch --detach\` there, which changes no file, and \`git switch ${branch}\` to see what has landed.`;
  throw new UserError(`${obstacle} ${elsewhere} ${free}`);
}

/** Merges a task's commit into `dir`, a checkout of `tip`. Returns why the task must go back, if it must. */
export async function mergeForLanding(
  dir: string,
  { brief, commit, branch, tip }: { brief: Brief; commit: string; branch: string; tip: string },
): Promise<string | undefined> {
  const message = `Land task ${brief.taskId}: ${commitSubject(brief.title)}`;
  const failure = await merge(dir, commit, { message, fastForward: false });
  if (failure?.conflicts.length === 0) return `Commit ${commit} cannot be merged onto ${branch}: ${failure.message}`;
  if (failure) {
    const remedy = `Merge ${branch} into the work, and resolve them. \`muster run --land ${branch}\` starts that merge itself.`;
    return `Commit ${commit} conflicts with ${branch} (${tip}) in: ${listPaths(failure.conflicts)}.\n${remedy}`;
  }
  const marked = await unresolvedFiles(dir, "HEAD", tip);
  return marked.length > 0 ? `Conflict markers are left in: ${listPaths(marked)}.` : undefined;
}
