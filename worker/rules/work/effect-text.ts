import type { Brief } from "../../protocol/brief.ts";
import type { Effect } from "../../protocol/effects.ts";
import { quote } from "../../protocol/quote.ts";

function fateOf({ onceKey, happened }: Effect): string {
  if (happened === null) return onceKey === null ? "allowed" : "UNSETTLED";
  return happened ? "happened" : "did not happen";
}

function describe(effect: Effect): string {
  const key = effect.onceKey === null ? "" : ` (once-only key ${quote(effect.onceKey, "inline")})`;
  const result = effect.result === null ? "" : `, with the result ${quote(JSON.stringify(effect.result), "line")}`;
  return `effect ${effect.id} on ${quote(effect.target, "inline")}${key}: ${fateOf(effect)}${result}`;
}

/** A line for each of a task's effects. Refused ones come first, since its worker may have taken them for done. */
export function effectLines({ effects, refusedEffects }: Pick<Brief, "effects" | "refusedEffects">): string[] {
  const refused = refusedEffects.map((effect) => {
    const retaken = effects.some(({ id, onceKey }) => id > effect.id && onceKey === effect.onceKey);
    const freed = effect.happened === false && !retaken ? ". This task has not made the change: ask again" : "";
    return `REFUSED to this task, since task ${effect.taskId} held the key with ${describe(effect)}${freed}`;
  });
  return [...refused, ...effects.map(describe)];
}

export function onceLines({ once, onceTargets }: Pick<Brief, "once" | "onceTargets">): string[] {
  const fixed = Object.entries(once).map(
    ([target, key]) =>
      `An effect on ${quote(target, "inline")} is allowed once, under the key ${quote(key, "inline")}, whatever key you send.`,
  );
  const keyed = onceTargets.map((target) => quote(target, "inline")).join(", ");
  return [...fixed, ...(keyed ? [`An effect on ${keyed} needs a onceKey. Use the same key on every attempt.`] : [])];
}
