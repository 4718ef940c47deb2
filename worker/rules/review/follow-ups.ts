import type { BudgetInput, Check } from "../../protocol/contract.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { REVIEW_LIMITS } from "../../protocol/review.ts";
import { scopeFault } from "../../protocol/scope.ts";
import { isOpen, type TaskInput } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask, TaskRow } from "../model.ts";
import { presentRecord } from "../present.ts";
import { refuse } from "../refusal.ts";
import { amend } from "../tasks/amendment.ts";
import { allConstraints } from "../tasks/constraints.ts";
import type { Edges } from "../tasks/cycles.ts";
import { newTask, TAKES_CHILDREN } from "../tasks/fields.ts";
import { escalate, expectStatus } from "../tasks/lifecycle.ts";
import { clip, unique } from "../values.ts";
import { type Remarks, recordRemarks } from "./remark.ts";

// Done is final, so work that is done is never reopened. A new task, its follow-up, reworks or reverts it.

const NOTHING_DECIDED = { count: 0, chars: 0 };

export type FollowUpRow = Pick<TaskRow, "id" | "status" | "reworkOf" | "reverts" | "proposedBy">;

/** A done task, with all that was done to the same work. */
export interface Work {
  /** The one that the operator named. */
  task: LoadedTask;
  /** The one that began it. */
  original: LoadedTask;
  /** Its reworks and reverts, oldest first. */
  followUps: FollowUpRow[];
}

/** The ids of the done tasks whose work is still in. */
function standing({ original, followUps }: Work): number[] {
  const done = followUps.filter(({ status }) => status === "done");
  const out = done.flatMap(({ reverts }) => reverts ?? []);
  return [original, ...done].flatMap(({ id, reverts }) => (reverts || out.includes(id) ? [] : id));
}

function expectAtRest({ task, original, followUps }: Work): void {
  const pruned = [task, original].find(({ prunedAt }) => prunedAt !== null);
  if (pruned)
    refuse("wrong_status", `Task ${pruned.id} has been pruned, so its decisions, reworks and reverts are gone.`, {
      hint: "Propose the change as a task of its own.",
    });
  const open = followUps.find(({ status }) => isOpen(status));
  if (open) {
    const what = open.reverts ? "asked to revert" : "sent back";
    refuse(
      "wrong_status",
      `${open.proposedBy} has already ${what} task ${task.id}, and task ${open.id} will do that.`,
      {
        hint: `Comment on task ${open.id}, or cancel it first.`,
      },
    );
  }
  if (task.reverts)
    refuse("wrong_status", `Task ${task.id} is a revert.`, {
      hint: `To have the work again, send task ${task.reworkOf} back.`,
    });
}

/** Under an open parent it is bound as a sibling is. Otherwise it takes on what the original inherited. */
function place(
  draft: Draft,
  { task, original }: Work,
): Pick<TaskInput, "parent" | "constraints" | "scope" | "protect"> {
  const parent = draft.findTask(original.parent);
  const ancestry = draft.ancestry(task);
  return {
    parent: parent && TAKES_CHILDREN.includes(parent.status) ? parent.id : null,
    constraints: allConstraints(draft, task),
    scope: ancestry.find(({ scope }) => scope.length > 0)?.scope,
    protect: ancestry.flatMap(({ protect }) => protect),
  };
}

/** It has no origin, and so a budget of its own: what the original spent is no brake on an operator's new request. */
function followUp(draft: Draft, id: number, work: Work, input: TaskInput): LoadedTask {
  const { task, original } = work;
  const { project, labels, requires } = task;
  const fields = { project, requires, priority: 0, ...place(draft, work), ...input };
  const created = newTask(draft, id, { ...fields, budget: { ...task.budget, ...input.budget } });
  return draft.create(Object.assign(created, { status: "queued", admitted: true, labels, reworkOf: original.id }));
}

