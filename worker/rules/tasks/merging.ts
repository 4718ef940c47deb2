import { BOARD } from "../../protocol/agents.ts";
import { OPEN_STATUSES } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { refuse, refuseField } from "../refusal.ts";
import { unique } from "../values.ts";
import { enqueue, expectStatus, moveTo } from "./lifecycle.ts";

/** How a survivor stands to the task that it would replace. */
export interface MergeFacts {
  /** It has all of the other's checks, constraints and `needsOperator`. */
  covers: boolean;
  /** One depends on the other, or descends from it. */
  linked: boolean;
}

export function markDuplicate(
  draft: Draft,
  task: LoadedTask,
  into: number,
  reason: string | null,
  actor?: string,
): void {
  moveTo(draft, task, "duplicate");
  task.duplicateOf = into;
  draft.log("task.merged", task, { into, proposedBy: task.proposedBy, reason }, actor);
}

export function mergeTwin(draft: Draft, task: LoadedTask, into: number): void {
  markDuplicate(draft, task, into, "twin", BOARD);
}

function keepApart(task: LoadedTask, other: number): void {
  task.distinctFrom = unique([...task.distinctFrom, other]);
}

/** Lets both twins run, since the one that was begun waits for the other. */
export function keepTwinsApart(draft: Draft, task: LoadedTask, twin: number): void {
  keepApart(task, twin);
  draft.log("task.updated", task, { keptApartFrom: twin }, BOARD);
}

export function merge(
  draft: Draft,
  task: LoadedTask,
  survivor: LoadedTask,
  mergeFacts: MergeFacts,
  reason: string | null,
): void {
  if (task === survivor) refuseField("invalid", "into", "a task cannot be merged into itself.");
  expectStatus(task, ["proposed", "queued"], "merge it");
  expectStatus(survivor, [...OPEN_STATUSES, "done"], "survive a merge");
  if (mergeFacts.linked) {
    refuse("cycle", `Tasks ${task.id} and ${survivor.id} are joined by an edge, so they run in turn.`, {
      cycle: [task.id, survivor.id, task.id],
    });
  }
  if (task.hasOpenChildren)
    refuse("wrong_status", `Task ${task.id} has open children.`, { hint: "Move, merge or cancel them first." });
  const unverified = survivor.result?.how === "imported";
  if (draft.actor.role !== "operator" && (!mergeFacts.covers || unverified)) {
    refuseField(
      "forbidden",
      "into",
      `task ${survivor.id} does not answer for all the checks, constraints and needsOperator of task ${task.id}.`,
      {
        hint: "Merge the weaker task into the stricter one, or leave it to an operator.",
      },
    );
  }
  markDuplicate(draft, task, survivor.id, reason);
}

export function unmerge(draft: Draft, task: LoadedTask, reason: string | null): void {
  expectStatus(task, ["duplicate"], "unmerge it");
  const from = task.duplicateOf as number;
  keepApart(task, from);
  task.duplicateOf = null;
  moveTo(draft, task, task.admitted ? "queued" : "proposed");
  draft.log("task.unmerged", task, { from, reason });
  if (task.admitted) enqueue(draft, task, "It was unmerged.");
}
