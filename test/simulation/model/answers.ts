import { canonical } from "../../../worker/protocol/canonical.ts";
import { operations } from "../../../worker/protocol/table.ts";
import { gatesOf } from "./gates.ts";

/** The event that an acknowledged request must have left in the log, given its reply. */
const PROOF = {
  propose: () => "task.proposed",
  plan: () => "task.proposed",
  approve: () => "task.approved",
  reject: () => "task.rejected",
  cancel: () => "task.cancelled",
  amend: () => "task.amended",
  merge: () => "task.merged",
  unmerge: () => "task.unmerged",
  comment: () => "comment.added",
  resolve: () => "task.resolved",
  claim: ({ allocation }) => allocation && "allocation.granted",
  step: ({ applied }) => (applied ? "step.recorded" : "task.escalated"),
  reread: () => "allocation.reread",
  requestEffect: () => "effect.requested",
  submit: ({ task }) => (["verifying", "done"].includes(task.status) ? "task.submitted" : undefined),
  spawn: () => "allocation.ended",
  setSchedule: () => "schedule.set",
  runSchedule: () => "schedule.filed",
  release: () => "allocation.ended",
  escalate: () => "task.escalated",
  revoke: () => "allocation.ended",
  verdict: () => "verdict.recorded",
  reportFact: ({ applied }) => applied && "fact.reported",
  updatePolicy: () => "policy.updated",
  updateAgent: () => "agent.updated",
  sendMessage: () => "message.sent",
  importTasks: ({ created }) => created > 0 && "task.proposed",
};

/** All that a holder's refused call may leave behind: its spend, a no-op, and what follows from those. */
const COUNTING = [
  "spend.recorded",
  "budget.warning",
  "task.updated",
  "allocation.ended",
  "task.escalated",
  "task.queued",
];
/** Answers that leave open whether the write happened. A caller can lose its standing between two attempts. */
const IN_DOUBT = ["unavailable", "unauthenticated", "forbidden", "rate_limited"];

function* checkWrite(
  { ledger },
  {
    request: {
      name,
      input,
      commits: [commit],
    },
    replayed,
  },
  reply,
) {
  const proof = reply.deferred ? "allocation.requested" : PROOF[name]?.(reply);
  // A replayed submit shows where its task has got to since.
  if (replayed && name === "submit") return yield* checkTasks(name, reply, ledger.tasks);
  const event = commit?.events.find(({ type }) => type === proof);
  if (proof && !event) yield ["acknowledged", `${name} was acknowledged, and the log has no ${proof}.`];
  if (!event) return;
  if (name === "claim" && event.data.allocationId !== reply.allocation.id)
    yield ["acknowledged", `The claim was told of allocation ${reply.allocation.id}.`, event.taskId];
  if (name === "requestEffect" && !replayed && event.data.allowed !== reply.allowed)
    yield ["once", `The holder was told allowed: ${reply.allowed}.`, event.taskId];
  const lost = Object.entries(input.set ?? {}).find(
    ([key, value]) =>
      reply.applied && canonical(commit.tasks.get(event.taskId).state[key] ?? null) !== canonical(value),
  );
  if (lost) yield ["acknowledged", `The step's ${lost[0]} was not written.`, event.taskId];
  yield* checkTasks(name, reply, replayed ? ledger.tasks : commit.tasks);
}

function* checkTasks(name, reply, tasks) {
  for (const { waitingOn: _, etag: _etag, prunedAt: _prunedAt, ...task } of reply.tasks ??
    (reply.task ? [reply.task] : [])) {
    // Others may spend a task's money at the same moment.
    const shown = (record) => canonical({ ...record, spent: { ...record?.spent, tokens: 0, usd: 0 } });
    if (shown(task) !== shown(tasks.get(task.id)))
      yield ["acknowledged", `${name} replied with a task that the log does not bear out.`, task.id];
  }
}

/** A fan-out is filed whole, under the task that was held, in the commit that gives that task back. */
function* checkSpawn({ input, commits: [commit] }, { task }) {
  const filed = commit.events.flatMap(({ type, data }) => (type === "task.proposed" ? data.task : []));
  const expected = input.tasks.map((child) => [task.id, child.input, child.priority ?? task.priority, task.labels]);
  const found = filed.map(({ parent, contract, priority, labels }) => [parent, contract.input, priority, labels]);
  if (canonical(found) !== canonical(expected))
    yield ["acknowledged", "The fan-out was not filed as it was sent.", task.id];
}

