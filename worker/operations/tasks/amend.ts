import type { SQL } from "drizzle-orm";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { amend as amendTask, expectHeirsWithinLimit, inheritance } from "../../rules/tasks/amendment.ts";
import { allConstraints } from "../../rules/tasks/constraints.ts";
import { expectRoom } from "../../rules/tasks/fields.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { rolesOf } from "../../store/agents.ts";
import type { Extras } from "../../store/commit.ts";
import { each } from "../../store/query.ts";
import { idsOf } from "../../store/sweep.ts";
import { family, familyOf } from "../../store/tasks/family.ts";
import { acyclicThrough, reachableEdges } from "../../store/tasks/graph.ts";
import { unlinkLookalikes } from "../../store/tasks/lookalikes.ts";
import { childCounts, childrenWithin, contractsUnchanged, takeChildren } from "../../store/tasks/proposals.ts";
import {
  demandRereads,
  heirsDeeperThan,
  heirsNearLimit,
  heirsWithinDepth,
  noHeirsBut,
} from "../../store/tasks/subtree.ts";
import { standsForNoOperator, standsForOperator } from "../../store/tasks/twins.ts";
import { commitTask, openTask } from "./decisions.ts";
import { stopDependents } from "./dependents.ts";
import { compareTask } from "./lookalikes.ts";
import { checkLoosening } from "./loosening.ts";
import { reserveScope } from "./scope.ts";

/** Heirs inherit the added constraints too. Returns what holds their limit against a race. */
async function checkHeirs(
  ctx: Context,
  draft: Draft,
  id: number,
  added: string[],
): Promise<Required<Pick<Extras, "requires" | "reliesOn">>> {
  if (added.length === 0) return { requires: [], reliesOn: [] };
  const heirs = heirsNearLimit(id, { chars: added.join("").length, count: added.length });
  const loaded = await ctx.load({ ...family(heirs), ids: idsOf(heirs) });
  draft.include(loaded);
  expectHeirsWithinLimit(
    draft,
    loaded.ids.map((heir) => draft.task(heir)),
  );
  return { requires: [noHeirsBut(heirs, loaded.ids), contractsUnchanged(loaded.tasks)], reliesOn: loaded.ids };
}

/** A move takes the task's heirs along. Returns the conditions that hold its limits against a race. */
async function checkMove(ctx: Context, draft: Draft, task: LoadedTask): Promise<SQL[]> {
  if (ctx.caller.role === "operator" || task.parent === null) return [];
  const { maxDepth, maxChildren } = ctx.policy;
  const heirs = heirsDeeperThan(task.id, maxDepth - (draft.lineage(task).length - 1));
  const loaded = await ctx.load({ ...family(heirs), ids: idsOf(heirs) });
  draft.include(loaded);
  for (const heir of loaded.ids) expectRoom(draft, draft.task(heir), 0);
  return [childrenWithin([task.parent], maxChildren), heirsWithinDepth(task.id, maxDepth)];
}

export const amend: Handler<"amend"> = async (ctx, { id, ifVersion, ifMatch, ...amendment }) => {
  const { parent, dependsOn, assignee } = amendment;
  const parents = parent ? [parent] : [];
  const rewires = parents.length > 0 || dependsOn !== undefined;
  const known = await ctx.load({
    ...familyOf(id, ...parents),
    edges: reachableEdges(rewires ? [id, ...parents, ...(dependsOn ?? [])] : []),
    roles: rolesOf(assignee ? [assignee] : []),
    childCounts: childCounts(parents, ctx.me),
    standsForOperator: standsForOperator(id),
  });
  const { draft, task } = openTask(ctx, known, { id, ifVersion, ifMatch });
  const earlier = { ...task, ...inheritance(draft, task) };
  const reachesHeirs = amendTask(draft, task, amendment, known);
  const unweakened = await checkLoosening(ctx, draft, task, earlier);
  const reserved = amendment.scope && (await reserveScope(ctx, task, "scope"));
  const heirs = await checkHeirs(
    ctx,
    draft,
    id,
    allConstraints(draft, task).filter((constraint) => !earlier.constraints.includes(constraint)),
  );
  const moved = task.parent !== earlier.parent;
  const room = moved ? await checkMove(ctx, draft, task) : [];
  const unblocked = rewires ? await stopDependents(ctx, draft, each([id])) : undefined;
  const reworded = (["title", "outcome", "input"] as const).some((field) => task[field] !== earlier[field]);
  const relinks = reworded ? [...unlinkLookalikes([id]), ...(await compareTask(ctx, task)).writes] : [];
  return commitTask(ctx, draft, task, {
    requires: [
      contractsUnchanged(known.tasks),
      moved ? takeChildren(parents) : undefined,
      known.standsForOperator ? undefined : standsForNoOperator(id),
      unweakened,
      reserved,
      ...heirs.requires,
    ],
    reliesOn: heirs.reliesOn,
    writes: [
      ...relinks,
      ...(reachesHeirs ? [demandRereads(id, `Task ${id}, from which yours inherits, was amended.`)] : []),
    ],
    ensures: [rewires ? acyclicThrough([id]) : undefined, unblocked, ...room],
  });
};
