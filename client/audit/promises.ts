import type { BoardEvent, TaskChanges } from "../../worker/protocol/events.ts";
import { isOpen, type TaskRecord } from "../../worker/protocol/tasks.ts";
import { checkDone } from "./done.ts";
import type { Breaches, Finding } from "./findings.ts";
import { checkGrant } from "./grants.ts";
import type { EventOf, Ledger } from "./ledger.ts";
import { checkMerge } from "./twins.ts";

function* checkFence(ledger: Ledger, event: BoardEvent & { data: { allocationId: number } }): Breaches {
  const { allocationId } = event.data;
  const lease = ledger.allocations.get(allocationId);
  // A submit ends its allocation first.
  const expected = event.type === "task.submitted" ? "submitted" : null;
  if (!lease || lease.taskId !== event.taskId) yield ["fence", `Allocation ${allocationId} was never granted for it.`];
  else if (lease.endReason !== expected)
    yield ["fence", `${event.type} came through allocation ${allocationId}, which was ${lease.endReason ?? "live"}.`];
  else if (event.type !== "allocation.ended" && lease.agent !== event.actor)
    yield ["fence", `${event.actor} wrote through an allocation of ${lease.agent}.`];
}

/** Counts the work afresh, and holds the count against the budget and the board's own tally. */
function* checkWork(task: TaskRecord, changes: TaskChanges, work: { steps: number; mutations: number }): Breaches {
  for (const measure of ["steps", "mutations"] as const) {
    const used = task.spent[measure] + work[measure];
    const cap = task.contract.budget[measure];
    if (work[measure] > 0 && used > cap) yield ["caps", `It used ${used} of its ${cap} ${measure}.`];
    if (changes.spent?.[measure] !== used) yield ["caps", `Its ${measure} were miscounted: it had used ${used}.`];
  }
}

function* checkSpend({ tasks }: Ledger, { data }: EventOf<"spend.recorded">, task: TaskRecord): Breaches {
  const missed = tasks.lineage(task).find(({ id }) => !data.chargedTo.includes(id));
  if (missed) yield ["caps", `Its spend was not counted against task ${missed.id}.`];
}

function* checkStatus(ledger: Ledger, event: BoardEvent, task: TaskRecord, changes: TaskChanges): Breaches {
  const { status } = changes;
  if (status === undefined || status === task.status) return;
  const holder = ledger.holders.get(task.id);
  if (holder) yield ["holder", `It became ${status} while allocation ${holder.id} held it.`];
  if (!isOpen(task.status) && !(task.status === "duplicate" && event.type === "task.unmerged"))
    yield ["done", `It went from ${task.status}, which is final, to ${status}.`];
  if (status === "done") yield* checkDone(ledger, event.actor, task, { ...task, ...changes, spent: task.spent });
}

function* checkOnTask(ledger: Ledger, event: BoardEvent, task: TaskRecord): Breaches {
  const { changes = {} } = event.data as { changes?: TaskChanges };
  switch (event.type) {
    case "allocation.granted":
      yield* checkGrant(ledger, event, task);
      return;
    case "step.recorded": {
      const mutations = Object.keys(event.data.set).length + event.data.changed.length;
      yield* checkFence(ledger, event);
      yield* checkWork(task, changes, { steps: 1, mutations });
      if (mutations > ledger.policy.mutationsPerStep) yield ["caps", `One step made ${mutations} mutations.`];
      break;
    }
    case "effect.requested": {
      const { onceKey, allowed } = event.data;
      yield* checkFence(ledger, event);
      yield* checkWork(task, changes, { steps: 0, mutations: 1 });
      if (allowed && onceKey !== null && ledger.onceKeys.has(onceKey))
        yield ["once", `The key ${onceKey} was allowed while it was taken.`];
      break;
    }
    case "allocation.reread":
    case "allocation.requested":
    case "allocation.ended":
    case "verdict.recorded":
    case "task.submitted":
      yield* checkFence(ledger, event);
      break;
    case "spend.recorded":
      yield* checkSpend(ledger, event, task);
      break;
    case "task.merged":
      yield* checkMerge(ledger, event, task);
      break;
  }
  yield* checkStatus(ledger, event, task, changes);
}

/** The limits on proposing and moving tasks, which bind everyone but operators. Call it once the event is entered. */
function* checkRoom({ tasks, policy, agents }: Ledger, event: BoardEvent): Breaches {
  const task = tasks.get(event.taskId);
  const placed = event.type === "task.proposed" || (event.type === "task.amended" && event.data.changes?.parent);
  if (!task || !placed || agents.get(event.actor)?.role === "operator") return;
  const parent = tasks.get(task.parent);
  if (parent && tasks.children(parent).length > policy.maxChildren) yield ["caps", "Its parent passed maxChildren."];
  const moved = new Set([task]);
  for (const member of moved) for (const child of tasks.children(member)) moved.add(child);
  if ([...moved].some((member) => isOpen(member.status) && tasks.lineage(member).length > policy.maxDepth))
    yield ["caps", "It, or a task below it, passed maxDepth."];
  if (event.type !== "task.proposed" || task.status !== "proposed") return;
  const waiting = tasks.having("proposed").filter(({ proposedBy }) => proposedBy === event.actor);
  // The children that one call filed are one decision.
  const decisions = new Set(
    waiting.map(({ id, parent, createdAt }) => (parent === null ? id : `${parent} ${createdAt}`)),
  );
  if (decisions.size > policy.maxOpenProposals) yield ["caps", `${event.actor} passed maxOpenProposals.`];
}

/** After a restore, `seq` goes on from a number that is made from the clock. */
function isLeapOfRestore(previous: number, seq: number): boolean {
  return seq > 1e11 && seq > previous + 1_000;
}

function* checkEvent(ledger: Ledger, event: BoardEvent): Breaches {
  const previous = Math.max(ledger.seq, ledger.prunedThrough);
  if (event.seq !== previous + 1 && !isLeapOfRestore(previous, event.seq))
    yield ["order", `Event ${event.seq} follows event ${previous}.`];
  if (ledger.prunedTasks.has(event.taskId ?? 0)) return;
  const task = ledger.tasks.get(event.taskId);
  if (event.type === "task.proposed") {
    if (task) yield ["rebuild", "It was proposed twice."];
  } else if (task) {
    yield* checkOnTask(ledger, event, task);
  } else if (event.taskId !== undefined) {
    yield ["rebuild", `The log has ${event.type} for it, but never proposed it.`];
  }
}

/** Adds the next event to the ledger, and returns the promises that it broke. */
export function enter(ledger: Ledger, event: BoardEvent): Finding[] {
  // What was allowed before a prune may have depended on tasks that are gone.
  const judged = event.seq > ledger.prunedThrough;
  const breaches = judged ? [...checkEvent(ledger, event)] : [];
  if (ledger.prunedTasks.has(event.taskId ?? 0)) ledger.seq = event.seq;
  else ledger.apply(event);
  if (judged) breaches.push(...checkRoom(ledger, event));
  return breaches.map(([promise, detail]) => ({ promise, detail, seq: event.seq, taskId: event.taskId }));
}
