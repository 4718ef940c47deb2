import { withinScopes } from "../../protocol/scope.ts";
import { isAhead } from "../clock.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { refuse, refuseField } from "../refusal.ts";

export const HOUR_MS = 3_600_000;

/** An agent's mutations in the hour that began with the first of them. */
export interface MutationWindow {
  windowStartedAt: number;
  windowMutations: number;
}

export function expectInScope(draft: Draft, task: LoadedTask, field: string, targets: string[]): void {
  const scopes = draft.ancestry(task).map(({ scope }) => scope);
  const paths = targets.filter((target) => !withinScopes(scopes, target));
  if (paths.length === 0) return;
  refuseField("out_of_scope", field, `outside the scope of task ${task.id}: ${paths.slice(0, 20).join(", ")}`, {
    paths,
  });
}

/** Refuses mutations that pass the policy's caps per step or per hour. */
export function expectWithinPolicy(draft: Draft, window: MutationWindow, count: number): void {
  const { mutationsPerStep, mutationsPerHour } = draft.policy;
  for (const [limit, cap] of Object.entries({ mutationsPerStep, mutationsPerHour })) {
    if (count > cap) refuse("over_limit", `${count} mutations at once pass the ${limit} limit of ${cap}.`);
  }
  const remainingMs = isAhead(window.windowStartedAt, draft.now) ? 0 : window.windowStartedAt + HOUR_MS - draft.now;
  if (count > 0 && remainingMs > 0 && window.windowMutations + count > mutationsPerHour) {
    refuse("rate_limited", `You have made ${window.windowMutations} of the ${mutationsPerHour} mutationsPerHour.`, {
      retryAfterSeconds: Math.ceil(remainingMs / 1000),
    });
  }
}

/** Says which budget this much more work would pass, if any. */
export function wouldPass(task: LoadedTask, more: { steps: number; mutations: number }): string | undefined {
  const measure = (["steps", "mutations"] as const).find(
    (name) => more[name] > 0 && task[name] + more[name] > task.budget[name],
  );
  return (
    measure &&
    `Task ${task.id} has used ${task[measure]} of its ${task.budget[measure]} ${measure}, and asked for ${more[measure]} more.`
  );
}
