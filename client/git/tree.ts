// Synchronous, since a hook has no time to load node:fs/promises.
import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { GitError, type GitOptions, git, gitList, tryGit } from "./exec.ts";
import { guards } from "./guard.ts";

/** Fills an index of its own, and returns that index's tree. */
export async function writeTree(
  dir: string,
  fill: (options: GitOptions, index: string) => Promise<unknown>,
): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "muster-index-"));
  const index = join(folder, "index");
  const options = { env: { GIT_INDEX_FILE: index } };
  try {
    await fill(options, index);
    return await git(dir, ["write-tree"], options);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A copy spares git from hashing unchanged files. It keeps its age, by which git knows what to look at twice. */
export async function copyIndex(dir: string, to: string): Promise<void> {
  const usual = join(dir, ".git", "index");
  const from =
    guards.get(dir)?.index ??
    (existsSync(usual) ? usual : resolve(dir, await git(dir, ["rev-parse", "--git-path", "index"])));
  const found = statSync(from, { throwIfNoEntry: false });
  if (!found) return;
  copyFileSync(from, to);
  utimesSync(to, found.atime, Math.floor(found.mtimeMs / 1000));
}

/** The hash of the working tree, with untracked files and without ignored ones. The real index is not touched. */
export function hashWorkingTree(dir: string): Promise<string> {
  return writeTree(dir, async (options, index) => {
    await copyIndex(dir, index);
    const guard = guards.get(dir);
    if (guard) return guard.stage(index);
    // Code 1 means that something was left out, such as a nested repository with no commit. The rest still counts.
    const { code, stderr } = await tryGit(dir, ["add", "--all", "--ignore-errors"], options);
    if (code !== 0 && code !== 1) throw new GitError(`git add failed in ${dir}: ${stderr.trim()}`);
  });
}

/** The paths that differ between two trees or commits, from the repository's root. A rename is two paths. */
export function changedPaths(dir: string, from: string, to: string): Promise<string[]> {
  return gitList(dir, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]);
}

/** `tree`, with each path that differs between `from` and `to` put back as `from` has it. */
export async function undoChanges(dir: string, tree: string, change: { from: string; to: string }): Promise<string> {
  const fields = await gitList(dir, ["diff-tree", "-r", "-z", "--no-renames", change.from, change.to]);
  if (fields.length === 0) return tree;
  let input = "";
  for (let at = 0; at < fields.length; at += 2) {
    const [mode, , id] = (fields[at] as string).slice(1).split(" ");
    input += `${mode} ${id}\t${fields[at + 1]}\0`;
  }
  return writeTree(dir, async (options) => {
    await git(dir, ["read-tree", tree], options);
    await git(dir, ["update-index", "-z", "--index-info"], { ...options, input });
  });
}
