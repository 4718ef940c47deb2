import { expectGoAhead } from "../rules/backup.ts";
import { askForEffect, settle } from "../rules/effects.ts";
import { presentEffect } from "../rules/present.ts";
import { refuse } from "../rules/refusal.ts";
import { liftUnsettled } from "../rules/tasks/lifecycle.ts";
import { brakeSpending } from "../rules/work/spending.ts";
import type { Handler } from "../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../runtime/paging.ts";
import {
  effectPage,
  effectsById,
  effectsUnchanged,
  givenKey,
  insertEffect,
  keyHolder,
  keyOfEffect,
  NEWEST_EFFECT,
  storeSettlement,
  taskOfEffect,
  unsettledCount,
} from "../store/effects.ts";
import { family } from "../store/tasks/family.ts";
import { countMutations } from "../store/work/steps.ts";
import { openAllocation, refuseIfEnded } from "./work/allocation.ts";

export const requestEffect: Handler<"requestEffect"> = async (ctx, input) => {
  const opened = await openAllocation(ctx, input, {
    kind: "work",
    fresh: true,
    load: { taken: keyHolder(givenKey(input.onceKey)) },
  });
  const { draft, allocation, task, loaded } = opened;
  brakeSpending(draft, task);
  await refuseIfEnded(ctx, opened);
  askForEffect(draft, allocation, input, { taken: loaded.taken, window: ctx.caller });
  await refuseIfEnded(ctx, opened);

  // Recovery ends every allocation, so the fence also guards this.
  if (input.onceKey !== undefined && !loaded.taken) expectGoAhead(ctx.session.backupState);
  const { unread } = ctx.session;
  const counted = countMutations(draft, 1);
  if (loaded.taken) return ctx.commit(draft, { effect: presentEffect(loaded.taken), allowed: false, unread }, counted);
  const effect = {
    ...{
      taskId: task.id,
      allocationId: allocation.id,
      agent: allocation.agent,
      target: input.target,
      onceKey: input.onceKey ?? null,
    },
    ...{ happened: null, result: null, createdAt: ctx.now, settledAt: null, settledBy: null },
  };
  // If another call takes the key first, the unique index aborts this batch.
  return ctx.commit(
    draft,
    { effect: presentEffect({ id: 0, ...effect }), allowed: true, unread },
    {
      writes: [...counted.writes, ...insertEffect(effect)],
      ensures: counted.ensures,
      fill: { "$.effect.id": NEWEST_EFFECT },
    },
  );
};

export const settleEffect: Handler<"settleEffect"> = async (ctx, { id, ...outcome }) => {
  const loaded = await ctx.load({
    effects: effectsById([id]),
    holder: keyHolder(keyOfEffect(id)),
    ...family(taskOfEffect(id)),
  });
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
      writes: [storeSettlement(settled)],
    },
  );
};

export const listEffects: Handler<"listEffects"> = async (ctx, input) => {
  const [after = 0] = placeIn(input.page);
  const { found } = await ctx.load({ found: effectPage({ ...input, after }, rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  return { effects: rows.map(presentEffect), nextPage };
};
