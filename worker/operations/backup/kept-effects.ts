import type { Input, Output } from "../../protocol/table.ts";
import type { EffectRow } from "../../rules/model.ts";
import { presentEffect } from "../../rules/present.ts";
import { refuse } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import { storeKeptSettlement } from "../../store/effects.ts";

/** Settles an effect that has no task any more, so that only an operator can answer for it. */
export async function settleKept(
  ctx: Context,
  kept: EffectRow,
  { happened, result = kept.result }: Omit<Input<"settleEffect">, "id">,
): Promise<Output<"settleEffect">> {
  if (kept.happened === happened) return { effect: presentEffect(kept) };
  if (ctx.caller.role !== "operator")
    refuse("forbidden", `The task of effect ${kept.id} was pruned or lost, so only an operator may settle it.`);
  const settled = { ...kept, happened, result, settledAt: ctx.now, settledBy: ctx.caller.name };
  const draft = ctx.draft();
  draft.log("effect.settled", null, { effectId: kept.id, onceKey: kept.onceKey, happened });
  return ctx.commit(draft, { effect: presentEffect(settled) }, { writes: [storeKeptSettlement(settled)] });
}
