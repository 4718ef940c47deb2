import type { Input, OperationName, Output } from "../protocol/table.ts";
import type { Draft, Family } from "../rules/draft.ts";
import { answerToReplay } from "../rules/effects.ts";
import type { AllocationRow } from "../rules/model.ts";
import { presentAllocation, presentEffect } from "../rules/present.ts";
import { budgetLeft } from "../rules/tasks/budget.ts";
import { expire, fence, hasLapsed } from "../rules/work/leases.ts";
import { direct } from "../rules/work/step.ts";
import type { Context } from "../runtime/context.ts";
import type { TaskReply } from "../runtime/task-reply.ts";
import { effectsById, keptEffect } from "../store/effects.ts";
import { each } from "../store/query.ts";
import { allocationFamily } from "../store/tasks/family.ts";
import { gatedTasks } from "../store/tasks/reads.ts";
import { briefRowsById } from "../store/work/brief.ts";
import { presentGated } from "./tasks/reads.ts";
import { briefFor } from "./work/allocation.ts";
import { presentGrant } from "./work/claim.ts";
import type { StoredSubmit } from "./work/next-task.ts";

// A replay writes nothing. It says what the first call did, but an agent acts on a reply, so all that
// the reply says of a task, an allocation or an effect is read again.

interface Held {
  draft: Draft;
  allocation: AllocationRow;
}

/** The draft is never committed. */
function heldNow(ctx: Context, loaded: Family, id: number): Held {
  const draft = ctx.draft(loaded);
  const allocation = draft.allocation(id);
  if (hasLapsed(allocation, ctx.now) && !ctx.session.backupState.freeze) expire(draft, allocation);
  return { draft, allocation };
}

async function loadHeld(ctx: Context, id: number): Promise<Held> {
  return heldNow(ctx, await ctx.load(allocationFamily(id)), id);
}

function expectLive(held: Held): Held {
  const refusal = fence(held.allocation);
  if (refusal) throw refusal;
  return held;
}

function directNow({ draft, allocation }: Held): ReturnType<typeof direct> {
  const { directive, reason = fence(allocation)?.message } = direct(draft, allocation);
  return { directive, reason };
}

/** Why a grant must not be started on, if it must not. */
async function endOf(ctx: Context, id: number): Promise<string | undefined> {
  const ended = fence((await loadHeld(ctx, id)).allocation);
  return ended && `This request was answered before. ${ended.message}`;
}

type Update<Name extends OperationName> = (
  ctx: Context,
  input: Input<Name>,
  first: Output<Name>,
) => Promise<Output<Name>>;

const UPDATES: { [Name in OperationName]?: Update<Name> } = {
  async claim(ctx, _input, first) {
    const ended = first.allocation && (await endOf(ctx, first.allocation.id));
    return ended ? { allocation: null, waitingOn: [], ended, unread: first.unread } : first;
  },
  async step(ctx, { id }, first) {
    const held = await loadHeld(ctx, id);
    const task = held.draft.task(held.allocation.taskId);
    return { ...first, ...directNow(held), noopStreak: task.noops, left: budgetLeft(held.draft, task) };
  },
  async heartbeat(ctx, { id }, first) {
    const { allocation } = await loadHeld(ctx, id);
    return { ...first, allocation: presentAllocation(allocation), rereadRequired: allocation.rereadReason !== null };
  },
  async continue(ctx, { id }, first) {
    return { ...first, allocation: presentAllocation((await loadHeld(ctx, id)).allocation) };
  },
  async reread(ctx, { id }) {
    const loaded = await ctx.load(briefRowsById(id));
    const { draft, allocation } = expectLive(heldNow(ctx, loaded, id));
    return { brief: briefFor(draft, allocation, loaded.briefFacts), unread: ctx.session.unread };
  },
  async submit(ctx, { id }, { nextId, ...first }: StoredSubmit) {
    if (nextId && !(await endOf(ctx, nextId)))
      return { ...first, next: presentGrant(ctx, nextId, await ctx.load(briefRowsById(nextId))) };
    if (!first.directive) return first;
    const { allocation } = await loadHeld(ctx, id);
    return allocation.endedAt === null ? first : { ...first, directive: "stop" };
  },
  async requestEffect(ctx, { id }, { callId, ...first }: Output<"requestEffect"> & { callId?: string }) {
    const asked = first.effect.id;
    const loaded = await ctx.load({ ...allocationFamily(id), effects: effectsById([asked]), kept: keptEffect(asked) });
    const { allocation } = expectLive(heldNow(ctx, loaded, id));
    const effect = loaded.kept ?? loaded.effects[0];
    if (!effect) return { ...first, allowed: false };
    const answer = answerToReplay(allocation, effect, { allowed: first.allowed, sameCall: callId === ctx.call.id });
    return { effect: presentEffect(effect), ...answer, unread: first.unread };
  },
  async settleEffect(ctx, { id }, first) {
    const [effect] = (await ctx.load({ effects: effectsById([id]) })).effects;
    return effect ? { effect: presentEffect(effect) } : first;
  },
};

async function withCurrentTasks(ctx: Context, reply: TaskReply): Promise<object> {
  const shown = reply.task ? [reply.task] : (reply.tasks ?? []);
  if (shown.length === 0) return reply;
  const { found } = await ctx.load({ found: gatedTasks(each(shown.map(({ id }) => id))) });
  const current = new Map(found.map((task) => [task.id, presentGated(ctx, task)]));
  const tasks = shown.map(({ id }) => current.get(id));
  return reply.task ? { ...reply, task: tasks[0] } : { ...reply, tasks };
}

/** The first reply to a request, brought up to now. */
export async function replayNow(ctx: Context, name: OperationName, input: never, first: object): Promise<object> {
  const update = UPDATES[name] as Update<OperationName> | undefined;
  const counted = "unread" in first ? { ...first, unread: ctx.session.unread } : first;
  return withCurrentTasks(ctx, (update ? await update(ctx, input, counted as never) : counted) as TaskReply);
}
