import type { Question } from "../../protocol/tasks.ts";
import { isAhead } from "../clock.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow, LoadedTask } from "../model.ts";
import { Refusal } from "../refusal.ts";
import { countAttempt, endAllocation, enqueue, escalate } from "../tasks/lifecycle.ts";
import { clip } from "../values.ts";

/** How often a holder may put a task off for free. A program that reports more outages is heard by an operator. */
export const FREE_OUTAGES = 20;

export function hasLapsed(allocation: AllocationRow, now: number): boolean {
  return allocation.endedAt === null && (allocation.expiresAt <= now || isAhead(allocation.startedAt, now));
}

/** The fence: an allocation that has ended takes no write, whoever sends it. */
export function fence(allocation: AllocationRow): Refusal | undefined {
  if (allocation.endReason === null) return undefined;
  const { id, endReason: reason } = allocation;
  return new Refusal("allocation_ended", `Allocation ${id} has ended: ${reason}.`, { reason });
}

export function rereadDue(allocation: AllocationRow): Refusal | undefined {
  const reason = allocation.rereadReason;
  return reason === null ? undefined : new Refusal("reread_required", reason, { reason });
}

/** Extends the lease, but never past the task's `seconds`. */
export function renew(draft: Draft, allocation: AllocationRow): void {
  if (allocation.endedAt !== null) return;
  const task = draft.task(allocation.taskId);
  const limit = allocation.kind === "work" ? allocation.startedAt + task.budget.seconds * 1000 - task.heldMs : Infinity;
  allocation.expiresAt = Math.max(draft.now, Math.min(draft.now + allocation.leaseMs, limit));
}

export function expire(draft: Draft, allocation: AllocationRow): void {
  const task = draft.task(allocation.taskId);
  const neverBegan = allocation.unseen || isAhead(allocation.startedAt, draft.now);
  // A runner renews the lease whatever its agent does, so its silence means that its machine slept or died.
  const free = (neverBegan || allocation.supervised) && allocation.kind === "work" && task.outages < FREE_OUTAGES;
  if (free && neverBegan) allocation.expiresAt = allocation.startedAt;
  endAllocation(draft, allocation, "expired");
  if (allocation.kind === "verification") return;
  const why = `The lease of ${allocation.agent} lapsed.`;
  if (free) task.outages += 1;
  else countAttempt(draft, task, why);
  enqueue(draft, task, why);
}

export function revoke(draft: Draft, allocation: AllocationRow, note?: string): void {
  endAllocation(draft, allocation, "revoked", note);
  if (allocation.kind === "work") enqueue(draft, draft.task(allocation.taskId), note ?? "Its allocation was revoked.");
}

/** Whether the task can go no further until its children end, or another task's effect is settled. */
export function mustWait(task: LoadedTask): boolean {
  return task.hasOpenChildren || task.awaitedEffects > 0;
}

export function release(
  draft: Draft,
  allocation: AllocationRow,
  input: { note?: string; retryAfterSeconds?: number; outage?: boolean; waitingFor?: string },
): void {
  const task = draft.task(allocation.taskId);
  const { note, retryAfterSeconds } = input;
  if (retryAfterSeconds !== undefined) {
    const until = draft.now + Math.ceil(retryAfterSeconds * 1000);
    // An amendment may have put the task off meanwhile, and its holder cannot undo that.
    task.notBefore = Math.max(task.notBefore ?? 0, until);
    if (until > draft.now) allocation.parkedUntil = until;
  }
  if (allocation.kind === "verification") {
    if (task.verification) task.verification = { ...task.verification, waitingFor: input.waitingFor };
    endAllocation(draft, allocation, "released", note);
    return;
  }
  const outage = input.outage || (retryAfterSeconds !== undefined && task.outages < FREE_OUTAGES);
  if (outage) task.outages = input.outage && allocation.progressed ? 1 : task.outages + 1;
  // An outage's note must not push out what the last working agent left.
  if (note && !(outage && task.handoff && !allocation.progressed)) task.handoff = note;
  endAllocation(draft, allocation, "released", note);
  if (!outage && !allocation.progressed && !mustWait(task)) {
    countAttempt(draft, task, `${allocation.agent} released it without progress${note ? `: ${note}` : "."}`);
  }
  enqueue(draft, task, `${allocation.agent} released it.`);
}

export function giveUp(
  draft: Draft,
  allocation: AllocationRow,
  input: { note?: string; question?: Question | string },
): void {
  const task = draft.task(allocation.taskId);
  const question = typeof input.question === "string" ? { text: input.question } : input.question;
  if (input.note && allocation.kind === "work") task.handoff = input.note;
  if (question) {
    escalate(draft, task, "question", question.text, question);
  } else {
    const reason = allocation.kind === "work" ? "gave_up" : "unverified";
    escalate(draft, task, reason, clip(input.note || `${allocation.agent} gave up without a note.`, 4_000));
  }
}
