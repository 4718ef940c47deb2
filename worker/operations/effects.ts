import { expectGoAhead } from "../rules/backup.ts";
import { askForEffect, keyFreed, settle, whyTaken } from "../rules/effects.ts";
import { onceKeyFor } from "../rules/once-keys.ts";
import { presentEffect } from "../rules/present.ts";
import { refuse } from "../rules/refusal.ts";
import { liftUnsettled } from "../rules/tasks/lifecycle.ts";
import { rereadDue } from "../rules/work/leases.ts";
import { brakeSpending } from "../rules/work/spending.ts";
import type { Handler } from "../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../runtime/paging.ts";
import {
  effectPage,
  effectsById,
  effectsUnchanged,
  givenKey,
  insertEffect,
  insertRefusal,
  keptEffect,
  keyHolder,
  keyOfEffect,
  NEWEST_EFFECT,
  storeSettlement,
  taskOfEffect,
  unsettledCount,
} from "../store/effects.ts";
import { family } from "../store/tasks/family.ts";
import { countMutations } from "../store/work/steps.ts";
import { settleKept } from "./backup/kept-effects.ts";
import { openAllocation, refuseIfEnded } from "./work/allocation.ts";

export const requestEffect: Handler<"requestEffect"> = async (ctx, input) => {
  const opened = await openAllocation(ctx, input, {
    kind: "work",
    load: { taken: keyHolder(givenKey(input.onceKey)) },
  });
  const { draft, allocation, task, loaded } = opened;
  brakeSpending(draft, task);
  await refuseIfEnded(ctx, opened);
  const onceKey = onceKeyFor(draft, task, input);
  if (onceKey !== null && allocation.rereadReason === keyFreed(onceKey)) allocation.rereadReason = null;
  const due = rereadDue(allocation);
  if (due) await ctx.commitRefusal(draft, due);
  const { taken } =
    onceKey === (input.onceKey ?? null) ? loaded : await ctx.load({ taken: keyHolder(givenKey(onceKey)) });
  askForEffect(draft, allocation, { target: input.target, onceKey }, { taken, window: ctx.caller });
  await refuseIfEnded(ctx, opened);

  // Recovery ends every allocation, so the fence also guards this.
  if (onceKey !== null && !taken?.happened) expectGoAhead(ctx.session.backupState);
  const { unread } = ctx.session;
  const counted = countMutations(draft, 1);
  if (taken) {
    return ctx.commit(
      draft,
      { effect: presentEffect(taken), allowed: false, reason: whyTaken(task.id, taken), unread },
      {
        requires: [effectsUnchanged([taken])],
        writes: [...counted.writes, ...insertRefusal(task.id, taken.id)],
        ensures: counted.ensures,
      },
    );
  }
  const effect = {
    ...{
      taskId: task.id,
      allocationId: allocation.id,
      agent: allocation.agent,
      target: input.target,
      onceKey,
    },
    ...{ happened: null, result: null, createdAt: ctx.now, settledAt: null, settledBy: null },
  };
  // If another call takes the key first, the unique index aborts this batch.
  const stored = await ctx.commit(
    draft,
    { effect: { id: 0 }, allowed: true, unread, callId: ctx.call.id },
    {
      writes: [...counted.writes, ...insertEffect(effect)],
      ensures: counted.ensures,
      fill: { "$.effect.id": NEWEST_EFFECT },
    },
  );
  return { effect: presentEffect({ ...stored.effect, ...effect }), allowed: true, unread };
};

export const settleEffect: Handler<"settleEffect"> = async (ctx, { id, ...outcome }) => {
  const loaded = await ctx.load({
    effects: effectsById([id]),
    kept: keptEffect(id),
    holder: keyHolder(keyOfEffect(id)),
    ...family(taskOfEffect(id)),
  });
  if (loaded.kept && (loaded.effects.length === 0 || loaded.kept.happened === null))
    return settleKept(ctx, loaded.kept, outcome);
  const effect = loaded.effects[0] ?? refuse("not_found", `There is no effect ${id}.`);
  const draft = ctx.draft(loaded);
  const unsettled = draft.task(effect.taskId).unsettledEffects;
  const settled = settle(draft, effect, outcome, loaded.holder !== undefined && loaded.holder.id !== id);
  liftUnsettled(draft, draft.task(effect.taskId));
  return ctx.commit(
    draft,
    { effect: presentEffect(settled) },
    // Of two last settles at once, one must see the other, or neither would lift the escalation.
    {
      requires: [effectsUnchanged([effect]), unsettledCount(effect.taskId, unsettled)],
      writes: storeSettlement(settled),
    },
  );
};

export const listEffects: Handler<"listEffects"> = async (ctx, input) => {
  const [after = 0] = placeIn(input.page);
  const { found } = await ctx.load({ found: effectPage({ ...input, after }, rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  return { effects: rows.map(presentEffect), nextPage };
};
