import { settleAdditions } from "./additions.ts";
import { commitTree, identity } from "./commit.ts";
import { GitError, git, isAncestor, resolveRevision, tryGit } from "./exec.ts";
import { asText } from "./objects.ts";
import { closeCheckout, openFiles } from "./own-checkout.ts";
import type { Repository } from "./repository.ts";

export interface Merge {
  /** The files that need someone to read both sides. */
  conflicts: string[];
  /** The files in which both sides added lines at one place, and both were kept. */
  combined: string[];
}

/** Git would not try the merge at all, as for unrelated histories. */
export class MergeRefused extends GitError {}

/** Merges a commit into the HEAD of a runner's checkout in which nothing has run. A conflict is left in its files. */
export async function merge(dir: string, commit: string, message: string): Promise<Merge> {
  const flags = ["--no-edit", "--no-gpg-sign", "--no-verify-signatures", "--ff", "--commit", "--no-squash"];
  const { ok, stdout, stderr } = await tryGit(dir, ["merge", ...flags, "-m", message, commit], {
    env: await identity(dir),
  });
  if (ok) return { conflicts: [], combined: [] };
  if (!(await resolveRevision(dir, "MERGE_HEAD")))
    throw new MergeRefused(`Cannot merge ${commit}: ${(stderr || stdout).trim()}`);
  const { conflicts, combined } = await settleAdditions(dir);
  if (conflicts.length === 0) {
    const merged = await commitTree(dir, await git(dir, ["write-tree"]), ["HEAD", commit], message);
    await git(dir, ["reset", "--quiet", merged]);
  }
  return { conflicts: conflicts.map(asText), combined: combined.map(asText) };
}

/** The tree of `theirs` merged onto `ours`, unless they conflict. It may use `scratch` as a folder, and moves no ref. */
export async function mergeCommits(
  repository: Repository,
  { scratch, ours, theirs }: { scratch: string; ours: string; theirs: string },
): Promise<Merge & { tree?: string }> {
  const { root } = repository;
  const treeOf = (dir: string, commit: string): Promise<string> => git(dir, ["rev-parse", `${commit}^{tree}`]);
  if (await isAncestor(root, ours, theirs)) return { conflicts: [], combined: [], tree: await treeOf(root, theirs) };
  try {
    await openFiles(repository, scratch, { commit: ours });
    const merged = await merge(scratch, theirs, "Merge");
    return merged.conflicts.length > 0 ? merged : { ...merged, tree: await treeOf(scratch, "HEAD") };
  } finally {
    await closeCheckout(repository, scratch);
  }
}

/** A commit on `onto` that undoes what a landing changed, unless later work conflicts with that. It moves no ref. */
export async function revertCommit(
  repository: Repository,
  landed: { base: string; commit: string },
  { scratch, onto, message }: { scratch: string; onto: string; message: string },
): Promise<{ commit?: string; conflicts: string[] }> {
  const { root } = repository;
  const undone = await commitTree(root, `${landed.base}^{tree}`, [landed.commit], message);
  const { tree, conflicts } = await mergeCommits(repository, { scratch, ours: onto, theirs: undone });
  return { conflicts, commit: tree && (await commitTree(root, tree, [onto], message)) };
}

/** The files in which `commit` has conflict markers of a `merge` above, and `base` has none. */
export async function unresolvedFiles(dir: string, commit: string, base: string): Promise<string[]> {
  const marked = async (revision: string): Promise<string[]> => {
    const { stdout } = await tryGit(dir, ["grep", "-lzIE", "--no-color", "^>{7} [0-9a-f]{40}", revision, "--"]);
    return stdout.split("\0").flatMap((line) => line.slice(revision.length + 1) || []);
  };
  const [now, before] = await Promise.all([marked(commit), marked(base)]);
  return now.filter((path) => !before.includes(path));
}
