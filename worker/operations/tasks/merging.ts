import { expectNoCycle } from "../../rules/tasks/fields.ts";
import { merge as mergeTask, unmerge as unmergeTask } from "../../rules/tasks/merging.ts";
import type { Handler } from "../../runtime/handler.ts";
import { familyOf } from "../../store/tasks/family.ts";
import { acyclicThrough, reachableEdges } from "../../store/tasks/graph.ts";
import { contractsUnchanged } from "../../store/tasks/proposals.ts";
import { mergeFacts } from "../../store/tasks/twins.ts";
import { commitTask, openTask } from "./decisions.ts";

export const merge: Handler<"merge"> = async (ctx, input) => {
  const { id, into } = input;
  const loaded = await ctx.load({
    ...familyOf(id, into),
    mergeFacts: mergeFacts(into, id),
    edges: reachableEdges([into]),
  });
  const { draft, task } = openTask(ctx, loaded, input);
  mergeTask(draft, task, draft.task(into), loaded.mergeFacts, input.reason ?? null);
  expectNoCycle(draft, loaded.edges);
  return commitTask(ctx, draft, task, {
    reliesOn: [into],
    requires: [contractsUnchanged(loaded.tasks)],
    ensures: [acyclicThrough([id])],
  });
};

export const unmerge: Handler<"unmerge"> = async (ctx, input) => {
  const loaded = await ctx.load({ ...familyOf(input.id), edges: reachableEdges([input.id]) });
  const { draft, task } = openTask(ctx, loaded, input);
  unmergeTask(draft, task, input.reason ?? null);
  expectNoCycle(draft, loaded.edges);
  return commitTask(ctx, draft, task, { ensures: [acyclicThrough([task.id])] });
};
