import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { withLock } from "../common/locks.ts";
import { readIfPresent } from "../common/private-files.ts";
import { UserError } from "../common/user-error.ts";
import { findRoot, git, resolveRevision, tryGit } from "./exec.ts";

export interface Repository {
  /** The top of the user's own checkout. */
  root: string;
  /** A folder in its `.git`, for what all runners on this repository share. */
  shared: string;
}

export async function openRepository(dir: string): Promise<Repository> {
  const root = await findRoot(dir);
  if (!root) throw new UserError(`${dir} is not in a git repository. Pass --repo DIR, or run \`git init\`.`);
  return { root, shared: resolve(root, await git(root, ["rev-parse", "--git-common-dir"]), "muster") };
}

/** The tip of a branch, or else the user's HEAD. */
export async function tipOf({ root }: Repository, branch?: string): Promise<string> {
  const tip = await resolveRevision(root, branch === undefined ? "HEAD" : `refs/heads/${branch}`);
  if (tip) return tip;
  throw new UserError(branch ? `${root} has no branch ${branch}.` : `${root} has no commit yet. Make one first.`);
}

export function isCommitId(value: unknown): value is string {
  return typeof value === "string" && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(value);
}

/** A worker writes these ids, so only a full id of a commit that is here may ever reach git as a revision. */
export async function hasCommit({ root }: Repository, value: unknown): Promise<boolean> {
  return isCommitId(value) && (await resolveRevision(root, `${value}^{commit}`)) === value;
}

/** Git fails when it reads the list of worktrees while another git is adding one. */
function withWorktrees<Value>(repository: Repository, work: () => Promise<Value>): Promise<Value> {
  return withLock(join(repository.shared, "worktrees.lock"), work);
}

export async function removeWorktree(repository: Repository, dir: string): Promise<void> {
  await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  await withWorktrees(repository, () => tryGit(repository.root, ["worktree", "remove", "--force", "--force", dir]));
}

/** Makes a clean checkout in `dir`, in place of anything that is there. */
export async function addWorktree(
  repository: Repository,
  dir: string,
  at: { branch: string } | { commit: string },
): Promise<void> {
  await removeWorktree(repository, dir);
  const what = "branch" in at ? [dir, at.branch] : ["--detach", dir, at.commit];
  await withWorktrees(repository, () => git(repository.root, ["worktree", "add", "--quiet", ...what]));
}

/** Runs `work` in a clean checkout of a commit, which is then thrown away. */
export async function withCheckout<Value>(
  repository: Repository,
  { dir, commit }: { dir: string; commit: string },
  work: () => Promise<Value>,
): Promise<Value> {
  await addWorktree(repository, dir, { commit });
  return work().finally(() => removeWorktree(repository, dir));
}

/** The working tree that has this branch checked out, if one has. */
export async function checkedOutAt(repository: Repository, branch: string): Promise<string | undefined> {
  const list = await withWorktrees(repository, () => git(repository.root, ["worktree", "list", "--porcelain"]));
  const entries = list.split("\n\n").map((entry) => entry.split("\n"));
  return entries.find((lines) => lines.includes(`branch refs/heads/${branch}`))?.[0]?.slice("worktree ".length);
}

/** A checkout that is rebasing a branch lists as detached. */
export function isBeingRebased({ shared }: Repository, branch: string): boolean {
  const common = dirname(shared);
  const linked = join(common, "worktrees");
  const folders = [common, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])];
  return folders
    .flatMap((folder) => ["rebase-merge", "rebase-apply"].map((state) => join(folder, state, "head-name")))
    .some((path) => existsSync(path) && readIfPresent(path)?.trim() === `refs/heads/${branch}`);
}

/** Moves a branch only if it is still at `from`, or, with no `from`, makes it only if it is missing. */
export async function moveBranch(
  repository: Repository,
  branch: string,
  { from, to }: { from?: string; to: string },
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const { ok, stderr } = await tryGit(repository.root, ["update-ref", "-m", "muster", ref, to, from ?? ""]);
  if (ok || (await resolveRevision(repository.root, ref)) !== from) return ok;
  throw new UserError(`Cannot move the branch ${branch}: ${stderr.trim()}`);
}
