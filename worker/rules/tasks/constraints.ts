import { LIMITS } from "../../protocol/limits.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { unique } from "../values.ts";

/** Every constraint that binds a task, the most distant ancestor's first. */
export function allConstraints(draft: Draft, task: LoadedTask): string[] {
  return unique(
    draft
      .lineage(task)
      .toReversed()
      .flatMap(({ constraints }) => constraints),
  );
}

/** Says how the task's constraints, inherited ones included, exceed what a brief can hold whole. */
export function constraintExcess(draft: Draft, task: LoadedTask): string | undefined {
  const all = allConstraints(draft, task);
  const chars = all.reduce((sum, constraint) => sum + constraint.length, 0);
  if (chars <= LIMITS.constraintChars && all.length <= LIMITS.constraints) return undefined;
  return (
    `${all.length} constraints of ${chars} characters, inherited ones included, pass the limit of ` +
    `${LIMITS.constraints} constraints and ${LIMITS.constraintChars} characters.`
  );
}
