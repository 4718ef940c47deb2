import type { Input, Output } from "../../protocol/table.ts";
import { isOpen, OPEN_STATUSES } from "../../protocol/tasks.ts";
import type { Draft, Family } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { presentTask } from "../../rules/present.ts";
import { approve as approveTask } from "../../rules/tasks/admission.ts";
import { close, expectStatus, expectVersion } from "../../rules/tasks/lifecycle.ts";
import { expectAsSeen } from "../../rules/tasks/stale.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import type { Extras } from "../../store/commit.ts";
import { family, familyOf } from "../../store/tasks/family.ts";
import { cancelDescendants, withHeldDescendants } from "../../store/tasks/subtree.ts";
import { adoptLesson } from "../projects/lessons.ts";

/** Begins a decision on one task, as the caller saw it. */
export function openTask(
  ctx: Context,
  loaded: Family,
  input: { id: number; ifVersion?: number; ifMatch?: string },
): { draft: Draft; task: LoadedTask } {
  const draft = ctx.draft(loaded);
  const task = draft.task(input.id);
  expectAsSeen(task, input.ifMatch);
  expectVersion(task, input.ifVersion);
  return { draft, task };
}

/** Cancels all that is open below closed tasks. The draft must hold those that are held. */
export function closeSubtree(draft: Draft, ...roots: LoadedTask[]): ReturnType<typeof cancelDescendants> {
  const [root, ...others] = roots as [LoadedTask, ...LoadedTask[]];
  const reason = `${others.length > 0 ? "An ancestor" : `Its ancestor ${root.id}`} was ${root.status}.`;
  for (const { after: task } of draft.tasks.values()) {
    if (isOpen(task.status) && draft.ancestry(task).some((ancestor) => roots.includes(ancestor)))
      close(draft, task, "cancelled", reason);
  }
  return cancelDescendants(
    draft,
    roots.map(({ id }) => id),
    reason,
  );
}

export function commitTask(ctx: Context, draft: Draft, task: LoadedTask, extras?: Extras): Promise<Output<"approve">> {
  return ctx.commit(draft, { task: presentTask(task) }, extras);
}

/** Closes a task and all that is open below it. */
export async function closeTask(
  ctx: Context,
  input: Input<"cancel">,
  status: "cancelled" | "rejected",
): Promise<Output<"cancel">> {
  const { draft, task } = openTask(ctx, await ctx.load(family(withHeldDescendants(input.id))), input);
  expectStatus(task, status === "rejected" ? ["proposed"] : OPEN_STATUSES, `be ${status}`);
  close(draft, task, status, input.reason ?? null);
  return commitTask(ctx, draft, task, closeSubtree(draft, task));
}

export const approve: Handler<"approve"> = async (ctx, input) => {
  const { draft, task } = openTask(ctx, await ctx.load(familyOf(input.id)), input);
  approveTask(draft, task, input.reason ?? null);
  return commitTask(ctx, draft, task, { writes: task.lesson ? adoptLesson(draft, task) : [] });
};

export const reject: Handler<"reject"> = (ctx, input) => closeTask(ctx, input, "rejected");

export const cancel: Handler<"cancel"> = (ctx, input) => closeTask(ctx, input, "cancelled");
