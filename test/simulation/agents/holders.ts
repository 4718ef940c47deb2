import { confusedMoves } from "./confused.ts";
import { isCrowded, someFanOut, someProposal, someTask } from "./proposals.ts";
import { someProject } from "./upkeep.ts";

const MOVES_PER_ALLOCATION = 12;

function someSpend({ random }) {
  return random.maybe(0.35, () => ({ tokens: random.between(1, 2) * 50, usd: random.between(1, 3) / 20 }));
}

/** Claims, or else picks up an allocation whose grant it never heard of. */
async function getAllocation(world, agent, taskId) {
  const { chance, maybe, pick } = world.random;
  const { reply, problem, runAgain } = await world.send(agent, "claim", {
    taskId,
    project: taskId ? (world.ledger.tasks.get(taskId).project ?? undefined) : someProject(world),
    labels: maybe(0.1, () => [pick(["red", "blue"])]),
    leaseSeconds: pick([3, 10, 20, 60]),
    supervised: agent.role === "worker" && chance(0.15),
    wakeOnMail: chance(0.3),
    waitSeconds: maybe(0.5, () => pick([3, 12])),
  });
  if (reply?.allocation && chance(0.1)) world.spawn(() => world.scheduler.sleep(pick([500, 30_000])).then(runAgain));
  if (problem?.code === "at_capacity") return (await world.send(agent, "resume")).reply?.allocations[0];
  return reply?.allocation ? reply : undefined;
}

/** Makes moves on an allocation until it seems over, and at times well beyond. */
async function hold(world, agent, { allocation: { id } }, movesFor) {
  const { random, scheduler } = world;
  const call = (name, input) => {
    const asSupervisor = ["submit", "spawn", "release", "escalate"].includes(name) ? random.chance(0.6) : undefined;
    return world.send(agent, name, { id, spent: someSpend(world), asSupervisor, ...input });
  };
  const moves = [
    ...movesFor(call),
    [4, () => call("heartbeat")],
    [2, () => call("release", { retryAfterSeconds: random.maybe(0.4, () => random.between(0, 10)) })],
    [
      2,
      () =>
        call("escalate", {
          question: random.maybe(0.7, () => `Which way at ${world.requests}?`),
          note: "n".repeat(5_000),
        }),
    ],
    [1, () => world.count("a holder stalled") && scheduler.sleep(random.between(5_000, 40_000))],
  ];
  for (let move = 0; move < MOVES_PER_ALLOCATION; move += 1) {
    // A restarted agent can have two calls in flight on one allocation.
    const calls = Array.from({ length: random.chance(0.12) ? 2 : 1 }, () => random.choose(moves));
    const { reply, problem } = (await Promise.all(calls))[0] ?? {};
    const isDue = reply?.directive === "reread" || problem?.code === "reread_required";
    if (isDue && random.chance(0.85)) await call("reread");
    const hasEnded = world.ledger.allocations.get(id).endReason !== null;
    if (hasEnded && random.chance(0.75)) return;
  }
}

function someStep({ random: { maybe, between, pick } }) {
  const set = {
    a: maybe(0.8, () => between(1, 12)),
    b: maybe(0.2, () => pick([null, { x: 1, y: 2 }, { y: 2, x: 1 }])),
    ready: maybe(0.5, () => true),
    commit: maybe(0.6, () => pick(["abc", "def"])),
  };
  return {
    set: Object.fromEntries(Object.entries(set).filter(([, value]) => value !== undefined)),
    changed: maybe(0.15, () => [pick(["src/a/x.ts", "docs/y.md"])]),
  };
}

async function makeEffect(world, agent, call) {
  const { random } = world;
  const onceKey = random.maybe(0.8, () => `pay-${Math.floor(world.requests / 150)}-${random.between(1, 2)}`);
  const outcome = await call("requestEffect", { target: random.pick(["db:staging", "src/a/x.ts"]), onceKey });
  if (random.chance(0.2)) await outcome.runAgain();
  if (outcome.reply?.allowed && random.chance(0.85))
    await world.send(agent, "settleEffect", { id: outcome.reply.effect.id, happened: random.chance(0.5) });
  if (random.chance(0.2)) await outcome.runAgain();
  return outcome;
}

export async function workerTurn(world, agent) {
  const { maybe, pick } = world.random;
  const held = await getAllocation(
    world,
    agent,
    maybe(0.15, () => someTask(world, "queued")),
  );
  if (!held) return;
  world.model.briefed(held.brief);
  const propose = () =>
    world.send(agent, "propose", {
      ...someProposal(world),
      project: undefined,
      parent: pick([held.allocation.taskId, null]),
    });
  await hold(world, agent, held, (call) => [
    [26, () => call("step", someStep(world))],
    [15, () => call("submit", { summary: "Ready.", output: { request: world.requests } })],
    [6, () => makeEffect(world, agent, call)],
    [isCrowded(world) ? 0.5 : 3, propose],
    ...confusedMoves(world, call),
    [isCrowded(world) ? 0.7 : 3, () => call("spawn", someFanOut(world))],
  ]);
}

export async function verifierTurn(world, agent, taskId) {
  const held = await getAllocation(world, agent, taskId);
  if (!held?.brief.submission) return;
  const result = () => world.random.pick([...Array(10).fill("pass"), "fail", "fail", "unverified"]);
  await hold(world, agent, held, (call) => [[30, () => call("verdict", verdictOn(held.brief, result))]]);
}

export function verdictOn({ submission }, result) {
  const pending = submission.checks.filter(
    (check) => check.result === "pending" && ["review", "command"].includes(check.kind),
  );
  return { results: pending.map(({ id }) => ({ checkId: id, result: result(), evidence: "Looked." })) };
}