function* checkSpend({ name, input: { spent }, commits: [commit] }) {
  if (!spent) return;
  const recorded = commit?.events.find(({ type }) => type.startsWith("spend."))?.data;
  if (recorded?.tokens !== spent.tokens || recorded?.usd !== spent.usd)
    yield ["acknowledged", `The spend of ${name} was not recorded as sent.`];
}

/** `waitingOn` always agrees with what a claim would do. No commit comes between a read and this check. */
function* checkWaits(model, { arrivedAt }, { id, status, project, waitingOn }) {
  if (status !== "queued" && status !== "proposed") return;
  const named = new Set(waitingOn.map(({ gate }) => gate).filter((gate) => gate !== "time"));
  const expected = gatesOf(model, model.ledger.tasks.get(id), Infinity);
  if (model.projects.isCapped(project, arrivedAt)) expected.push("daily_budget");
  if (canonical([...named].sort()) !== canonical(expected.sort()))
    yield ["silence", `It says that it waits on [${[...named]}], and waits on [${expected}].`, id];
}

/** Only one call ever hears that an effect is allowed, and no replay says to go on with what has ended. */
function* checkGoAhead({ ledger }, { request, callId, replayed }, reply) {
  const { name, input } = request;
  if (reply.allowed) {
    request.allowedTo ??= callId;
    if (request.allowedTo !== callId)
      yield ["once", "A second call heard that its effect was allowed.", reply.effect.taskId];
    if (reply.effect.happened !== null) yield ["once", "A settled effect was allowed.", reply.effect.taskId];
  }
  const goesOn =
    reply.allowed || (name === "step" && reply.directive !== "stop") || (name === "claim" && reply.allocation);
  const lease = ledger.allocations.get(reply.allocation?.id ?? input.id);
  if (replayed && goesOn && lease.endReason !== null)
    yield ["fence", `A replayed ${name} said to go on with allocation ${lease.id}, which has ended.`, lease.taskId];
}

/** What a replay reads afresh. The rest of it is what the first call did. */
const CURRENT =
  "task tasks effect allocation brief directive reason left noopStreak rereadRequired allowed unread next".split(" ");

function* checkRepeat({ request, commits, isReplay }, outcome) {
  // A claim is replayed with a fresh brief, and a token never.
  if (request.commits.length === 0 || ["claim", "rotateToken"].includes(request.name)) return;
  // A poll that finds no new mail stores no record. One that was under way before its copy found some stays empty.
  if (request.name === "inbox" && !isReplay && commits.length === 0) return;
  const answer = canonical(
    Object.entries(outcome.reply)
      .filter(([field]) => !CURRENT.includes(field))
      .sort(),
  );
  request.firstAnswer ??= answer;
  if (answer !== request.firstAnswer)
    yield ["acknowledged", `${request.name} ${request.key} got two different answers.`];
}

/** Holds one answer against what its request has committed. */
export function* checkAnswer(model, delivery, outcome) {
  const { request } = delivery;
  const { reply, problem } = outcome;
  if (problem?.code === "internal") yield ["internal", `${request.name} failed: ${problem.detail}`];
  else if (reply) {
    yield* checkWrite(model, delivery, reply);
    yield* checkGoAhead(model, delivery, reply);
    yield* checkSpend(request);
    if (request.name === "spawn" && delivery.commits.length > 0 && !delivery.isReplay)
      yield* checkSpawn(request, reply);
    yield* checkRepeat(delivery, outcome);
    if (request.name === "getTask") yield* checkWaits(model, delivery, reply.task);
  } else if (IN_DOUBT.includes(problem.code)) {
    if (problem.spentCounted) yield* checkSpend(request);
  } else if (operations[request.name].path.startsWith("/v1/allocations/")) {
    yield* checkSpend(request);
    // The board's second try is a replay, and that hands out no brief once the allocation has ended.
    if (delivery.failedAfterCommit && request.name === "reread" && problem.code === "allocation_ended") return;
    const more = delivery.commits.flatMap(({ events }) => events).find(({ type }) => !COUNTING.includes(type));
    if (more) yield ["acknowledged", `${request.name} was refused as ${problem.code}, and still wrote ${more.type}.`];
  } else if (delivery.commits.length > 0) {
    yield ["acknowledged", `${request.name} was refused as ${problem.code}, and still wrote.`];
  }
}
