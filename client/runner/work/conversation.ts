import { rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, writePrivate } from "../../common/private-files.ts";
import type { Slot } from "../slot.ts";

/** The conversation in which a task was last worked on this machine. */
export interface SavedConversation {
  /** Its id, if this harness held it. */
  of: (harness: string) => string | undefined;
  save: (harness: string, id: string) => void;
  forget: () => void;
}

export async function savedConversation({ board, folder }: Slot, taskId: number): Promise<SavedConversation> {
  // Task ids start again on a new board, so the time of its making is part of the name.
  const { createdAt } = (await board.getTask({ id: taskId })).task;
  const path = join(folder, "conversations", `${taskId}-${Date.parse(createdAt)}`);
  return {
    of(harness) {
      const [holder, id] = readIfPresent(path)?.split("\n") ?? [];
      return holder === harness ? id : undefined;
    },
    save: (harness, id) => writePrivate(path, `${harness}\n${id}`),
    forget: () => rmSync(path, { force: true }),
  };
}
