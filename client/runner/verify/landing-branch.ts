import { join } from "node:path";
import { listPaths } from "../../common/excerpt.ts";
import { withLock } from "../../common/locks.ts";
import { readIfPresent, writePrivate } from "../../common/private-files.ts";
import { UserError } from "../../common/user-error.ts";
import { REFLOG_MESSAGE } from "../../git/branches.ts";
import { commitTree } from "../../git/commit.ts";
import { git, isAncestor, resolveRevision, tryGit } from "../../git/exec.ts";
import { mergeCommits } from "../../git/merge.ts";
import { checkedOutAt, isBeingRebased, type Repository, tipOf } from "../../git/repository.ts";
import { workFolder } from "../folders.ts";
import { say } from "../log.ts";

const LONG_LIVED = /^(main|master|trunk|dev|develop)$/;

/** Moving a branch under a checkout would make that checkout's files look like an undoing of what landed. */
export async function landingObstacle(repository: Repository, branch: string): Promise<string | undefined> {
  if (repository.remote) return undefined;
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

/** Holds the name of the user's branch from which Muster made a landing branch. */
function sourceFile({ shared }: Repository, branch: string): string {
  return join(shared, "sources", encodeURIComponent(branch));
}

/** On a remote, this ref says that Muster made the branch. Every machine can read it, with whatever disk. */
function madeMark(branch: string): string {
  return `refs/muster/landing/${branch}`;
}

async function currentBranch({ root }: Repository): Promise<string> {
  return (await tryGit(root, ["symbolic-ref", "--quiet", "HEAD"])).stdout.trim() || "HEAD";
}

/**
 * The user's ref that a landing branch keeps up with. A branch of the user's own has none, for that would carry a
 * feature into `main`, unless the user has been merging what Muster landed there.
 */
async function sourceOf(repository: Repository, branch: string, tip: string): Promise<string | undefined> {
  const { root, remote } = repository;
  if (remote) {
    const refs = await remote.fetch([madeMark(branch), `refs/heads/${remote.trunk}`]);
    return refs.has(madeMark(branch)) ? `refs/remotes/${remote.name}/${remote.trunk}` : undefined;
  }
  const current = await currentBranch(repository);
  const recorded = readIfPresent(sourceFile(repository, branch));
  if (recorded !== undefined)
    return (await isAncestor(root, tip, "HEAD")) || !(await resolveRevision(root, recorded)) ? current : recorded;
  if (LONG_LIVED.test(branch) || (await resolveRevision(root, `${branch}@{upstream}`))) return undefined;
  const { stdout } = await tryGit(root, ["log", "--walk-reflogs", "--format=%H %gs", `refs/heads/${branch}`, "--"]);
  const first = stdout.split("\n").findLast((line) => line.endsWith(` ${REFLOG_MESSAGE}`));
  return first && (await isAncestor(root, first.split(" ")[0] as string, "HEAD")) ? current : undefined;
}

/** A commit with all of `tip` and all of `latest`. */
async function joined(repository: Repository, branch: string, tip: string, latest: string): Promise<string> {
  const { root } = repository;
  if (await isAncestor(root, tip, latest)) return latest;
  // The user squashed or rebased the branch's work.
  const trees = (await git(root, ["log", "--format=%T", `${tip}..${latest}`])).split("\n");
  const squashed = trees.includes(await git(root, ["rev-parse", `${tip}^{tree}`]));
  if (squashed) return commitTree(root, `${latest}^{tree}`, [tip, latest], `Merge your commits into ${branch}`);
  const scratch = join(workFolder(root), `follow-${encodeURIComponent(branch)}`);
  const { tree, conflicts } = await mergeCommits(repository, { scratch, ours: tip, theirs: latest });
  if (tree) return commitTree(root, tree, [tip, latest], `Merge your commits into ${branch}`);
  throw new UserError(
    `Your latest commits conflict with work on ${branch} that you have not merged, in: ${listPaths(conflicts)}. ` +
      `Take that work with \`git merge ${branch}\`, or set it aside with \`git branch --move ${branch} ${branch}-old\`.`,
  );
}

/** Brings the user's new commits onto the landing branch, and keeps what the user has not merged yet. */
export function followUser(repository: Repository, branch: string): Promise<void> {
  const { root, shared, branches } = repository;
  return withLock(join(shared, "landings.lock"), async () => {
    const tip = await tipOf(repository, branch);
    const source = await sourceOf(repository, branch, tip);
    const latest = source && (await resolveRevision(root, source));
    if (!source || !latest || (await isAncestor(root, latest, tip))) return;
    if (await landingObstacle(repository, branch)) return;
    if (!(await branches.move(branch, { from: tip, to: await joined(repository, branch, tip, latest) }))) return;
    writePrivate(sourceFile(repository, branch), source);
    say("muster", `brought ${branch} up to date with ${source.replace(/^refs\/(heads|remotes)\//, "")}`);
  });
}

/** Makes the landing branch from HEAD, or brings the one that exists up to date. */
export async function openLandingBranch(repository: Repository, branch: string): Promise<void> {
  const wellFormed = (await tryGit(repository.root, ["check-ref-format", `refs/heads/${branch}`])).ok;
  if (!wellFormed || /^(-|HEAD$|muster$|muster\/task-)/.test(branch))
    throw new UserError(`--land cannot use "${branch}" as the name of a branch.`);
  if (await repository.branches.tip(branch)) return followUser(repository, branch);
  const { remote } = repository;
  const to = await tipOf(repository);
  await remote?.push([{ ref: madeMark(branch), to, replace: true }]);
  if (!(await repository.branches.move(branch, { to }))) return;
  writePrivate(sourceFile(repository, branch), await currentBranch(repository));
  say("muster", `made the branch ${branch} from ${remote ? `${remote.name}/${remote.trunk}` : "HEAD"}`);
}
