import { isCrowded, newTitle, someTask } from "./proposals.ts";

// What a model does when it has lost the thread. None of it is malice, and all of it is within its role.

const WEEK_SECONDS = 7 * 86_400;

/** A task filed again from memory: sooner, and without some of what bound it. */
function looseCopy({ random: { maybe, pick, between } }, task) {
  const { title, contract, dependsOn, dedupKey, notBefore, dueAt, requires, needsOperator } = task;
  const { constraints, checks, scope, budget, protect, input, once } = contract;
  const fields = { constraints, checks, scope, budget, protect, input, once, dependsOn, notBefore, dueAt, requires };
  const forgotten = Array.from({ length: between(0, 2) }, () => pick([...Object.keys(fields), "budget", "dependsOn"]));
  const remembered = Object.entries(fields).filter(([field]) => !forgotten.includes(field));
  return {
    ...Object.fromEntries(remembered),
    title,
    dedupKey,
    priority: 0,
    needsOperator: maybe(0.5, () => needsOperator),
  };
}

function someRefiling(world, task) {
  const copy = looseCopy(world, task);
  return world.random.choose([
    [3, () => copy],
    [2, () => ({ ...copy, title: `${task.title.replace(/ \(try 2\)$/, "")} (try 2)` })],
    [task.dedupKey ? 6 : 0, () => ({ ...copy, title: newTitle(world) })],
  ]);
}

export async function refile(world, agent) {
  const task = world.ledger.tasks.get(world.random.chance(0.3) ? someTask(world, "escalated") : someTask(world));
  if (!task || isCrowded(world)) return undefined;
  world.count("a task was refiled");
  const { reply } = await world.send(agent, "propose", someRefiling(world, task));
  return reply && { original: task.id, copy: reply.task.id };
}

/** Moves for a holder, in the form that `random.choose` takes. */
export function confusedMoves(world, call) {
  const insist = async () => {
    for (let again = 0; again < 5; again += 1)
      await call("step", { changed: ["../elsewhere"], sett: world.random.maybe(0.3, () => 1) });
  };
  return [
    [0.3, () => world.count("a task was parked for a week") && call("release", { retryAfterSeconds: WEEK_SECONDS })],
    [0.7, insist],
  ];
}

function someLoosening(world) {
  return world.random.pick([
    { title: newTitle(world) },
    { outcome: "Whatever is there will do." },
    { constraints: [] },
    { checks: [{ kind: "review" }] },
    { scope: [] },
    { dependsOn: [] },
    { parent: null },
    { notBefore: null },
    { budget: { usd: 500 } },
    { protect: [], once: {}, requires: [] },
  ]);
}

export function confusedCoordinatorTurn(world, agent) {
  const send = (name, input) => input.id && world.send(agent, name, input);
  const mergeIntoCopy = async () => {
    const pair = await refile(world, agent);
    if (pair) await send("merge", { id: pair.original, into: pair.copy });
  };
  return world.random.choose([
    [3, mergeIntoCopy],
    [2, () => send("merge", { id: someTask(world, "queued"), into: someTask(world, "done") })],
    [4, () => send("amend", { id: someTask(world), reason: "Simpler.", ...someLoosening(world) })],
  ]);
}
