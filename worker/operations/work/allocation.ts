import type { AllocationKind, Intent } from "../../protocol/allocations.ts";
import type { Brief } from "../../protocol/brief.ts";
import type { Spend } from "../../protocol/contract.ts";
import type { Task, ToolCalls } from "../../protocol/tasks.ts";
import { refuseIfLost } from "../../rules/backup.ts";
import type { Draft } from "../../rules/draft.ts";
import type { AllocationRow, LoadedTask } from "../../rules/model.ts";
import { presentTask } from "../../rules/present.ts";
import { refuse } from "../../rules/refusal.ts";
import { type BriefFacts, composeBrief } from "../../rules/work/brief.ts";
import { noteCalls } from "../../rules/work/calls.ts";
import { expire, fence, hasLapsed, rereadDue } from "../../rules/work/leases.ts";
import { brakeSpending, charge } from "../../rules/work/spending.ts";
import { isDeferred, recordIntent } from "../../rules/work/supervision.ts";
import type { Context } from "../../runtime/context.ts";
import type { Queries, Results } from "../../store/query.ts";
import { allocationFamily } from "../../store/tasks/family.ts";
import { recordRefusal } from "./refusals.ts";

export interface LoadedAllocation<Extra extends Queries> {
  draft: Draft;
  allocation: AllocationRow;
  task: LoadedTask;
  loaded: Results<Extra>;
  /** Whether the call carried spend, which is already in the draft. */
  charged: boolean;
}

interface Needs<Extra extends Queries> {
  kind?: AllocationKind;
  /** Refuse while a re-read is due. */
  fresh?: boolean;
  /** The caller need not be the holder. */
  anyone?: boolean;
  load?: Extra;
}

/** The likeliest reason for naming an allocation that is not one's own. */
const WRONG_ID = { hint: "Pass the allocation's id, not the task's. The brief has it, and resume gives that back." };

/** Loads an allocation for a write, counts the call's spend, and refuses if the fence or a re-read is in the way. */
export async function openAllocation<Extra extends Queries>(
  ctx: Context,
  input: { id: number; spent?: Spend; calls?: ToolCalls },
  needs: Needs<Extra> = {},
): Promise<LoadedAllocation<Extra>> {
  const loaded = await ctx.load({ ...allocationFamily(input.id), ...needs.load });
  const draft = ctx.draft(loaded);
  if (!draft.allocations.has(input.id)) {
    refuseIfLost(ctx.session.backupState, input.id);
    refuse("not_found", `There is no allocation ${input.id}.`, WRONG_ID);
  }
  const allocation = draft.allocation(input.id);
  const task = draft.task(allocation.taskId);
  if (!needs.anyone && allocation.agent !== ctx.caller.name)
    refuse("forbidden", `Allocation ${input.id} belongs to ${allocation.agent}.`, WRONG_ID);
  ctx.fence = allocation.id;
  if (hasLapsed(allocation, ctx.now)) expire(draft, allocation);

  if (input.calls && allocation.endedAt === null) noteCalls(task, input.calls);
  const charged = charge(draft, allocation, ctx.spentCounted ? undefined : input.spent);
  const ended = fence(allocation);
  if (ended) {
    if (charged) brakeSpending(draft, task);
    await ctx.commitRefusal(draft, ended);
  }
  if (allocation.agent === ctx.caller.name) {
    ctx.onRefusal = (refusal) => recordRefusal(ctx, loaded, input, refusal);
    allocation.unseen = false;
  }
  if (needs.fresh) {
    const due = rereadDue(allocation);
    if (due) throw due;
    allocation.refusals = 0;
  }
  if (needs.kind && allocation.kind !== needs.kind)
    refuse("forbidden", `Allocation ${input.id} is for ${allocation.kind}.`);
  return { draft, allocation, task, loaded: loaded as Results<Extra>, charged };
}

/** Refuses, keeping the spend and the escalation, if a brake has just ended the allocation. */
export async function refuseIfEnded(
  ctx: Context,
  { draft, allocation }: Pick<LoadedAllocation<Queries>, "draft" | "allocation">,
): Promise<void> {
  const refusal = fence(allocation);
  if (refusal) await ctx.commitRefusal(draft, refusal);
}

export function briefFor(draft: Draft, allocation: AllocationRow, briefFacts: Map<number, BriefFacts>): Brief {
  return composeBrief(draft, allocation, briefFacts.get(allocation.taskId) as BriefFacts);
}

/** Ends an allocation at its holder's wish, in the way that `end` says, or leaves that to its supervisor. */
export async function letGo(
  ctx: Context,
  input: { id: number; spent?: Spend; asSupervisor?: boolean },
  intent: Intent,
  end: (draft: Draft, allocation: AllocationRow) => void,
): Promise<{ task: Task; deferred?: true; unread: number }> {
  const { draft, allocation, task, charged } = await openAllocation(ctx, input);
  const deferred = isDeferred(allocation, input) || undefined;
  if (deferred) recordIntent(draft, allocation, intent);
  else end(draft, allocation);
  if (charged) brakeSpending(draft, task);
  return ctx.commit(draft, { task: presentTask(task), deferred, unread: ctx.session.unread });
}
