import type { Effect } from "../../../worker/protocol/effects.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { details, next } from "../../common/terminal/details.ts";
import { badge, relative } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { safeLine } from "../../common/terminal/safe.ts";
import { table } from "../../common/terminal/table.ts";

function stateOf({ happened, onceKey }: Effect): string {
  if (happened !== null) return happened ? "happened" : "did not happen";
  return onceKey === null ? "allowed" : "unsettled";
}

export function showRequested({ effect, allowed, reason }: Output<"requestEffect">): Line[] {
  const { id, target, onceKey, agent, taskId, result } = effect;
  if (!allowed) {
    return [
      `Not allowed: ${agent} asked for this key on task ${taskId}, as effect ${id}.`,
      ...details([
        ["state", badge(stateOf(effect))],
        ["result", result !== null && JSON.stringify(result)],
      ]),
      next(`Do not make this change. ${reason}`),
    ];
  }
  const settle = `Give the provider the once key, ${safeLine(onceKey ?? "")}, as its idempotency key. Then run \`muster settle ${id} --if-match ${effect.etag} --happened\`, or --no-happened.`;
  return [`Effect ${id} on ${safeLine(target)} is allowed.`, ...(onceKey === null ? [] : [next(settle)])];
}

export function showSettled({ effect }: Output<"settleEffect">): Line[] {
  return [`Effect ${effect.id} on ${safeLine(effect.target)} ${stateOf(effect)}.`];
}

export function showEffects({ effects }: Output<"listEffects">): Line[] {
  if (effects.length === 0) return ["No effects."];
  const rows = effects.map((effect) => [
    effect.id,
    effect.taskId,
    effect.agent,
    badge(stateOf(effect)),
    relative(effect.createdAt),
    effect.etag,
    effect.onceKey,
    effect.target,
  ]);
  return table(["ID", "TASK", "AGENT", "STATE", "ASKED", "ETAG", "ONCE KEY", "TARGET"], rows);
}