function announce(draft: Draft, task: LoadedTask): void {
  draft.log("task.proposed", task, { task: presentRecord(task) });
}

export function fileRework(
  draft: Draft,
  id: number,
  work: Work,
  asked: Remarks & { budget?: BudgetInput },
): LoadedTask {
  const { task, original } = work;
  expectAtRest(work);
  const kept = standing(work);
  const situation =
    kept.length > 0
      ? "was done, and an operator sent it back. Start from that work, and change what they ask."
      : "was done and then reverted, and an operator sent it back. Do it again, as they ask.";
  const rework = followUp(draft, id, work, {
    title: clip(`Rework: ${original.title}`, LIMITS.title),
    outcome: clip(`Task ${task.id} ${situation} The outcome still holds:\n\n${original.outcome}`, LIMITS.outcome),
    dependsOn: unique([task.id, ...kept]),
    ...{
      checks: task.checks,
      watch: task.watch,
      mayChange: task.mayChange,
      input: task.input,
      once: task.once,
      budget: asked.budget,
    },
  });
  rework.guidance = asked.remark ?? null;
  announce(draft, rework);
  recordRemarks(draft, rework, asked, NOTHING_DECIDED);
  return rework;
}

const isCommand = ({ kind }: Check): boolean => kind === "command";

export function fileRevert(
  draft: Draft,
  id: number,
  work: Work,
  asked: { reason?: string; budget?: BudgetInput; changed: string[] },
): LoadedTask {
  const { task, original } = work;
  expectStatus(task, ["done"], "revert it");
  expectAtRest(work);
  if (task.result?.how === "imported")
    refuse("wrong_status", `Task ${task.id} was imported as done.`, { hint: "Propose a task that says what to undo." });
  const reverts = standing(work).filter((other) => task === original || other === task.id);
  if (reverts.length === 0) refuse("wrong_status", `Task ${task.id} is already reverted.`);
  const named = `${reverts.length > 1 ? "tasks" : "task"} ${reverts.join(", ")}`;
  const revert = followUp(draft, id, work, {
    title: clip(`Revert: ${task.title}`, LIMITS.title),
    outcome: `The changes of ${named} are undone, and all other work is kept.`,
    dependsOn: reverts,
    // What landed may hold more than the task's own change, such as its tick in a checklist.
    scope: [],
    // The tests that came with the work go with it. A name that would read as a pattern is left for an operator.
    mayChange: asked.changed.filter((target) => !/[*?[\]{}!]/.test(target) && !scopeFault(target)),
    budget: asked.budget,
  });
  // A check that was written for the task asks for its work, and would fail without it. The defaults hold for all work.
  if (!revert.checks.some(isCommand) && task.checks.some(isCommand)) revert.checks = task.checks.filter(isCommand);
  revert.reverts = reverts;
  announce(draft, revert);
  recordRemarks(draft, revert, { remark: asked.reason }, NOTHING_DECIDED);
  return revert;
}

/** Makes the open dependents wait for the follow-up. Whether one can do without reverted work is a question. */
export function holdUp(draft: Draft, dependents: LoadedTask[], next: LoadedTask, edges: Edges[]): void {
  if (dependents.length > REVIEW_LIMITS.dependents)
    refuse("over_limit", `More than ${REVIEW_LIMITS.dependents} open tasks depend on task ${next.reworkOf}.`, {
      hint: "Propose the change as a task of its own.",
    });
  const known = { edges, roles: new Map(), childCounts: new Map(), standsForOperator: false };
  const reason = `Task ${next.reworkOf}, which it depends on, was ${next.reverts ? "reverted" : "sent back"}.`;
  for (const dependent of dependents) {
    amend(draft, dependent, { dependsOn: [...dependent.dependsOn, next.id], reason }, known);
    if (next.reverts && dependent.status !== "proposed" && dependent.status !== "escalated")
      escalate(draft, dependent, "question", reason, { text: `${reason} Should this task go on without it?` });
  }
}
