import type { CheckResult } from "../../protocol/contract.ts";
import type { Input } from "../../protocol/table.ts";
import { isHold } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import { settle } from "../effects.ts";
import type { EffectRow, Facts, LoadedTask, TaskRow } from "../model.ts";
import { refuse, refuseField } from "../refusal.ts";
import { same } from "../values.ts";
import { describeResults, stateFailures } from "../work/checks.ts";
import { expectSettled } from "../work/submit.ts";
import { beginVerification, workOf } from "../work/verification.ts";
import { revise } from "./amendment.ts";
import { type DecisionTotals, recordResolution } from "./history.ts";
import { close, enqueue, expectStatus, finish } from "./lifecycle.ts";

const COORDINATOR_RETRIES = 2;
const COORDINATOR_ANSWERS = 5;

type Resolution = Omit<Input<"resolve">, "id" | "ifVersion">;

export interface ResolutionFacts {
  standsForOperator: boolean;
  effects: EffectRow[];
  facts: Facts;
  probes: CheckResult[];
  decided: DecisionTotals;
}

export function onlyOperatorRetries(task: Pick<TaskRow, "retries" | "answers">): boolean {
  return task.retries >= COORDINATOR_RETRIES || task.answers >= COORDINATOR_ANSWERS;
}

function reconcile(draft: Draft, task: LoadedTask, input: Resolution, effects: EffectRow[]): EffectRow[] {
  const current = new Map(effects.map((effect) => [effect.id, effect]));
  for (const [index, { id, happened }] of (input.effects ?? []).entries()) {
    const effect = current.get(id);
    if (effect?.taskId !== task.id)
      refuseField("not_found", `effects.${index}.id`, `task ${task.id} has no effect ${id}.`);
    if (effect.happened === !happened)
      refuseField("wrong_status", `effects.${index}.happened`, `effect ${id} is already settled otherwise.`);
    current.set(id, settle(draft, effect, { happened }));
  }
  return [...current.values()].filter((effect) => !effects.includes(effect));
}

function countRound(draft: Draft, task: LoadedTask): void {
  if (draft.actor.role !== "operator" && onlyOperatorRetries(task)) {
    refuse(
      "forbidden",
      `After ${COORDINATOR_RETRIES} retries or ${COORDINATOR_ANSWERS} answers, only an operator can retry task ${task.id}.`,
      {
        hint: "Cancel it, or leave it for an operator.",
      },
    );
  }
  if (task.escalation?.question) task.answers += 1;
  else task.retries += 1;
}

function expectNothingAwaited(task: LoadedTask): void {
  if (task.awaitedEffects > 0)
    refuse("unsettled_effect", `Task ${task.id} was refused the key of another task's effect, which is unsettled.`);
  if (task.hasOpenChildren)
    refuse("wrong_status", `Task ${task.id} has open children.`, { hint: "Finish or cancel them first, or retry." });
}

function expectMayDecideHold(draft: Draft, { id, escalation }: LoadedTask, action: Resolution["action"]): void {
  if (action === "accept" && !isHold(escalation?.reason))
    refuse("wrong_status", `Task ${id} has no held work to accept: it was escalated as ${escalation?.reason}.`);
  if (draft.actor.role !== "operator" && (action === "accept" || escalation?.reason === "changed_checks"))
    refuse("forbidden", `Only an operator decides whether the held work of task ${id} may stand.`);
}

/** Decides an escalation. Returns the effects that it settled. */
export function resolve(draft: Draft, task: LoadedTask, input: Resolution, known: ResolutionFacts): EffectRow[] {
  const { action, guidance, budget } = input;
  expectStatus(task, ["escalated"], "resolve it");
  if (action === "done" && draft.actor.role !== "operator")
    refuseField("forbidden", "action", "only an operator can override the checks.");
  expectMayDecideHold(draft, task, action);
  const settled = reconcile(draft, task, input, known.effects);
  if (action !== "cancel") expectSettled(task, "Find out what happened, and pass effects: [{ id, happened }].");
  if (budget) revise(draft, task, { budget, reason: input.reason ?? "New budget totals." }, known.standsForOperator);
  recordResolution(draft, task, input, known.decided);
  if (guidance) task.guidance = guidance;
  const announce = (): void => draft.log("task.resolved", task, { action });
  const reason = input.reason ?? guidance ?? null;

  if (action === "reverify" || action === "accept") {
    countRound(draft, task);
    expectNothingAwaited(task);
    const failed = stateFailures(task);
    if (failed.length > 0)
      refuse("wrong_status", `Task ${task.id} fails on its own state. ${describeResults(failed)}`, {
        hint: "Retry it instead.",
      });
    const { summary = null, checks = [], accepted: earlier, lastAccepted } = task.verification ?? {};
    // The same work stays accepted, though a reverify trusts none of its old results.
    const standing = earlier && same(lastAccepted, workOf(task)) ? { ...earlier, checks: [] } : undefined;
    const accepted = action === "accept" ? { by: draft.actor.name, checks } : standing;
    beginVerification(draft, task, { ...known, summary, accepted }, announce);
  } else if (action === "retry") {
    countRound(draft, task);
    Object.assign(task, { noops: 0, attempts: 0 });
    announce();
    enqueue(draft, task, `${draft.actor.name} asked for a retry.`);
  } else if (action === "cancel") {
    announce();
    close(draft, task, "cancelled", reason);
  } else {
    expectNothingAwaited(task);
    announce();
    finish(draft, task, { how: "override", summary: reason });
  }
  return settled;
}
