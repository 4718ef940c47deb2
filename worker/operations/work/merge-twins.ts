import { findCycle } from "../../rules/tasks/cycles.ts";
import { keepTwinsApart, mergeTwin } from "../../rules/tasks/merging.ts";
import { unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import { Restart } from "../../runtime/signals.ts";
import { familyOf } from "../../store/tasks/family.ts";
import { acyclicThrough, reachableEdges } from "../../store/tasks/graph.ts";
import { contractsUnchanged } from "../../store/tasks/proposals.ts";
import type { Claim } from "../../store/work/claims.ts";
import { supersededCandidates } from "../../store/work/claims.ts";

/** After a grant came to nothing: merges the twins that stood first, and tries again if anything can be had. */
export async function mergeSupersededTwins(ctx: Context, claim: Claim): Promise<void> {
  const { candidates } = await ctx.load({ candidates: supersededCandidates(claim) });
  if (candidates.length === 0) return;
  const pairs = candidates.flatMap(({ id, survivor }) => (survivor === null ? [] : { id, survivor }));
  if (pairs.length === 0) throw new Restart();

  const survivors = unique(pairs.map(({ survivor }) => survivor));
  const loaded = await ctx.load({
    ...familyOf(...pairs.map(({ id }) => id), ...survivors),
    edges: reachableEdges(survivors),
    again: supersededCandidates(claim),
  });
  const draft = ctx.draft(loaded);
  const current = pairs.filter((pair) =>
    loaded.again.some(({ id, survivor }) => id === pair.id && survivor === pair.survivor),
  );
  for (const { id, survivor } of current) {
    const task = draft.task(id);
    if (draft.task(survivor).status === "duplicate") continue;
    // A survivor that still waits may be waiting for this very twin. Then both must run.
    const awaited =
      loaded.edges.some((edge) => edge.id === id) &&
      findCycle([...loaded.edges, { ...task, status: "duplicate", duplicateOf: survivor }]);
    if (awaited) keepTwinsApart(draft, task, survivor);
    else mergeTwin(draft, task, survivor);
  }
  await ctx.commitAndRestart(draft, {
    reliesOn: survivors,
    requires: [contractsUnchanged(loaded.tasks)],
    ensures: [acyclicThrough(current.map(({ id }) => id))],
  });
}
