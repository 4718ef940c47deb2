// Accepted work may go back to its agent, as after a conflict. What the operator has seen is not asked about again.
import { combineAdditions } from "../../git/additions.ts";
import { tryGit } from "../../git/exec.ts";
import { type Change, type Entry, isFile, readBlob, treeChanges } from "../../git/objects.ts";

const isSame = (one?: Entry, other?: Entry): boolean => one?.id === other?.id && one?.mode === other?.mode;

/** Whether `now` is `then` and no more, carried over to the file as others have changed it since. */
async function repeats(root: string, then: Change, now: Change): Promise<boolean> {
  if (isSame(then.before, now.before)) return isSame(then.after, now.after);
  const entries = [then.before, now.before, then.after, now.after];
  if (!entries.every(isFile)) return false;
  const [base = "", ours = "", theirs = "", work] = await Promise.all(entries.map(({ id }) => readBlob(root, id)));
  return (await combineAdditions(base, ours, theirs)) === work;
}

/** The paths, as bytes, that the work changes just as the accepted commit did. */
export async function acceptedPaths(
  root: string,
  { base, work }: { base: string; work: string },
  accepted: string,
): Promise<Set<string>> {
  const paths = new Set<string>();
  const fork = (await tryGit(root, ["merge-base", "--end-of-options", base, accepted])).stdout.trim();
  if (!fork) return paths;
  const earlier = new Map((await treeChanges(root, fork, accepted)).map((change) => [change.path, change]));
  for (const now of await treeChanges(root, base, work)) {
    const then = earlier.get(now.path);
    if (then && (await repeats(root, then, now))) paths.add(now.path);
  }
  return paths;
}
