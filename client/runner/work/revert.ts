import type { Task } from "../../../worker/protocol/tasks.ts";
import { listPaths } from "../../common/excerpt.ts";
import { GitError } from "../../git/exec.ts";
import { hasCommit, type Repository } from "../../git/repository.ts";
import { undoInFiles } from "../../git/undo.ts";
import type { HeldJob } from "../held-job.ts";
import type { Slot } from "../slot.ts";

/** Git did it all, or an agent must finish it, or nobody can here. */
export type Undoing = { summary: string } | { notices: string[] } | { obstacle: string };

/** Undoes one task, and returns what is left for an agent. */
async function undo(dir: string, { id, result, state }: Task): Promise<string | undefined> {
  const landed = result?.landed;
  if (!landed) {
    const commit =
      typeof state.commit === "string" && /^[0-9a-f]+$/.test(state.commit)
        ? ` Its last commit was ${state.commit}.`
        : "";
    return `The board does not know what task ${id} landed.${commit} Find its changes, and undo them.`;
  }
  const change = `\`git diff ${landed.base} ${landed.commit}\` shows what it changed.`;
  try {
    const conflicts = await undoInFiles(dir, landed);
    if (conflicts.length === 0) return undefined;
    return `Undoing task ${id} left conflicts with later work in: ${listPaths(conflicts)}. Resolve them, and keep the later work. ${change}`;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return `Git could not undo task ${id}, so undo it by hand. ${change}`;
  }
}

async function isElsewhere(repository: Repository | undefined, { result }: Task): Promise<boolean> {
  const { base, commit } = result?.landed ?? {};
  return (
    commit !== undefined &&
    !(repository && (await hasCommit(repository, commit)) && (await hasCommit(repository, base)))
  );
}

/** Begins a revert in the files of `dir`, with no model. Returns nothing for another task, or one that was begun before. */
export async function beginRevert(slot: Slot, held: HeldJob, dir: string): Promise<Undoing | undefined> {
  const { reverts, state } = (await slot.board.getTask({ id: held.taskId })).task;
  if (!reverts || state.commit !== undefined) return undefined;
  const tasks = await Promise.all(reverts.map(async (id) => (await slot.board.getTask({ id })).task));
  for (const task of tasks) {
    if (await isElsewhere(slot.repository, task))
      return {
        obstacle: `This repository does not have the commit that task ${task.id} landed. Fetch it here, and retry.`,
      };
  }
  const notices: string[] = [];
  // The latest first, since a rework stands on what it reworked.
  for (const task of tasks.toReversed()) {
    const left = await undo(dir, task);
    if (left) notices.push(left);
  }
  return notices.length > 0
    ? { notices }
    : { summary: `Undid ${tasks.map(({ id }) => `task ${id}`).join(" and ")}, with no conflict.` };
}
