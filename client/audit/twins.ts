import { ADMIN } from "../../worker/protocol/agents.ts";
import { canonical } from "../../worker/protocol/canonical.ts";
import type { Budget } from "../../worker/protocol/contract.ts";
import { isOpen, type TaskRecord } from "../../worker/protocol/tasks.ts";
import type { Breaches } from "./findings.ts";
import { demands, folded } from "./identity.ts";
import type { EventOf, Ledger } from "./ledger.ts";
import type { Tasks } from "./tasks.ts";

/** Whether the survivor has all the checks, constraints and `needsOperator` of the task. */
function isAsStrict(tasks: Tasks, survivor: TaskRecord, task: TaskRecord): boolean {
  const terms = (subject: TaskRecord): string[] => [
    ...demands(subject).map((demand) => `check ${demand}`),
    ...tasks.lineage(subject).flatMap(({ contract }) => contract.constraints.map((text) => `constraint ${text}`)),
    ...(subject.needsOperator ? ["needsOperator"] : []),
  ];
  const kept = new Set(terms(survivor));
  return terms(task).every((term) => kept.has(term));
}

function runInTurn(tasks: Tasks, one: TaskRecord, other: TaskRecord): boolean {
  return (
    tasks.past(one).apartFrom.includes(other.id) ||
    tasks.ancestry(one).some(({ id, dependsOn }) => id === other.id || dependsOn.includes(other.id))
  );
}

/** Whether the twin stands, or could come to stand, for a task from which this one is kept apart. */
function wouldRejoin(tasks: Tasks, twin: TaskRecord, task: TaskRecord): boolean {
  return tasks
    .some(tasks.past(task).apartFrom)
    .some((other) => other.duplicateOf === twin.id || (isOpen(other.status) && tasks.twins(twin).includes(other)));
}

/** Whether nothing else that a merge must keep could differ. The board also merges some pairs that fail this. */
function haveEqualTerms(tasks: Tasks, twin: TaskRecord, task: TaskRecord): boolean {
  const terms = (subject: TaskRecord): string => {
    const { title, parent, origin, dependsOn, notBefore, dueAt, requires, project } = subject;
    const { outcome, budget, scope, watch, protect, mayChange, input, once } = subject.contract;
    // An operator's key says that other words mean the same work.
    const work = subject.dedupKey !== null && subject.proposedBy === ADMIN ? ADMIN : [folded(title), folded(outcome)];
    const own = [work, twin.status === "done" || budget, scope, watch, protect, mayChange, input, once];
    return canonical([own, parent, origin, dependsOn, notBefore, dueAt, requires, project]);
  };
  const keptToBudget = Object.entries(twin.spent).every(
    ([measure, used]) => used <= (task.contract.budget[measure as keyof Budget] ?? Infinity),
  );
  return (
    terms(twin) === terms(task) &&
    keptToBudget &&
    tasks.past(task).workers.length === 0 &&
    task.guidance === null &&
    !tasks.past(task).decided
  );
}

/** Whether the board must mark the task a duplicate of its twin. */
export function mayReplace(tasks: Tasks, twin: TaskRecord, task: TaskRecord): boolean {
  return (
    twin.result?.how !== "imported" &&
    !tasks.reverted.has(twin.id) &&
    isAsStrict(tasks, twin, task) &&
    haveEqualTerms(tasks, twin, task) &&
    !runInTurn(tasks, twin, task) &&
    !runInTurn(tasks, task, twin) &&
    !wouldRejoin(tasks, twin, task) &&
    tasks.openAmong(tasks.children(task)).length === 0
  );
}

export function* checkNoTwinWorked({ tasks }: Ledger, task: TaskRecord): Breaches {
  for (const twin of tasks.twins(task)) {
    if (twin.status === "active" || twin.status === "verifying")
      yield ["twins", `It was allocated while its twin ${twin.id} was ${twin.status}.`];
    const { doneAt } = tasks.past(twin);
    const counts = doneAt !== undefined && (task.dedupKey !== null || doneAt > tasks.past(task).proposedAt);
    if (counts && mayReplace(tasks, twin, task))
      yield ["twins", `It was allocated although its twin ${twin.id} was done.`];
  }
}

export function* checkMerge({ tasks, agents }: Ledger, event: EventOf<"task.merged">, task: TaskRecord): Breaches {
  const survivor = tasks.get(event.data.into);
  const merger = agents.get(event.actor);
  if (!survivor || merger?.role === "operator") return;
  if (!isAsStrict(tasks, survivor, task)) yield ["twins", `It was merged into the weaker task ${survivor.id}.`];
  if (!merger && !tasks.twins(task).includes(survivor))
    yield ["twins", `The board merged it into task ${survivor.id}, which is not its twin.`];
}
