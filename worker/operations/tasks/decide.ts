import { OPEN_STATUSES } from "../../protocol/tasks.ts";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { refuseField } from "../../rules/refusal.ts";
import { approve } from "../../rules/tasks/admission.ts";
import { close, expectStatus } from "../../rules/tasks/lifecycle.ts";
import { resolve } from "../../rules/tasks/resolution.ts";
import { expectAsSeen, expectSoleDecider } from "../../rules/tasks/stale.ts";
import { unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { resolvedByOther } from "../../store/log/changes.ts";
import { each } from "../../store/query.ts";
import { family } from "../../store/tasks/family.ts";
import { withHeldDescendants } from "../../store/tasks/subtree.ts";
import { closeSubtree } from "./decisions.ts";

/** A retry with no guidance, budget or effects reads none of these. */
const PLAIN_RETRY = {
  standsForOperator: true,
  effects: [],
  facts: new Map(),
  probes: [],
  decided: { count: 0, chars: 0 },
};

function approveOne(draft: Draft, task: LoadedTask, reason: string | null): void {
  if (task.lesson)
    refuseField("invalid", "ids", `task ${task.id} is a lesson, which binds everyone. Approve it alone.`);
  approve(draft, task, reason);
}

function retryOne(draft: Draft, task: LoadedTask, reason: string | undefined): void {
  if (task.escalation?.question)
    refuseField("invalid", "ids", `task ${task.id} asks a question. Resolve it alone, with the answer as guidance.`);
  resolve(draft, task, { action: "retry", reason }, PLAIN_RETRY);
}

async function expectSoleDeciderOfAll(ctx: Context, tasks: LoadedTask[]): Promise<void> {
  const byOther = await ctx.load(Object.fromEntries(tasks.map(({ id }) => [id, resolvedByOther(id, ctx.me)])));
  for (const task of tasks) expectSoleDecider(task, byOther[task.id]);
}

/** One decision on several tasks, in one commit. */
export const decide: Handler<"decide"> = async (ctx, { action, ids, ifMatch, reason }) => {
  if (ifMatch && ifMatch.length !== ids.length)
    refuseField("invalid", "ifMatch", `give one etag for each of the ${ids.length} ids, in their order.`);
  const closes = action === "cancel" || action === "reject";
  const draft = ctx.draft(await ctx.load(family(closes ? withHeldDescendants(...ids) : each(ids))));
  for (const [index, id] of ids.entries()) expectAsSeen(draft.task(id), ifMatch?.[index]);
  const tasks = unique(ids).map((id) => draft.task(id));
  if (action === "retry" && !ifMatch) await expectSoleDeciderOfAll(ctx, tasks);

  for (const task of tasks) {
    if (action === "approve") approveOne(draft, task, reason ?? null);
    else if (action === "retry") retryOne(draft, task, reason);
    else {
      const status = action === "reject" ? "rejected" : "cancelled";
      expectStatus(task, action === "reject" ? ["proposed"] : OPEN_STATUSES, `be ${status}`);
      close(draft, task, status, reason ?? null);
    }
  }
  const extras = closes ? closeSubtree(draft, ...tasks) : {};
  return ctx.commit(draft, { decided: tasks.map(({ id, title, status }) => ({ id, title, status })) }, extras);
};
