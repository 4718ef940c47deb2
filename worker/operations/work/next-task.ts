import type { Input, Output } from "../../protocol/table.ts";
import { askOf } from "../../rules/presence.ts";
import { stopWaits } from "../../rules/projects/stops.ts";
import type { Context } from "../../runtime/context.ts";
import type { Extras } from "../../store/commit.ts";
import { withinDailyBudgets } from "../../store/projects/spend.ts";
import { allOf, type Queries } from "../../store/query.ts";
import { briefRows } from "../../store/work/brief.ts";
import { grant, grantedId, holdsFewerThan } from "../../store/work/claims.ts";
import type { LoadedAllocation } from "./allocation.ts";
import { describeClaim, presentGrant } from "./claim.ts";

/** A submit's reply as its idempotency record keeps it, so that a replay gets a fresh brief. */
export type StoredSubmit = Output<"submit"> & { nextId?: number | null };

function mayClaim({ caller, policy, session, call, now }: Context, project: string | null): boolean {
  const confinedElsewhere = caller.projects.length > 0 && !caller.projects.includes(project ?? "");
  const stopped = policy.paused || stopWaits(session.stops, project, now).length > 0;
  return caller.status === "active" && !confinedElsewhere && !stopped && !call.abandoned;
}

/**
 * Commits a submit and, if it asks, claims in the same batch. Nothing about the claim can fail the submit: it only
 * gets no task. So it gets none that has twins, whose judging needs a round trip of its own.
 */
export async function commitAndClaim(
  ctx: Context,
  { draft, allocation, task }: LoadedAllocation<Queries>,
  reply: Output<"submit">,
  extras: Extras,
  next: Input<"submit">["next"],
): Promise<Output<"submit">> {
  const { project } = task;
  if (!next || allocation.endedAt === null || !mayClaim(ctx, project)) return ctx.commit(draft, reply, extras);

  const terms = { ...(next === true ? {} : next), project: project ?? undefined, supervised: allocation.supervised };
  const { labels = [], anyLabels = [] } = terms;
  const wanted = describeClaim(
    ctx,
    { agent: ctx.me, taskId: undefined, labels, anyLabels, project, now: ctx.now },
    terms,
  );
  const allowed = allOf(
    holdsFewerThan(wanted.name, ctx.policy.allocationsPerAgent),
    withinDailyBudgets(project, ctx.now),
  );
  ctx.services.noteCaller?.(ctx.caller, askOf(terms));
  const committed = await ctx.commitAndRead(draft, reply, {
    ...extras,
    afterwards: grant(wanted, undefined, allowed),
    fill: { "$.nextId": grantedId(wanted) },
    reads: briefRows(grantedId(wanted)),
    news: ({ allocations }) => ({ dueAt: allocations.find(({ endedAt }) => endedAt === null)?.expiresAt }),
  });
  const { nextId, ...submitted } = committed.reply as StoredSubmit;
  return nextId ? { ...submitted, next: presentGrant(ctx, nextId, committed.read) } : submitted;
}
