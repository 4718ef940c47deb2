import { BOARD } from "../../protocol/agents.ts";
import type { EndReason } from "../../protocol/allocations.ts";
import type { Escalation, Question, Result, Status } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow, LoadedTask, TaskRow } from "../model.ts";
import { presentSpent } from "../present.ts";
import { refuse, refuseField } from "../refusal.ts";
import { clip, iso } from "../values.ts";
import { describeDenials } from "../work/calls.ts";
import { spentBudget } from "./budget.ts";
import { constraintExcess } from "./constraints.ts";
import { fitDetail, fitVerification } from "./size.ts";

const UNSETTLED = "A once-only effect was allowed and never settled. ";
const FAILURES_KEPT = 3;
const FAILURE_CHARS = 4_000;

export function expectStatus(task: TaskRow, allowed: readonly Status[], action: string): void {
  if (allowed.includes(task.status)) return;
  refuse("wrong_status", `Task ${task.id} is ${task.status}; to ${action}, it must be ${allowed.join(" or ")}.`);
}

export function expectVersion(task: TaskRow, version: number | undefined): void {
  if (version === undefined || version === task.version) return;
  refuseField("version_changed", "ifVersion", `task ${task.id} is at version ${task.version}, not ${version}.`);
}

/** The one way to change a status: it drops what belonged to the old one. */
export function moveTo(draft: Draft, task: TaskRow, status: Status): void {
  const final = status === "done" || status === "cancelled" || status === "rejected" || status === "duplicate";
  Object.assign(task, { status, escalation: null, judgeAt: null, probeAt: null, finishedAt: final ? draft.now : null });
}

export function endAllocation(draft: Draft, allocation: AllocationRow, reason: EndReason, note?: string): void {
  const task = draft.task(allocation.taskId);
  allocation.endedAt = Math.max(allocation.startedAt, Math.min(draft.now, allocation.expiresAt));
  allocation.endReason = reason;
  if (allocation.kind === "work") task.heldMs += allocation.endedAt - allocation.startedAt;
  const data = { allocationId: allocation.id, agent: allocation.agent, reason, note };
  draft.log("allocation.ended", task, data, reason === "expired" ? BOARD : undefined);
}

export function endHolder(draft: Draft, task: TaskRow, reason: EndReason): void {
  const holder = draft.holder(task);
  if (holder) endAllocation(draft, holder, reason);
}

export function escalate(
  draft: Draft,
  task: LoadedTask,
  cause: Escalation["reason"],
  why: string,
  question?: Question,
): void {
  endHolder(draft, task, "escalated");
  // Whatever else went wrong, nobody may go on until the world is reconciled.
  const unsettled = task.unsettledEffects > 0;
  const reason = unsettled ? "unsettled_effect" : cause;
  // A question's detail is the question, word for word.
  const detail = fitDetail((unsettled ? UNSETTLED + why : why) + (question ? "" : describeDenials(task)));
  task.verification &&= fitVerification(task.verification);
  const failedChecks = task.verification?.checks.filter(({ result }) => result !== "pass") ?? [];
  const trace = {
    steps: task.recentSteps,
    calls: task.calls?.last,
    spent: presentSpent(task),
    failedChecks,
    failures: task.failures,
  };
  moveTo(draft, task, "escalated");
  task.calls = null;
  task.escalation = { reason, cause: unsettled ? cause : undefined, detail, at: iso(draft.now), question, trace };
  draft.log("task.escalated", task, { reason, detail });
}

export function countAttempt(draft: Draft, task: TaskRow, detail: string): void {
  task.attempts += 1;
  noteFailure(draft, task, detail);
}

/** Keeps a failure for the next brief. */
export function noteFailure(draft: Draft, task: TaskRow, detail: string): void {
  task.failures = [...task.failures, { at: iso(draft.now), detail: clip(detail, FAILURE_CHARS) }].slice(-FAILURES_KEPT);
}

function brake(draft: Draft, task: LoadedTask, why: string): [Escalation["reason"], string] | undefined {
  if (task.unsettledEffects > 0) return ["unsettled_effect", why];
  const spent = spentBudget(task);
  if (spent) return ["budget", spent];
  if (task.attempts >= task.budget.attempts) return ["attempts", `All ${task.attempts} attempts are used. ${why}`];
  if (task.noops >= task.budget.noops) return ["noop_streak", `${task.noops} steps in a row made no progress.`];
  const excess = constraintExcess(draft, task);
  return excess ? ["over_limit", excess] : undefined;
}

/** Queues a task that nobody holds, or escalates it when no more work could be done on it. */
export function enqueue(draft: Draft, task: LoadedTask, why: string): void {
  const stop = brake(draft, task, why);
  if (stop) {
    escalate(draft, task, ...stop);
  } else if (task.status !== "queued") {
    moveTo(draft, task, "queued");
    draft.log("task.queued", task, { reason: why });
  }
}

/** Once its last effect is settled, a task goes where it would have gone had that been settled in time. */
export function liftUnsettled(draft: Draft, task: LoadedTask): void {
  if (!task.escalation?.cause || task.unsettledEffects > 0) return;
  const { cause, detail, question } = task.escalation;
  const why = detail.slice(UNSETTLED.length);
  if (cause === "unsettled_effect") enqueue(draft, task, `Its effect was settled late. ${why}`);
  else escalate(draft, task, cause, why, question);
}

export function finish(draft: Draft, task: LoadedTask, result: Result): void {
  endHolder(draft, task, "decided");
  moveTo(draft, task, "done");
  task.result = result;
  draft.log("task.done", task, {});
  const parent = draft.findTask(task.parent);
  if (parent) parent.noops = 0;
}

export function close(draft: Draft, task: LoadedTask, status: "cancelled" | "rejected", reason: string | null): void {
  endHolder(draft, task, "cancelled");
  moveTo(draft, task, status);
  draft.log(`task.${status}`, task, { reason });
}
