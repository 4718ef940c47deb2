import type { Brief } from "../../../worker/protocol/brief.ts";
import { withinScopes } from "../../../worker/protocol/scope.ts";
import type { Hook } from "../hook.ts";
import { isOutside, scopePath } from "../workspace.ts";

/** A step also writes `state.tree` and `state.commit`. */
const STATE_MUTATIONS = 2;
const LIMITED_MEASURES = ["steps", "seconds", "tokens", "usd"] as const;

function scopeFault({ taskId, scope, inheritedScopes }: Brief, paths: string[]): string | undefined {
  const scopes = [scope, ...inheritedScopes].filter((entries) => entries.length > 0);
  const outside = paths.filter((path) => !withinScopes(scopes, path));
  if (outside.length === 0) return undefined;
  const allowed = scopes.map((entries) => entries.join(", ")).join(", and within ");
  return `${outside.join(", ")}: outside the scope of task ${taskId} (${allowed}). Stay inside it, or escalate to ask for a wider scope.`;
}

function capFault({ taskId, left }: Brief, files: number, mutationsPerStep = Infinity): string | undefined {
  const usedUp = LIMITED_MEASURES.find((measure) => left[measure] === 0);
  if (usedUp) return `The ${usedUp} budget of task ${taskId} is used up. Submit or escalate.`;
  const needed = files + STATE_MUTATIONS;
  const count = `this step would need ${needed} (${files} file(s), state.tree and state.commit)`;
  if (needed > left.mutations)
    return `Task ${taskId} has ${left.mutations} mutations left, and ${count}. Submit or escalate.`;
  if (needed > mutationsPerStep)
    return `mutationsPerStep allows ${mutationsPerStep}, and ${count}. End your turn, so that a step is recorded, before you edit another file.`;
  return undefined;
}

/** Why a worker may not write these files, if it may not. Files that it may write are counted towards its cap. */
export function guardEdit(hook: Hook, toolPaths: string[]): string | undefined {
  const { memory, held, workspace, payload } = hook;
  const paths = toolPaths.map((path) => scopePath(workspace, payload.cwd, path));
  const inside = paths.filter((path) => !isOutside(path));
  if (!held) return inside.length > 0 ? "You hold no task, so you may not edit. Claim one first." : undefined;

  const { brief } = held;
  const { allocationId } = brief;
  if (brief.rereadRequired) return `Call reread with id ${allocationId} before you edit: the brief has news for you.`;
  // Every step with the working tree changes `state.tree`, whether a hook or a runner recorded it.
  const step = `${allocationId} ${brief.state.tree}`;
  const earlier = memory.get("edited");
  const edited = [...new Set([...(earlier?.step === step ? earlier.paths : []), ...inside])];
  const fault = scopeFault(brief, paths) ?? capFault(brief, edited.length, memory.get("policy")?.mutationsPerStep);
  if (!fault) memory.set("edited", { step, paths: edited });
  return fault;
}
