import { identity } from "./commit.ts";
import { gitList, tryGit } from "./exec.ts";

export interface MergeFailure {
  /** Empty when git refused for another reason, such as unrelated histories. */
  conflicts: string[];
  message: string;
}

/** Merges a commit into the HEAD of `dir`. A conflict is left in the working tree. */
export async function merge(
  dir: string,
  commit: string,
  options: { message: string; fastForward: boolean },
): Promise<MergeFailure | undefined> {
  const flags = ["--no-edit", "--no-gpg-sign", "--no-verify-signatures", options.fastForward ? "--ff" : "--no-ff"];
  const { ok, stdout, stderr } = await tryGit(
    dir,
    ["-c", "rerere.enabled=false", "merge", ...flags, "-m", options.message, commit],
    { env: await identity(dir) },
  );
  if (ok) return undefined;
  const conflicts = await gitList(dir, ["diff", "--name-only", "-z", "--diff-filter=U"]);
  return { conflicts, message: (stderr || stdout).trim() };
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
