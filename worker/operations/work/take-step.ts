import type { Input } from "../../protocol/table.ts";
import { type SeenValues, type StepOutcome, stateMarks, takeStep } from "../../rules/work/step.ts";
import type { Context } from "../../runtime/context.ts";
import type { Extras } from "../../store/commit.ts";
import type { Queries, Query } from "../../store/query.ts";
import { taskOfAllocation } from "../../store/tasks/family.ts";
import { countMutations, novelty, rememberValues } from "../../store/work/steps.ts";
import type { LoadedAllocation } from "./allocation.ts";

export interface PlannedStep {
  /** Goes into the call's load. */
  novelty: Query<SeenValues>;
  /** Puts the step in the draft. `extras` go into the call's commit. */
  take: (opened: LoadedAllocation<Queries>, seen: SeenValues) => { reply: StepOutcome["reply"]; extras: Extras };
}

/** Stands in a load for the `novelty` of a call that has no step. It reads nothing. */
export const NO_STEP: Query<SeenValues> = { decode: () => ({ state: new Set(), facts: [] }) };

/** A step, whether it is a call of its own or comes with a submit. */
export function planStep(ctx: Context, input: Input<"step">): PlannedStep {
  const marks = stateMarks(input.set);
  const baseline = [...stateMarks(input.baseline).values()];
  return {
    novelty: novelty(taskOfAllocation(input.id), [...marks.values(), ...baseline]),
    take({ draft, allocation, task }, found) {
      const known = { marks, baseline, novelty: found, window: ctx.caller };
      const { reply, mutations, seen } = takeStep(draft, allocation, input, known);
      const { writes, ensures } = countMutations(draft, mutations);
      return { reply, extras: { writes: [...writes, ...rememberValues(task.id, seen)], ensures } };
    },
  };
}
