import { BOARD } from "../../protocol/agents.ts";
import { OPEN_STATUSES } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { refuse, refuseField } from "../refusal.ts";
import { unique } from "../values.ts";
import { enqueue, expectStatus, moveTo } from "./lifecycle.ts";
import { areLinked, lostTerms, type MergeSide } from "./strictness.ts";

export function markDuplicate(
  draft: Draft,
  task: LoadedTask,
  into: number,
  reason: string | null,
  { actor, waived }: { actor?: string; waived?: string[] } = {},
): void {
  moveTo(draft, task, "duplicate");
  task.duplicateOf = into;
  draft.log("task.merged", task, { into, proposedBy: task.proposedBy, reason, waived }, actor);
}

export function mergeTwin(draft: Draft, task: LoadedTask, into: number): void {
  markDuplicate(draft, task, into, "twin", { actor: BOARD });
}

function keepApart(task: LoadedTask, other: number): void {
  task.distinctFrom = unique([...task.distinctFrom, other]);
}

/** Lets both twins run, in turn. */
export function keepTwinsApart(draft: Draft, task: LoadedTask, twin: number): void {
  keepApart(task, twin);
  draft.log("task.updated", task, { keptApartFrom: twin }, BOARD);
}

/** Merges at a decider's word. Returns the terms that were lost, which only an operator can waive. */
export function merge(draft: Draft, replaced: MergeSide, into: MergeSide, reason: string | null): string[] {
  const [task, survivor] = [replaced.task, into.task];
  if (task === survivor) refuseField("invalid", "into", "a task cannot be merged into itself.");
  // No waiver reaches this far: the survivor's work lands in another repository, and its brief would get the decisions.
  if (task.project !== survivor.project) {
    refuseField("invalid", "into", `task ${survivor.id} is in another project.`, {
      hint: "Cancel this task, or make it depend on that one.",
    });
  }
  expectStatus(task, ["proposed", "queued"], "merge it");
  expectStatus(survivor, [...OPEN_STATUSES, "done"], "survive a merge");
  // Only a revert takes the horizon from work that was done here.
  if (survivor.status === "done" && survivor.result?.how !== "imported" && into.facts.twinHorizon === null)
    refuseField("wrong_status", "into", `task ${survivor.id} was reverted, so it stands for no other.`);
  if (areLinked(into, replaced)) {
    refuse("cycle", `Tasks ${task.id} and ${survivor.id} are joined by an edge, so they run in turn.`, {
      cycle: [task.id, survivor.id, task.id],
    });
  }
  if (task.hasOpenChildren)
    refuse("wrong_status", `Task ${task.id} has open children.`, { hint: "Move, merge or cancel them first." });
  const waived = lostTerms(into, replaced);
  if (draft.actor.role !== "operator" && waived.length > 0) {
    refuseField("forbidden", "into", `task ${survivor.id} does not keep task ${task.id}'s ${waived.join(", ")}.`, {
      hint: "Merge the weaker task into the stricter one, amend the survivor first, or leave it to an operator.",
    });
  }
  markDuplicate(draft, task, survivor.id, reason, { waived: waived.length > 0 ? waived : undefined });
  return waived;
}

export function unmerge(draft: Draft, task: LoadedTask, reason: string | null): void {
  expectStatus(task, ["duplicate"], "unmerge it");
  if (task.prunedAt !== null)
    refuse("wrong_status", `Task ${task.id} has been pruned, and would come back without its history.`, {
      hint: "Propose it again.",
    });
  const from = task.duplicateOf as number;
  keepApart(task, from);
  task.duplicateOf = null;
  moveTo(draft, task, task.admitted ? "queued" : "proposed");
  draft.log("task.unmerged", task, { from, reason });
  if (task.admitted) enqueue(draft, task, "It was unmerged.");
}
