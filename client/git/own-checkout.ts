// A checkout of the runner's has two git folders. The one inside it is the agent's: a repository of its own, which the
// runner writes once and never trusts. The runner's is a linked worktree of the user's repository, kept beside it.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { gitPath, makeBorrower, settings } from "./borrower.ts";
import { copyInto, leadsElsewhere } from "./copies.ts";
import { GitError, git, tryGit } from "./exec.ts";
import { guards } from "./guard.ts";
import { type Repository, withWorktrees } from "./repository.ts";
import { type Prepared, readPrepared, stageWork } from "./staging.ts";
import { fillSubmodules } from "./submodules.ts";

export type Position = { branch: string } | { commit: string };

/** A checkout is whole, and git consults no other program and no nested repository about it. */
const SWITCHED_OFF = [
  ...["core.fsmonitor", "core.sparseCheckout", "index.sparse", "core.splitIndex", "core.untrackedCache"],
  ...["core.ignoreStat", "core.safecrlf", "submodule.recurse", "rerere.enabled", "merge.autoStash"],
];

/** The runner's own folder for a checkout. A sandbox must not let anything write there. */
export function besideCheckout(dir: string): string {
  return `${dir}.runner`;
}

/** A filter or merge driver runs in the checkout, where the script that it names may be the agent's. LFS runs none. */
async function safeConfig(root: string): Promise<string[]> {
  const drivers = await settings(root, "^(filter\\..*\\.(clean|smudge|process|required)|merge\\..*\\.driver)$");
  const replaced = drivers
    .filter(([name]) => !name.startsWith("filter.lfs."))
    .map(([name]) => `${name}=${name.startsWith("merge.") ? "git merge-file %A %O %B" : ""}`);
  return [...SWITCHED_OFF.map((name) => `${name}=false`), ...replaced].flatMap((setting) => ["-c", setting]);
}

async function guard(repository: Repository, dir: string): Promise<string> {
  const beside = besideCheckout(dir);
  const gitDir = resolve(beside, readFileSync(join(beside, ".git"), "utf8").replace(/^gitdir: |\n$/g, ""));
  const PATH = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter);
  guards.set(dir, {
    env: { GIT_DIR: gitDir, GIT_WORK_TREE: dir, PATH },
    config: await safeConfig(repository.root),
    index: join(gitDir, "index"),
    stage: (index) => stageWork(repository, dir, readPrepared(beside), index),
  });
  return gitDir;
}

export async function closeCheckout(repository: Repository, dir: string): Promise<void> {
  const beside = besideCheckout(dir);
  // The record goes first: a checkout that is half removed must not be taken for work.
  const known = existsSync(beside) ? beside : dir;
  for (const path of [beside, dir]) await rm(path, { recursive: true, force: true, maxRetries: 3 });
  guards.delete(dir);
  await withWorktrees(repository, () => tryGit(repository.root, ["worktree", "remove", "--force", "--force", known]));
}

/** Puts a commit's files in `dir`, in place of anything that is there. They can then be merged into, and furnished. */
export async function openFiles(repository: Repository, dir: string, at: Position): Promise<void> {
  const beside = besideCheckout(dir);
  if (existsSync(dir) || existsSync(beside)) await closeCheckout(repository, dir);
  const what = "branch" in at ? [beside, at.branch] : ["--detach", beside, at.commit];
  // A kill may have left this path on git's list. The caller knows that the branch is not in use elsewhere.
  const add = ["worktree", "add", "--quiet", "--no-checkout", "--force", "--force", ...what];
  await withWorktrees(repository, () => git(repository.root, add));
  await mkdir(dir);
  await guard(repository, dir);
  await git(dir, ["read-tree", "--reset", "-u", "HEAD"]);
}

/** Adds what a program expects to find: a `.git`, submodules and the copied files. Returns the folder to run it in. */
export async function furnish(repository: Repository, dir: string, branch?: string): Promise<string> {
  const { root, prefix, copy } = repository;
  await makeBorrower(root, dir, { commit: await git(dir, ["rev-parse", "HEAD"]), branch });
  await copyFile(await gitPath(dir, "index"), join(dir, ".git", "index"));
  const merging = await tryGit(dir, ["rev-parse", "--verify", "--quiet", "MERGE_HEAD"]);
  if (merging.ok) await copyFile(await gitPath(dir, "MERGE_HEAD"), join(dir, ".git", "MERGE_HEAD"));
  await fillSubmodules(root, dir);
  await copyInto(dir, root, copy);
  if (leadsElsewhere(dir, `${prefix}file`)) throw new GitError(`${prefix} is not a folder in this commit.`);
  const cwd = resolve(dir, prefix);
  mkdirSync(cwd, { recursive: true });
  return cwd;
}

/** Takes up a checkout that a killed runner left. Returns what setup had made, if an agent may have worked there. */
export async function reopenCheckout(repository: Repository, dir: string): Promise<Prepared | undefined> {
  const beside = besideCheckout(dir);
  const prepared = readPrepared(beside);
  if (!prepared || !existsSync(dir) || !existsSync(join(beside, ".git"))) return undefined;
  const gitDir = await guard(repository, dir);
  await rm(join(gitDir, "index.lock"), { force: true });
  return existsSync(gitDir) ? prepared : undefined;
}

/** Runs `work` in a clean checkout of a commit, which is then thrown away. It is given the folder to run programs in. */
export async function withCheckout<Value>(
  repository: Repository,
  { dir, commit }: { dir: string; commit: string },
  work: (cwd: string) => Promise<Value>,
): Promise<Value> {
  try {
    await openFiles(repository, dir, { commit });
    return await work(await furnish(repository, dir));
  } finally {
    await closeCheckout(repository, dir);
  }
}
