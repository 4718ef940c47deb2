import * as z from "zod";
import { id } from "../../protocol/common.ts";
import { type Spend, spend } from "../../protocol/contract.ts";
import type { Family } from "../../rules/draft.ts";
import { Refusal } from "../../rules/refusal.ts";
import { fence } from "../../rules/work/leases.ts";
import { countRefusal } from "../../rules/work/refusals.ts";
import type { Context } from "../../runtime/context.ts";
import { allocationFamily } from "../../store/tasks/family.ts";

/** Commits what a holder's refused call counts for, and nothing else of it. Returns the refusal to answer with. */
export async function recordRefusal(
  ctx: Context,
  loaded: Family,
  input: { id: number; spent?: Spend },
  refusal: Refusal,
): Promise<Refusal> {
  // An outage is the board's own fault. The call will come again, with its spend.
  if (refusal.problem.code === "unavailable") return refusal;
  const draft = ctx.draft(loaded);
  const allocation = draft.allocation(input.id);
  const wasLive = allocation.endedAt === null;
  allocation.unseen = false;
  const charged = countRefusal(draft, allocation, ctx.spentCounted ? undefined : input.spent, refusal.problem);
  const { problem } = (wasLive && fence(allocation)) || refusal;
  const spentCounted = charged || ctx.spentCounted || undefined;
  const answer = new Refusal(problem.code, problem.detail, { ...problem, spentCounted });
  draft.logRemainder();
  await ctx.commit(draft, { problem: answer.problem }, { repeatable: draft.events.length === 0 });
  return answer;
}

/** What can be read of a call on an allocation, when the rest of its input is invalid. */
export const countableInput = z.object({ id, spent: spend.optional().catch(undefined) });

/** Records a call that was refused for its input, if it names an allocation of the caller's. */
export async function recordInvalidCall(
  ctx: Context,
  input: z.infer<typeof countableInput>,
  refusal: Refusal,
): Promise<Refusal> {
  const loaded = await ctx.load(allocationFamily(input.id));
  const isHolder = loaded.allocations.some(({ id, agent }) => id === input.id && agent === ctx.caller.name);
  return isHolder ? recordRefusal(ctx, loaded, input, refusal) : refusal;
}
