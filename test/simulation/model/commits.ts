import { mayReplace } from "../../../client/audit/twins.ts";
import { isOpen } from "../../../worker/protocol/tasks.ts";
import { gatesOf, inQueueOrder } from "./gates.ts";
import { checkDependents } from "./loosening.ts";

/** A claim gets the first task, by priority, due time and age, that it could have. Call before the grant is entered. */
export function* checkQueueOrder(model, { input }, { type, at, taskId, data }) {
  if (type !== "allocation.granted" || data.kind !== "work") return;
  const [first] = model.ledger.tasks
    .having("queued")
    .filter(({ id, assignee }) => (input.taskId ?? id) === id && (assignee ?? data.agent) === data.agent)
    .filter(({ project }) => project === (input.project ?? null))
    .filter(({ labels }) => (input.labels ?? []).every((label) => labels.includes(label)))
    .filter(({ requires }) => requires.every((skill) => model.ledger.agents.get(data.agent).skills.includes(skill)))
    .filter((task) => gatesOf(model, task, Date.parse(at)).length === 0)
    .sort(inQueueOrder);
  if (first?.id !== taskId) yield ["gates", `The claim should have got task ${first?.id}.`];
}

function* checkHolders({ ledger }, leases) {
  const logged = [...ledger.holders.values()].map(({ id }) => id);
  if (logged.length !== leases.size || logged.some((id) => !leases.has(id)))
    yield ["holder", `The live allocations are ${[...leases.keys()]}, and the log's are ${logged}.`];
  for (const { id } of ledger.tasks.having("active")) {
    if (!ledger.holders.has(id)) yield ["silence", "It is active, and nobody holds it.", id];
  }
}

function isOverspent({ spent, contract: { budget } }) {
  return spent.tokens > (budget.tokens ?? Infinity) || spent.usd > (budget.usd ?? Infinity);
}

/** An amendment can lower `seconds` below what is already spent. */
function longestBudget(events, id) {
  const contracts = events.flatMap(
    ({ taskId, data }) => (taskId === id && (data.task ?? data.changes)?.contract) || [],
  );
  return Math.max(...contracts.map(({ budget }) => budget.seconds));
}

/** What must follow from an event within its own commit. */
function* checkConsequences({ events, ledger: { tasks, holders, onceKeys } }, { type, taskId, data }) {
  const task = tasks.get(taskId);
  if (type === "spend.recorded" && holders.has(taskId) && tasks.lineage(task).some(isOverspent))
    yield ["caps", "Its money is overspent, and its holder goes on.", taskId];
  if (type === "allocation.ended" && task.spent.seconds > longestBudget(events, taskId))
    yield ["caps", `It was held for ${task.spent.seconds} seconds.`, taskId];
  if (type === "task.cancelled" && tasks.children(task).some(({ status }) => isOpen(status)))
    yield ["silence", "It was cancelled, and a child of it was not.", taskId];
  if (type === "allocation.granted" && data.kind === "work") {
    const left = tasks.twins(task).find((twin) => twin.status === "queued" && mayReplace(tasks, task, twin));
    if (left) yield ["twins", `Its twin ${left.id} stayed in the queue.`, taskId];
    if ([...onceKeys.values()].some((key) => key.taskId === taskId && key.happened === null))
      yield ["once", "It was retried with an effect unsettled.", taskId];
  }
}

/** A lease is renewed only while it lasts, by the clock of the copy of the Worker that renews it. */
function* checkRenewals(model, { arrivedAt }, leases) {
  // A thaw gives back the time that an export's freeze took.
  if (model.frozen) return;
  for (const [id, expiresAt] of leases) {
    const before = model.leases.get(id);
    if (before !== undefined && expiresAt > before && before <= arrivedAt)
      yield ["fence", `Allocation ${id} was renewed after it lapsed.`, model.ledger.allocations.get(id).taskId];
  }
}

/** What must hold between commits. The log alone does not show where one ends. */
export function* checkCommit(model, delivery, events, leases) {
  const { request } = delivery;
  if (request.commits.length > 1)
    yield ["acknowledged", `${request.name} ${request.key ?? ""} was committed twice.`, events[0]?.taskId];
  if (model.frozen && events.length > 0) yield ["order", "An event was committed during an export's freeze."];
  yield* checkHolders(model, leases);
  yield* checkDependents(model.ledger);
  yield* checkRenewals(model, delivery, leases);
  for (const event of events) yield* checkConsequences(model, event);
}
