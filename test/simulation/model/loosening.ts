import { demands, folded } from "../../../client/audit/identity.ts";
import { canonical } from "../../../worker/protocol/canonical.ts";
import { withinScopes } from "../../../worker/protocol/scope.ts";
import { isOpen } from "../../../worker/protocol/tasks.ts";

/** One target for each way in which the simulation's scopes can differ. */
const TARGETS = ["src/x.ts", "src/a/x.ts", "src/b/x.ts", "docs/y.md", "db:staging", "elsewhere"];

const wording = ({ title, contract }) => canonical([folded(title), folded(contract.outcome), contract.input]);

/** The task that now does this one's work. */
function standIn(tasks, task) {
  return task.duplicateOf === null ? task : standIn(tasks, tasks.get(task.duplicateOf));
}

function dependenciesOf(tasks, task) {
  return tasks.some(tasks.ancestry(task).flatMap(({ dependsOn }) => dependsOn));
}

function openDependencies(tasks, task) {
  return dependenciesOf(tasks, task)
    .map((dependency) => standIn(tasks, dependency))
    .filter(({ status }) => status !== "done");
}

/** What binds the work on a task: a list of demands, and caps. */
function termsOf(tasks, task) {
  const { contract } = task;
  const lineage = tasks.lineage(task);
  const scopes = tasks.ancestry(task).map((member) => member.contract.scope);
  const tagged = (tag, items) => items.map((item) => `${tag} ${canonical(item)}`);
  const moneyLeft = (measure) =>
    Math.min(...lineage.map((member) => (member.contract.budget[measure] ?? Infinity) - member.spent[measure]));
  return {
    task,
    demands: [
      ...tagged("check", demands(task)),
      ...lineage.flatMap((member) => tagged("constraint", member.contract.constraints)),
      ...tagged(
        "ban on",
        TARGETS.filter((target) => !withinScopes(scopes, target)),
      ),
      ...tagged("protected path", contract.protect),
      ...tagged("once key", Object.entries(contract.once)),
      ...tagged("skill", task.requires),
      ...tagged("need of an operator", task.needsOperator ? [true] : []),
      ...tagged("start", task.notBefore ? [task.notBefore] : []),
    ],
    dependencies: openDependencies(tasks, task),
    money: { tokens: moneyLeft("tokens"), usd: moneyLeft("usd") },
  };
}

function* lostBetween(tasks, before, after) {
  yield* before.demands.filter((demand) => !after.demands.includes(demand));
  const awaited = dependenciesOf(tasks, after.task).map((dependency) => standIn(tasks, dependency).id);
  for (const { id } of before.dependencies) {
    const dependency = standIn(tasks, tasks.get(id));
    if (dependency.status !== "done" && !awaited.includes(dependency.id)) yield `dependency on task ${id}`;
  }
  // Work that is done spends no more.
  if (!isOpen(after.task.status)) return;
  for (const [measure, left] of Object.entries(before.money))
    if (after.money[measure] > left + 1e-9) yield `cap on ${measure}`;
}

/**
 * The law that no call by a worker or a coordinator, and nothing that the board does for one, loosens what an operator
 * set or frees a dependent of work that was not done. Only an amendment or a merge could, so it compares each
 * operator's task, through whatever stands for it, before and after every one of those.
 */
export class Loosening {
  #operators = new Set();

  /** Call before an event is entered in the ledger. It returns the check to run afterwards. */
  watch(ledger, { type, actor, taskId }) {
    const { tasks, agents } = ledger;
    if (agents.get(actor)?.role === "operator") {
      if (["task.proposed", "task.approved", "task.amended"].includes(type)) this.#operators.add(taskId);
      return () => [];
    }
    if (type !== "task.amended" && type !== "task.merged") return () => [];
    const open = tasks.some(this.#operators).filter((task) => isOpen(standIn(tasks, task).status));
    // A coordinator may plan its own tasks afresh, but a merge is no new plan.
    const dependents = type === "task.merged" ? tasks.having("proposed", "queued", "escalated") : open;
    const awaited = dependents.flatMap((task) => openDependencies(tasks, standIn(tasks, task)));
    const terms = open.map((task) => termsOf(tasks, standIn(tasks, task)));
    return () => this.#check(ledger, terms, awaited);
  }

  *#check({ tasks, agents }, terms, awaited) {
    const now = (task) => standIn(tasks, tasks.get(task.id));
    const keyedByOperator = (task) => task.dedupKey !== null && agents.get(task.proposedBy).role === "operator";
    const isSameWork = (task) =>
      wording(task) === wording(now(task)) ||
      (task.id !== now(task).id && task.dedupKey === now(task).dedupKey && [task, now(task)].every(keyedByOperator));
    for (const before of terms) {
      const lost = [...lostBetween(tasks, before, termsOf(tasks, now(before.task)))];
      if (!isSameWork(before.task)) lost.push("outcome");
      if (lost.length > 0) yield ["strictness", `An operator's task ${before.task.id} lost its ${lost.join(", ")}.`];
    }
    for (const task of awaited.filter((dependency) => !isSameWork(dependency)))
      yield ["strictness", `What waited for task ${task.id} now waits for other work.`];
  }
}

/** Between commits, nothing is under way ahead of what it depends on. */
export function* checkDependents({ tasks }) {
  for (const task of tasks.having("active", "verifying")) {
    const [awaited] = openDependencies(tasks, task);
    if (awaited) yield ["strictness", `It is ${task.status}, though task ${awaited.id} is not done.`, task.id];
  }
}
