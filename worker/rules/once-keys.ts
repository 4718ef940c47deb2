import { quote } from "../protocol/quote.ts";
import { normalizeTarget, withinScopes } from "../protocol/scope.ts";
import type { Draft } from "./draft.ts";
import type { LoadedTask } from "./model.ts";
import { refuseField } from "./refusal.ts";

/** Whether a target is one of these, or lies under one. A model that changes the case still means the same thing. */
export function fitsTargets(patterns: readonly string[], target: string): boolean {
  const lowered = patterns.map((pattern) => normalizeTarget(pattern).toLowerCase());
  return patterns.length > 0 && withinScopes([lowered], target.toLowerCase());
}

/**
 * The targets whose keys are fixed for a task, by its contract or one that it inherits from. The first that fits holds:
 * an operator's word comes first, and no heir of another's can replace a key.
 */
export function fixedKeys(draft: Draft, task: LoadedTask): [target: string, key: string][] {
  const lineage = draft.lineage(task);
  const owners = [
    ...lineage.filter(({ operatorOwned }) => operatorOwned),
    ...lineage.filter(({ operatorOwned }) => !operatorOwned).reverse(),
  ];
  const entries = owners.flatMap(({ id, once }) =>
    Object.entries(once)
      .sort(([a], [b]) => b.length - a.length)
      .map(([target, key]): [string, string] => [target, key.replaceAll("{task}", String(id))]),
  );
  return entries.filter(([target], index) => !entries.slice(0, index).some(([other]) => fitsTargets([other], target)));
}

/** The key under which an effect is asked for: the contract's, whatever was sent. */
export function onceKeyFor(draft: Draft, task: LoadedTask, asked: { target: string; onceKey?: string }): string | null {
  const [, fixed] = fixedKeys(draft, task).find(([target]) => fitsTargets([target], asked.target)) ?? [];
  const key = fixed ?? asked.onceKey ?? null;
  if (key === null && fitsTargets(draft.policy.onceTargets, asked.target)) {
    refuseField("invalid", "onceKey", `the policy's onceTargets requires one for ${quote(asked.target, "inline")}.`, {
      hint: "Name the thing that is changed, such as refund-ORDER, so that every attempt gives the same key.",
    });
  }
  return key;
}
