import type { Draft } from "../../rules/draft.ts";
import { mergeSide } from "../../rules/tasks/strictness.ts";
import { mayRun, mergeQueuedTwins, setAsideCandidates, survivorOf, twinGroups } from "../../rules/tasks/twins.ts";
import { unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Extras } from "../../store/commit.ts";
import { family } from "../../store/tasks/family.ts";
import { acyclicThrough, reachableEdges } from "../../store/tasks/graph.ts";
import { contractsUnchanged } from "../../store/tasks/proposals.ts";
import { mergeFacts, withTwins } from "../../store/tasks/twins.ts";
import { type Claim, type JudgedTwins, twinnedCandidates } from "../../store/work/claims.ts";

/** The merges that go with a grant, and what they rely on. */
export interface TwinMerges extends JudgedTwins, Pick<Extras, "requires"> {
  draft: Draft;
}

/**
 * Judges the twins at the front of the queue. If the best task may run, it returns the merges for its grant to commit.
 * Otherwise it commits what it found, and the claim must look again.
 */
export async function judgeTwins(ctx: Context, claim: Claim): Promise<TwinMerges | undefined> {
  const { candidates } = await ctx.load({ candidates: twinnedCandidates(claim) });
  if (!candidates[0]?.twinned) return undefined;
  const ids = candidates.flatMap(({ id, twinned }) => (twinned ? id : []));
  const loaded = await ctx.load({ ...family(withTwins(ids)), known: mergeFacts(withTwins(ids)) });
  const draft = ctx.draft(loaded);
  const groups = twinGroups(
    ids,
    loaded.known.facts.map((facts) => mergeSide(draft, facts)),
  );
  const [best] = groups;
  if (!best) return undefined;
  const requires = [loaded.known.unchanged, contractsUnchanged(loaded.tasks)];

  if (mayRun(best)) return { draft, requires, taskId: best.candidate.task.id, merged: mergeQueuedTwins(draft, best) };

  const waiting = groups.flatMap((group) => survivorOf(group) ?? []).filter(({ task }) => task.status !== "done");
  const survivors = unique(waiting.map(({ task }) => task.id));
  const { edges } = survivors.length > 0 ? await ctx.load({ edges: reachableEdges(survivors) }) : { edges: [] };
  setAsideCandidates(draft, groups, edges);
  await ctx.commit(draft, {}, { requires, ensures: [acyclicThrough(survivors)], repeatable: true });
  return undefined;
}
