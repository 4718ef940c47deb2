import { isDecision } from "../../protocol/comment-text.ts";
import type { CommentContent } from "../../protocol/comments.ts";
import { inheritance } from "../../rules/tasks/amendment.ts";
import { resolve as resolveTask } from "../../rules/tasks/resolution.ts";
import { expectSoleDecider } from "../../rules/tasks/stale.ts";
import { httpChecks } from "../../rules/work/checks.ts";
import type { Handler } from "../../runtime/handler.ts";
import { probe } from "../../runtime/probe.ts";
import { effectsById, effectsUnchanged, storeSettlement } from "../../store/effects.ts";
import { checkedFacts } from "../../store/facts.ts";
import { resolvedByOther } from "../../store/log/changes.ts";
import { each } from "../../store/query.ts";
import { decisionsUnchanged, decisionTotals } from "../../store/tasks/comments.ts";
import { family } from "../../store/tasks/family.ts";
import { demandRereads, withHeldDescendants } from "../../store/tasks/subtree.ts";
import { standsForNoOperator, standsForOperator } from "../../store/tasks/twins.ts";
import { closeSubtree, commitTask, openTask } from "./decisions.ts";
import { expectDependenciesDone } from "./dependents.ts";
import { checkLoosening } from "./loosening.ts";
import { reserveScope } from "./scope.ts";

export const resolve: Handler<"resolve"> = async (ctx, input) => {
  const { id, action } = input;
  const loaded = await ctx.load({
    ...family(action === "cancel" ? withHeldDescendants(id) : each([id])),
    effects: effectsById(input.effects?.map((effect) => effect.id) ?? []),
    byOther: input.ifMatch === undefined ? resolvedByOther(id, ctx.me) : { decode: () => undefined },
    decided: decisionTotals(id),
    facts: checkedFacts(each([id])),
    standsForOperator: standsForOperator(id),
  });
  const { draft, task } = openTask(ctx, loaded, input);
  expectSoleDecider(task, loaded.byOther);
  const reverifies = (action === "reverify" || action === "accept") && task.status === "escalated";
  const unblocked = reverifies ? await expectDependenciesDone(ctx, draft, task) : undefined;
  const probes = reverifies ? await probe(ctx.call, httpChecks(task.checks), ctx.policy.httpHosts) : [];
  const earlier = inheritance(draft, task);
  const settled = resolveTask(draft, task, input, { ...loaded, facts: loaded.facts.values, probes });
  const subtree = action === "cancel" ? closeSubtree(draft, task) : undefined;
  const decides = draft.events.some(({ type, data }) => type === "comment.added" && isDecision(data as CommentContent));
  const rereads = decides ? [demandRereads(id, `Task ${id}, from which yours inherits, has a new decision.`)] : [];
  return commitTask(ctx, draft, task, {
    ...subtree,
    requires: [
      loaded.facts.unchanged,
      unblocked,
      decisionsUnchanged(id, loaded.decided),
      effectsUnchanged(loaded.effects),
      loaded.standsForOperator ? undefined : standsForNoOperator(id),
      await checkLoosening(ctx, draft, task, earlier),
      await reserveScope(ctx, task, "action"),
    ],
    writes: [...settled.flatMap(storeSettlement), ...(subtree?.writes ?? []), ...rereads],
  });
};
