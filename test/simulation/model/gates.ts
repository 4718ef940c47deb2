import { closedGates, overlap } from "../../../client/audit/gates.ts";
import { folded } from "../../../client/audit/identity.ts";
import { canonical } from "../../../worker/protocol/canonical.ts";

// The audit reads logs from before some gates existed, so it knows only the older ones. The model knows them all.

/** Priority, then due date, then age. */
export function inQueueOrder(a, b) {
  const due = ({ dueAt }) => (dueAt ? Date.parse(dueAt) : Number.MAX_SAFE_INTEGER);
  return a.priority - b.priority || due(a) - due(b) || a.id - b.id;
}

function haveOneTitle(one, other) {
  const subject = ({ title, project, contract }) =>
    canonical([folded(title).replace(/ \(try \d+\)$/, ""), project, contract.input]);
  const keysDiffer = one.dedupKey !== null && other.dedupKey !== null && one.dedupKey !== other.dedupKey;
  return !keysDiffer && subject(one) === subject(other);
}

function awaitsDecision({ tasks, agents }, task) {
  if (agents.get(task.proposedBy)?.role !== "worker") return false;
  const isOriginal = (other) =>
    tasks.twins(task).includes(other) ? tasks.past(task).apartFrom.includes(other.id) : haveOneTitle(task, other);
  return tasks.having("escalated").some((other) => other.id < task.id && isOriginal(other));
}

function ownGates(ledger, task, now) {
  const underWay = ledger.tasks.having("active", "verifying").some((other) => haveOneTitle(task, other));
  const more = underWay || awaitsDecision(ledger, task) ? ["lookalike"] : [];
  return new Set([...closedGates(ledger, task, now), ...more]);
}

function reserver({ ledger, asleep }, project) {
  const waitsOnlyForScope = (task) => {
    const gates = [...ownGates(ledger, task, Infinity)].filter((gate) => gate !== "paused" && gate !== "capacity");
    return canonical(gates) === canonical(["scope"]);
  };
  return ledger.tasks
    .having("queued")
    .filter((task) => task.project === project && task.contract.scope.length > 0 && !asleep.has(task.id))
    .sort(inQueueOrder)
    .find(waitsOnlyForScope);
}

/** The gates that hold a task at the time `now`. */
export function gatesOf(model, task, now) {
  const gates = ownGates(model.ledger, task, now);
  const first = task.contract.scope.length > 0 && reserver(model, task.project);
  if (first && inQueueOrder(first, task) < 0 && overlap(task, first)) gates.add("scope");
  return [...gates];
}
