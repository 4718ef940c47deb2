import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { withholdPushCredentials } from "../common/environment.ts";
import { withLock } from "../common/locks.ts";
import { readIfPresent } from "../common/private-files.ts";
import { UserError } from "../common/user-error.ts";
import { type Branches, localBranches } from "./branches.ts";
import { pathToCopy } from "./copies.ts";
import { credentialStores } from "./credential-stores.ts";
import { findRoot, git, resolveRevision } from "./exec.ts";
import { Remote } from "./remote.ts";
import { remoteBranches } from "./remote-branches.ts";

export interface Repository {
  /** The top of the user's own checkout. */
  root: string;
  /** The subfolder in which agents, setup and checks run: empty, or a path from the root that ends in a slash. */
  prefix: string;
  /** A folder in its `.git`, for what all runners on this repository share. */
  shared: string;
  /** Paths from the root that each checkout gets a copy of. */
  copy: string[];
  branches: Branches;
  /** Where `branches` are, if not here. */
  remote?: Remote;
  /** With a remote: the paths through which a program could push. */
  hidden?: string[];
}

/** The paths in `copy` start at `dir`. */
export async function openRepository(dir: string, { copy = [] }: { copy?: string[] } = {}): Promise<Repository> {
  const root = await findRoot(dir);
  if (!root) throw new UserError(`${dir} is not in a git repository. Pass --repo DIR, or run \`git init\`.`);
  const prefix = await git(dir, ["rev-parse", "--show-prefix"]);
  const shared = resolve(root, await git(root, ["rev-parse", "--git-common-dir"]), "muster");
  const copied = copy.map((name) => pathToCopy(root, resolve(root, prefix, name)));
  return { root, prefix, shared, copy: copied, branches: localBranches(root) };
}

/** The same repository, with the branches of one of its remotes. From now on no child gets the credential that pushes. */
export async function withRemote(repository: Repository, name: string): Promise<Repository & { remote: Remote }> {
  const { root } = repository;
  withholdPushCredentials();
  const remote = await Remote.open(repository, name);
  return { ...repository, remote, branches: remoteBranches(root, remote), hidden: await credentialStores(root) };
}

/** The tip of a branch, or else of the remote's default branch, or else the user's HEAD. */
export async function tipOf({ root, branches, remote }: Repository, branch = remote?.trunk): Promise<string> {
  const tip = await (branch === undefined ? resolveRevision(root, "HEAD") : branches.tip(branch));
  if (tip) return tip;
  throw new UserError(
    branch ? `${remote?.name ?? root} has no branch ${branch}.` : `${root} has no commit yet. Make one first.`,
  );
}

export function isCommitId(value: unknown): value is string {
  return typeof value === "string" && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(value);
}

/** A worker writes these ids, so only a full id of a commit that is here may ever reach git as a revision. */
export async function hasCommit({ root }: Repository, value: unknown): Promise<boolean> {
  return isCommitId(value) && (await resolveRevision(root, `${value}^{commit}`)) === value;
}

/** Git fails when it reads the list of worktrees while another git is adding one. */
export function withWorktrees<Value>(repository: Repository, work: () => Promise<Value>): Promise<Value> {
  return withLock(join(repository.shared, "worktrees.lock"), work);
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

/** Held while a task's checkout is open. Its last holder may still be putting its work away. */
export function taskLock({ shared }: Repository, taskId: number): string {
  return join(shared, `task-${taskId}.lock`);
}
