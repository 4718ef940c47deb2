import type { Directive } from "../../protocol/allocations.ts";
import type { Json } from "../../protocol/common.ts";
import type { CheckResult } from "../../protocol/contract.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow, Facts, LoadedTask } from "../model.ts";
import { refuse, refuseField } from "../refusal.ts";
import { endAllocation, escalate } from "../tasks/lifecycle.ts";
import { byteLength } from "../values.ts";
import { describeResults, stateFailures } from "./checks.ts";
import { mustWait, release } from "./leases.ts";
import { wouldPass } from "./mutations.ts";
import { countStep, direct } from "./step.ts";
import { beginVerification } from "./verification.ts";

export function expectSettled(task: LoadedTask, hint?: string): void {
  if (task.unsettledEffects === 0) return;
  refuse(
    "unsettled_effect",
    `Task ${task.id} has ${task.unsettledEffects} unsettled once-only effect(s).`,
    hint ? { hint } : {},
  );
}

/** Stores a submit's output. A supervisor that gives none passes on what its agent gave. */
export function takeOutput(
  task: LoadedTask,
  { output, asSupervisor }: { output?: Json; asSupervisor?: boolean },
): void {
  if (output === undefined && asSupervisor) return;
  if (byteLength(output ?? null) > LIMITS.outputBytes)
    refuseField(
      "over_limit",
      "output",
      `at most ${LIMITS.outputBytes} bytes. Store the rest elsewhere, and link to it.`,
    );
  task.output = output ?? null;
}

/** A supervised agent has gone by the time its submit is checked, so it hears of a bad output while it can mend it. */
export function expectOutputFits(task: LoadedTask): void {
  const failed = stateFailures(task).find(({ kind }) => kind === "output");
  if (failed) refuse("invalid", failed.evidence, { field: "output", hint: "Correct `output`, and submit again." });
}

/** Whether a submit would reach the checks, so that reading the outside world is worth it. */
export function isSubmittable(task: LoadedTask): boolean {
  return task.unsettledEffects === 0 && !mustWait(task) && stateFailures(task).length === 0;
}

export function submit(
  draft: Draft,
  allocation: AllocationRow,
  known: { summary: string | null; facts: Facts; probes: CheckResult[] },
): { checks: CheckResult[]; directive?: Directive } {
  const task = draft.task(allocation.taskId);
  expectSettled(task);
  if (mustWait(task)) {
    release(draft, allocation, { note: known.summary ?? undefined });
    return { checks: [] };
  }
  const failed = stateFailures(task);
  if (failed.length > 0) {
    const passed = wouldPass(task, { steps: 1, mutations: 0 });
    if (passed) escalate(draft, task, "budget", passed);
    else countStep(draft, allocation, { note: `Submit failed. ${describeResults(failed)}` }, {}, false);
    return { checks: failed, directive: direct(draft, allocation).directive };
  }
  endAllocation(draft, allocation, "submitted");
  beginVerification(draft, task, known, (checks) =>
    draft.log("task.submitted", task, { allocationId: allocation.id, checks }),
  );
  return { checks: task.verification?.checks ?? [] };
}
