import { verifierTurn } from "./holders.ts";
import {
  isCrowded,
  openTasks,
  SKILLS,
  someBudget,
  someChecks,
  someImport,
  somePlan,
  someProposal,
  someScope,
  someSkills,
  someTask,
  someTasks,
  someWorker,
} from "./proposals.ts";

function someAmendment(world) {
  const { between, pick, choose } = world.random;
  return choose([
    [3, () => ({ addConstraints: [`Rule ${between(1, 9)}.`] })],
    [3, () => ({ dependsOn: pick([[], someTasks(world) ?? []]) })],
    [3, () => ({ parent: pick([null, someTask(world) ?? null, someTask(world) ?? null]) })],
    [3, () => ({ budget: someBudget(world) })],
    [1, () => ({ checks: someChecks(world) })],
    [1, () => ({ scope: someScope(world) })],
    [1, () => ({ assignee: pick([null, someWorker(world)]) })],
    [1, () => ({ requires: someSkills(world) ?? [] })],
    [1, () => ({ priority: between(0, 4) })],
  ]);
}

/** Totals that leave room for more work. */
export function roomyBudget({ spent }) {
  const usd = Math.ceil(spent.usd) + 1;
  return { steps: spent.steps + 6, mutations: spent.mutations + 12, seconds: 900, tokens: spent.tokens + 600, usd };
}

/** No two are alike, and a few fill a brief. */
function someWords({ random, requests }) {
  return `Words ${requests}-${random.between(1, 999)}.`.padEnd(random.pick([0, 0, 1_400]), "w");
}

async function resolve(world, agent, id) {
  const { pick, maybe, chance } = world.random;
  const { reply } = await world.send(agent, "listEffects", { taskId: id, unsettled: true });
  const input = {
    id,
    ...(chance(0.25) && { ifMatch: undefined }),
    action: pick(["retry", "retry", "retry", "retry", "reverify", "cancel", "done"]),
    guidance: maybe(0.6, () => someWords(world)),
    budget: maybe(0.7, () => roomyBudget(world.ledger.tasks.get(id))),
    effects: reply?.effects.map((effect) => ({ id: effect.id, happened: chance(0.5) })),
  };
  // Meanwhile another may answer, and the agent may ask something else.
  const isLate = chance(0.15) && world.count("a decision came late");
  return world.resolve(agent, input, isLate ? world.random.between(5_000, 40_000) : 0);
}

/** Tasks whose dependency was cancelled or rejected. Left alone, they would fill the board. */
function someStranded(world) {
  const { tasks } = world.ledger;
  const isDead = ({ status }) => status === "cancelled" || status === "rejected";
  return openTasks(world).find(({ dependsOn }) => tasks.survivors(tasks.some(dependsOn)).some(isDead))?.id;
}

function someSurvivor(world) {
  return world.random.chance(0.3) ? someTask(world, "done") : someTask(world);
}

function decisions(world, agent) {
  const on = (id, act) => id && act(id);
  const decide = (name, id, input) => on(id, () => world.send(agent, name, { id, ...input }));
  const decideSeveral = (action, ...statuses) => {
    const ids = [someTask(world, ...statuses), someTask(world, ...statuses)];
    return ids.every(Boolean) && world.send(agent, "decide", { action, ids });
  };
  const crowded = isCrowded(world);
  return [
    [crowded ? 0 : 16, () => world.send(agent, "propose", someProposal(world))],
    [crowded ? 0 : 4, () => world.send(agent, "plan", somePlan(world))],
    [10, () => decide("approve", someTask(world, "proposed"))],
    [14, () => on(someTask(world, "escalated"), (id) => resolve(world, agent, id))],
    [7, () => decide("amend", someTask(world), { reason: "A change of plan.", ...someAmendment(world) })],
    [2, () => decideSeveral("approve", "proposed")],
    [1, () => decideSeveral("retry", "escalated")],
    [0.3, () => decideSeveral("cancel", "queued", "active")],
    [0.5, () => decide("reject", someTask(world, "proposed"))],
    [crowded ? 2 : 0.5, () => decide("cancel", someTask(world))],
    [2, () => decide("cancel", someStranded(world))],
    [3, () => decide("merge", someTask(world, "queued", "proposed"), { into: someSurvivor(world) })],
    [1.5, () => decide("unmerge", someTask(world, "duplicate"))],
    [
      3,
      () =>
        decide("comment", someTask(world), { body: someWords(world), kind: world.random.maybe(0.3, () => "plain") }),
    ],
    [3, () => decide("getTask", someTask(world, "queued", "proposed"))],
    [0.5, () => on(someTask(world, "verifying"), (id) => verifierTurn(world, agent, id))],
    [0.3, () => world.send(agent, world.random.pick(["attention", "resume"]))],
  ];
}

export function coordinatorTurn(world, agent) {
  return world.random.choose(decisions(world, agent));
}

function somePolicy({ random: { pick, between, chance } }) {
  return {
    paused: chance(0.1),
    approval: pick(["workers", "none", "none", "all"]),
    maxActive: pick([null, null, between(2, 4)]),
    allocationsPerAgent: pick([1, 1, 2]),
    mutationsPerStep: pick([3, 200, 200]),
    maxChildren: pick([2, 100]),
    maxDepth: pick([3, 6]),
    maxOpenProposals: pick([2, 50]),
  };
}

async function rotate(world, agent) {
  const { reply } = await world.send(world.admin, "rotateToken", { name: agent.name });
  if (reply?.token) agent.token = reply.token;
  return reply?.token ?? rotate(world, agent);
}

export function operatorTurn(world, agent) {
  const { random, ledger } = world;
  const send = (name, input) => world.send(agent, name, input);
  const holder = random.pick([...ledger.holders.values()]);
  const staff = random.pick(world.agents.filter(({ role }) => role === "worker" || role === "verifier"));
  const [offDuty] = world.agents.filter(({ name, role }) => {
    const standing = ledger.agents.get(name);
    return standing.status === "paused" || standing.role !== role;
  });
  const swapped = staff.role === "worker" ? "verifier" : "worker";
  return random.choose([
    ...decisions(world, agent),
    [ledger.policy.paused ? 40 : 2, () => send("updatePolicy", somePolicy(world))],
    [2, () => holder && send("revoke", { id: holder.id })],
    [1.5, () => send("updateAgent", { name: staff.name, ...random.pick([{ paused: true }, { role: swapped }]) })],
    [1.5, () => send("updateAgent", { name: staff.name, skills: SKILLS.filter(() => random.chance(0.7)) })],
    [offDuty ? 10 : 0, () => send("updateAgent", { name: offDuty.name, paused: false, role: offDuty.role })],
    [isCrowded(world) ? 0 : 2, () => send("importTasks", someImport(world))],
    [1, () => send("releaseMail", { id: world.model.events.findLast(({ data }) => data.held)?.data.chainId ?? 1 })],
    [0.3, () => rotate(world, staff)],
  ]);
}
