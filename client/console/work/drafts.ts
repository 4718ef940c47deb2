import type { LineComment } from "../../../worker/protocol/review.ts";
import { createStore } from "../ui/store.ts";

/** A comment on a line that has not been sent yet. */
export interface Draft extends LineComment {
  taskId: number;
  diffId: number;
  /** The line's key in that diff. */
  changeKey: string;
}

const DRAFTS_KEY = "muster.drafts";

// They outlast a reload, and go with the tab.
const drafts = createStore<Draft[]>(JSON.parse(sessionStorage.getItem(DRAFTS_KEY) ?? "[]"));

function keep(next: Draft[]): void {
  if (next.length > 0) sessionStorage.setItem(DRAFTS_KEY, JSON.stringify(next));
  else sessionStorage.removeItem(DRAFTS_KEY);
  drafts.set(next);
}

export function useDrafts(taskId: number): Draft[] {
  return drafts.use().filter((draft) => draft.taskId === taskId);
}

/** Adds a comment, in place of any on the same line. */
export function saveDraft(draft: Draft): void {
  const isElsewhere = ({ diffId, file, changeKey }: Draft): boolean =>
    diffId !== draft.diffId || file !== draft.file || changeKey !== draft.changeKey;
  keep([...drafts.get().filter(isElsewhere), draft]);
}

export function dropDrafts(dropped: Draft[] = drafts.get()): void {
  keep(drafts.get().filter((draft) => !dropped.includes(draft)));
}
