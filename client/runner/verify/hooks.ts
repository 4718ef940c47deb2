import type { Brief } from "../../../worker/protocol/brief.ts";
import type { Task } from "../../../worker/protocol/tasks.ts";
import { asBytes, asText, type Entry, editTree, isFile, readBlob, treeEntries, writeBlob } from "../../git/objects.ts";
import { messageOf, warning } from "../log.ts";
import type { Slot } from "../slot.ts";

/** Rewrites a text file of the commit that is to land. The path starts at the repository's root. */
export type UpdateFile = (path: string, change: (text: string) => string) => Promise<void>;

/** What a caller of the runner can add to landing, in `options.landingHooks`. */
export interface LandingHooks {
  /**
   * Adds edits to the task's landed commit, before its checks run. They do not count as the task's change.
   * It may be called more than once for a task. `update` leaves alone a path that is not a file of the commit.
   */
  edit?(about: { slot: Slot; brief: Brief; update: UpdateFile }): Promise<void>;
  /** Hears that a task is done and on the branch. After a crash it may hear of one twice. */
  landed?(about: { slot: Slot; task: Task }): Promise<void>;
}

/** A listener's failure is no reason to hold up the work. */
export async function tellHooks(slot: Slot, tell: (hooks: LandingHooks) => Promise<void> | undefined): Promise<void> {
  for (const hooks of slot.options.landingHooks ?? []) await tell(hooks)?.catch((error) => warning(messageOf(error)));
}

/** `tree` with the callers' edits. */
export async function withHookEdits(slot: Slot, brief: Brief, root: string, tree: string): Promise<string> {
  const edited = new Map<string, Entry>();
  const update: UpdateFile = async (name, change) => {
    const path = asBytes(name);
    const entry = edited.get(path) ?? (await treeEntries(root, tree)).get(path);
    if (!isFile(entry)) return;
    const bytes = await readBlob(root, entry.id);
    const text = asText(bytes);
    // A file that is not UTF-8 would come back damaged.
    if (asBytes(text) === bytes) edited.set(path, { ...entry, id: await writeBlob(root, asBytes(change(text))) });
  };
  for (const hooks of slot.options.landingHooks ?? []) await hooks.edit?.({ slot, brief, update });
  return edited.size > 0 ? editTree(root, tree, edited) : tree;
}
