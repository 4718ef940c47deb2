import { type Hook, loadGit } from "./hook.ts";

/**
 * Follows an agent from one worktree to another. Each has a start of its own, from which changes are measured, so
 * that what differs between two worktrees is not taken for the agent's work.
 */
export async function followMove(hook: Hook, beforeAnyEdit = false): Promise<void> {
  const { memory, held, payload } = hook;
  const checkout = held && hook.checkout(held);
  const known = memory.get("measured");
  if (!checkout || payload.subagent || known?.allocationId !== held.allocation.id || known.root === checkout.dir)
    return;

  const { dir } = checkout;
  const [{ beginWork, taskRefs }, { resolveRevisions, updateRefs }] = await Promise.all([
    loadGit(),
    import("../git/revisions.ts"),
  ]);
  const { reported } = taskRefs(held.allocation.taskId);
  const { left, head } = await resolveRevisions(dir, { left: reported, head: "HEAD^{tree}" });
  const earlier = known.starts[dir];
  const start = earlier ?? head;
  if (!earlier && beforeAnyEdit) await beginWork(checkout);
  else if (start) await updateRefs(dir, { [reported]: start });
  memory.set("measured", { ...known, root: dir, starts: { ...known.starts, ...(left && { [known.root]: left }) } });
}
