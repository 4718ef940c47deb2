import type { LoadedTask } from "../../rules/model.ts";
import { presentTask } from "../../rules/present.ts";
import { expectNoCycle } from "../../rules/tasks/fields.ts";
import { merge as mergeTask, unmerge as unmergeTask } from "../../rules/tasks/merging.ts";
import { type MergeFacts, type MergeSide, mergeSide } from "../../rules/tasks/strictness.ts";
import type { Handler } from "../../runtime/handler.ts";
import { each } from "../../store/query.ts";
import { dependentsOf } from "../../store/tasks/dependents.ts";
import { familyOf } from "../../store/tasks/family.ts";
import { acyclicThrough, reachableEdges } from "../../store/tasks/graph.ts";
import { contractsUnchanged } from "../../store/tasks/proposals.ts";
import { demandRereads } from "../../store/tasks/subtree.ts";
import { mergeFacts } from "../../store/tasks/twins.ts";
import { commitTask, openTask } from "./decisions.ts";
import { stopDependents } from "./dependents.ts";

export const merge: Handler<"merge"> = async (ctx, input) => {
  const { id, into } = input;
  const loaded = await ctx.load({
    ...familyOf(id, into),
    known: mergeFacts(each([id, into])),
    edges: reachableEdges([into]),
  });
  const { draft, task } = openTask(ctx, loaded, input);
  const side = ({ id }: LoadedTask): MergeSide =>
    mergeSide(draft, loaded.known.facts.find((facts) => facts.id === id) as MergeFacts);
  const waived = mergeTask(draft, side(task), side(draft.task(into)), input.reason ?? null);
  expectNoCycle(draft, loaded.edges);
  // Its decisions now bind the survivor, and all below that.
  const reason = waived.includes("decisions") && `Task ${id} was merged into task ${into}, with its decisions.`;
  const holder = draft.holder(draft.task(into));
  if (reason && holder) holder.rereadReason = reason;
  return ctx.commit(
    draft,
    { task: presentTask(task), waived },
    {
      reliesOn: reason ? [into] : [],
      writes: reason ? [demandRereads(into, reason)] : [],
      requires: [loaded.known.unchanged, contractsUnchanged(loaded.tasks)],
      ensures: [acyclicThrough([id])],
    },
  );
};

export const unmerge: Handler<"unmerge"> = async (ctx, input) => {
  const loaded = await ctx.load({ ...familyOf(input.id), edges: reachableEdges([input.id]) });
  const { draft, task } = openTask(ctx, loaded, input);
  unmergeTask(draft, task, input.reason ?? null);
  expectNoCycle(draft, loaded.edges);
  const unblocked = await stopDependents(ctx, draft, dependentsOf(task.id), task.id);
  return commitTask(ctx, draft, task, { ensures: [acyclicThrough([task.id]), unblocked] });
};
