import { commitTree } from "./commit.ts";
import { resolveRevisions } from "./revisions.ts";
import { changedPaths, hashWorkingTree } from "./tree.ts";

/**
 * Where HEAD never moves, each commit builds on the checkout's latest one. Were they all children of HEAD, a task that
 * edits an earlier task's lines would conflict with it on landing. `head` is the HEAD that the line started from.
 */
const LINE = { latest: "refs/worktree/muster/latest", head: "refs/worktree/muster/head" };

const REVISIONS = {
  head: "HEAD",
  headTree: "HEAD^{tree}",
  merging: "MERGE_HEAD",
  latest: LINE.latest,
  latestTree: `${LINE.latest}^{tree}`,
  latestHead: LINE.head,
};

/** The hash of a working tree, and the ids that a commit of it depends on. */
export type Survey<Name extends string = never> = { tree: string } & Partial<
  Record<Name | keyof typeof REVISIONS, string>
>;

export interface Snapshot {
  commit: string;
  /** The refs that must be written for the next snapshot to build on this one. */
  refs: Record<string, string>;
}

/** Hashes the working tree, and resolves `more` on the way. */
export async function survey<Name extends string>(dir: string, more: Record<Name, string>): Promise<Survey<Name>> {
  const [tree, ids] = await Promise.all([hashWorkingTree(dir), resolveRevisions(dir, { ...more, ...REVISIONS })]);
  return { ...ids, tree };
}

/** Ends the line if files of it were put back, as by `git stash`. A commit on it would undo that work where it landed. */
export async function withoutDiscarded<Found extends Survey>(dir: string, found: Found): Promise<Found> {
  const { tree, head, latest, latestTree, latestHead } = found;
  if (!head || !latest || latest === head || latestHead !== head || latestTree === tree) return found;
  const [before, now] = await Promise.all([changedPaths(dir, head, latest), changedPaths(dir, head, tree)]);
  const stillChanged = new Set(now);
  return before.every((path) => stillChanged.has(path)) ? found : { ...found, latest: undefined };
}

/**
 * Commits a surveyed tree, concluding a merge if one is under way. With nothing new, it makes no commit.
 * No ref moves, and the index and the files stay as they are.
 */
export async function takeSnapshot(
  dir: string,
  { tree, head, headTree, merging, latest, latestTree, latestHead }: Survey,
  { message, inPlace }: { message: string; inPlace: boolean },
): Promise<Snapshot> {
  const onLine = inPlace && !merging && latest !== undefined && latestHead === head;
  const [parent, parentTree] = onLine ? [latest, latestTree] : [head, headTree];
  const parents = [parent, merging].filter((id) => id !== undefined);
  const commit = parent && !merging && parentTree === tree ? parent : await commitTree(dir, tree, parents, message);
  // A merge may yet be aborted, so nothing builds on a snapshot of one.
  return { commit, refs: inPlace && head ? { [LINE.latest]: merging ? head : commit, [LINE.head]: head } : {} };
}
