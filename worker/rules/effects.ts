import type { Json } from "../protocol/common.ts";
import { LIMITS } from "../protocol/limits.ts";
import { quote } from "../protocol/quote.ts";
import type { Draft } from "./draft.ts";
import { effectEtag } from "./etags.ts";
import type { Actor, AllocationRow, EffectRow } from "./model.ts";
import { fitsTargets } from "./once-keys.ts";
import { refuse, refuseField } from "./refusal.ts";
import { escalate } from "./tasks/lifecycle.ts";
import { byteLength, iso, same } from "./values.ts";
import { renew } from "./work/leases.ts";
import { expectInScope, expectWithinPolicy, type MutationWindow, wouldPass } from "./work/mutations.ts";

/**
 * Counts an effect that was asked for. `taken` is the effect that holds its once-only key, if one does.
 * Past the budget it escalates instead, which ends the allocation.
 */
export function askForEffect(
  draft: Draft,
  allocation: AllocationRow,
  input: { target: string; onceKey: string | null },
  known: { taken: EffectRow | undefined; window: MutationWindow },
): void {
  const task = draft.task(allocation.taskId);
  const { target, onceKey } = input;
  expectInScope(draft, task, "target", [target]);
  expectWithinPolicy(draft, known.window, 1);
  const passed = wouldPass(task, { steps: 0, mutations: 1 });
  if (passed) {
    escalate(draft, task, "budget", passed);
    return;
  }
  task.mutations += 1;
  renew(draft, allocation);
  draft.log("effect.requested", task, { allocationId: allocation.id, target, onceKey, allowed: !known.taken });
}

/** Why a holder that was refused this key must re-read, unless it asks for the key again first. */
export function keyFreed(onceKey: string): string {
  return `The effect that held the once-only key ${quote(onceKey, "inline")} did not happen. Ask for it again.`;
}

/** Why a task may not make a change whose key this effect holds or held, and what it should do. */
export function whyTaken(taskId: number, { id, taskId: holder, happened }: EffectRow): string {
  if (happened) return `It has happened already, as effect ${id} of task ${holder}.`;
  if (happened === false) return `Effect ${id} did not happen, and its key was freed. Ask again, in a new request.`;
  if (holder === taskId)
    return `Effect ${id} of this task is unsettled. Find out whether it happened and settle it, or escalate.`;
  return `Nobody knows yet whether effect ${id} of task ${holder} happened. Release this task: it comes back once that is settled.`;
}

/** Only a client's own retry within one call hears "allowed" again: any other caller may have acted on the first answer. */
export function answerToReplay(
  allocation: AllocationRow,
  effect: EffectRow,
  first: { allowed: boolean; sameCall: boolean },
): { allowed: boolean; reason?: string } {
  if (!first.allowed || effect.happened !== null)
    return { allowed: false, reason: whyTaken(allocation.taskId, effect) };
  if (first.sameCall) return { allowed: true };
  const next =
    effect.onceKey === null ? "If it was not" : `Find out, and settle effect ${effect.id}. If it did not happen`;
  return {
    allowed: false,
    reason: `This request was allowed before, so the change may have been made. ${next}, ask again in a new request.`,
  };
}

/** An operator may settle an effect before its worker can, and the worker's receipt must not be lost for that. */
function withLateResult(effect: EffectRow, result: Json): EffectRow {
  if (result === null || same(result, effect.result)) return effect;
  if (effect.result === null) return { ...effect, result };
  refuseField("wrong_status", "result", `effect ${effect.id} is already settled with another result.`, {
    hint: "The first result stays. If it is wrong, escalate or tell an operator.",
  });
}

function expectMaySettle({ name, role, effectTargets }: Actor, effect: EffectRow): void {
  if (role === "worker" && name !== effect.agent)
    refuse("forbidden", `Effect ${effect.id} belongs to ${effect.agent}.`);
  if (role === "reporter" && !fitsTargets(effectTargets, effect.target))
    refuse("forbidden", `The target of effect ${effect.id} is not among your effectTargets.`, {
      hint: `An operator can give them: \`muster agent set ${name} --effect-target TARGET\`.`,
    });
}

function fateOf({ happened }: EffectRow): string {
  return happened ? "happened" : "not happened";
}

/** A settle applies to the effect as its sender saw it. Without `ifMatch` it may only agree with an earlier one. */
function expectAsSeen(effect: EffectRow, { happened, ifMatch }: { happened: boolean; ifMatch?: string }): void {
  if (ifMatch === undefined ? effect.happened !== !happened : ifMatch === effectEtag(effect)) return;
  const { id, settledBy: actor, settledAt } = effect;
  if (actor === null || settledAt === null) refuseField("invalid", "ifMatch", `it is not the etag of effect ${id}.`);
  refuse("version_changed", `${actor} has settled effect ${id} as ${fateOf(effect)}.`, {
    field: "ifMatch",
    changes: [{ type: "effect.settled", actor, at: iso(settledAt) }],
    hint: "If you know better, list the effect and settle it with its etag as ifMatch, or tell an operator.",
  });
}

/** The effect as settled. `keyRetaken` says that a later effect now holds its once-only key. */
export function settle(
  draft: Draft,
  effect: EffectRow,
  outcome: { happened: boolean; result?: Json; ifMatch?: string },
  keyRetaken = false,
): EffectRow {
  const { actor } = draft;
  const { happened, result = null } = outcome;
  expectMaySettle(actor, effect);
  if (outcome.ifMatch !== undefined) expectAsSeen(effect, outcome);
  if (byteLength(result) > LIMITS.text) refuseField("over_limit", "result", `it may hold ${LIMITS.text} bytes.`);
  if (effect.happened === happened) return withLateResult(effect, result);
  // Freeing a used key would allow the effect twice, so only an operator may take that back.
  if ((effect.happened === true && actor.role !== "operator") || keyRetaken) {
    refuse("wrong_status", `Effect ${effect.id} is already settled as ${fateOf(effect)}.`, {
      hint: "If that record is wrong, escalate or tell an operator.",
    });
  }
  expectAsSeen(effect, outcome);
  const task = draft.task(effect.taskId);
  if (effect.onceKey !== null && effect.happened === null) task.unsettledEffects -= 1;
  if (effect.onceKey !== null && happened) {
    task.noops = 0;
    const holder = draft.holder(task);
    if (holder?.id === effect.allocationId) holder.progressed = true;
  }
  draft.log("effect.settled", task, { effectId: effect.id, onceKey: effect.onceKey, happened });
  return { ...effect, happened, result, settledAt: draft.now, settledBy: actor.name };
}
