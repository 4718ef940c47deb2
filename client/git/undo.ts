import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { commitTree, identity } from "./commit.ts";
import { GitError, git, gitList, tryGit } from "./exec.ts";

/**
 * `ours` with the lines that differ between `before` and `after` replaced, when each is there once and whole.
 * Git calls changes to neighbouring lines a conflict, as with two ticked boxes of one list.
 */
function replaceLines(ours: string, before: string, after: string): string | undefined {
  const [lines, from, to] = [ours, before, after].map((text) => text.split("\n")) as [string[], string[], string[]];
  if (from.length !== to.length || ours.includes("\0")) return undefined;
  const placesIn = (all: string[]): Map<string, [number, string][]> => Map.groupBy(all.entries(), ([, line]) => line);
  const [now, then] = [placesIn(lines), placesIn(from)];
  for (const [index, line] of from.entries()) {
    if (line === to[index]) continue;
    const [place, ...others] = now.get(line) ?? [];
    if (!place || others.length > 0 || then.get(line)?.length !== 1) return undefined;
    lines[place[0]] = to[index] as string;
  }
  return lines.join("\n");
}

/** Returns whether the conflict in this file could be settled line by line. */
async function settle(dir: string, path: string): Promise<boolean> {
  const stages = await gitList(dir, ["ls-files", "-z", "--unmerged", "--", path]);
  if (stages.length < 3 || !stages.every((stage) => stage.startsWith("100"))) return false;
  const read = async (stage: number): Promise<string> =>
    (await tryGit(dir, ["cat-file", "--filters", `:${stage}:${path}`], { encoding: "latin1" })).stdout;
  const settled = replaceLines(await read(2), await read(1), await read(3));
  if (settled !== undefined) await writeFile(join(dir, path), settled, "latin1");
  return settled !== undefined;
}

/**
 * Undoes the change from `base` to `commit` in the files of `dir`, and returns the ones left with a conflict.
 * The commit need not be in their history, so it also works after the user has rebased or squashed it.
 */
export async function undoInFiles(dir: string, { base, commit }: { base: string; commit: string }): Promise<string[]> {
  const undoing = await commitTree(dir, `${base}^{tree}`, [commit], "the revert");
  // A whole id in the markers is how a conflict that is left in gets noticed.
  const pick = ["-c", "core.abbrev=40", "-c", "rerere.enabled=false", "cherry-pick", "--no-commit", undoing];
  const { ok, stderr } = await tryGit(dir, pick, { env: await identity(dir) });
  if (ok) return [];
  const unmerged = await gitList(dir, ["diff", "--name-only", "-z", "--diff-filter=U"]);
  if (unmerged.length === 0) throw new GitError(`Cannot undo ${commit}: ${stderr.trim()}`);
  const conflicts: string[] = [];
  for (const path of unmerged) if (!(await settle(dir, path))) conflicts.push(path);
  await git(dir, ["add", "--", ...unmerged]);
  return conflicts;
}
