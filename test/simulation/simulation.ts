import { createHash } from "node:crypto";
import { auditBoard, auditorTurn, exporterTurn, readerTurn, reporterTurn, sweeperTurn } from "./agents/bystanders.ts";
import { confusedCoordinatorTurn, refile } from "./agents/confused.ts";
import { coordinatorTurn, operatorTurn } from "./agents/deciders.ts";
import { verifierTurn, workerTurn } from "./agents/holders.ts";
import { expectMailDelivered, hasInbox, mailTurn } from "./agents/mail.ts";
import { SKILLS } from "./agents/proposals.ts";
import { expectSchedulesKept, schedulerTurn } from "./agents/schedules.ts";
import { expectSpendKept, prune, prunerTurn, spendTheDay, treasurerTurn } from "./agents/upkeep.ts";
import { finishEverything } from "./healing.ts";
import { World } from "./world/world.ts";

/** Takes the second turn now and then. */
const mostly = (usual, confused, share) => (world, agent) =>
  (world.random.chance(share) ? confused : usual)(world, agent);

const CAST = [
  { count: 3, role: "worker", turn: mostly(workerTurn, refile, 0.12), settings: { skills: SKILLS } },
  { count: 2, role: "worker", turn: mostly(workerTurn, refile, 0.12) },
  { count: 2, role: "verifier", turn: verifierTurn },
  { count: 2, role: "coordinator", turn: mostly(coordinatorTurn, confusedCoordinatorTurn, 0.25) },
  { count: 1, role: "operator", turn: operatorTurn },
  { count: 1, role: "reporter", turn: reporterTurn, settings: { factPrefixes: ["ci/"], effectTargets: ["db:*"] } },
  { count: 1, role: "observer", turn: readerTurn },
  { count: 1, role: "observer", turn: auditorTurn },
];

async function changeWeather(world) {
  world.changeWeather();
  await world.scheduler.sleep(world.random.between(10_000, 60_000));
}

async function play(world, operations) {
  const policy = { verifySeconds: 90, idleHops: 3, httpHosts: ["status.example"], allowedCommands: ["make check"] };
  await world.must(world.admin, "updatePolicy", policy);
  const parts = [{ turn: changeWeather }, { turn: sweeperTurn }, { turn: exporterTurn }, { turn: schedulerTurn }];
  parts.push({ turn: treasurerTurn }, { turn: prunerTurn });
  for (const { count, role, turn, settings } of CAST) {
    for (let hired = 0; hired < count; hired += 1)
      parts.push({ turn, agent: await world.hire(`${role}${world.agents.length}`, role, settings) });
  }
  const act = async ({ turn, agent }) => {
    while (world.operations < operations) {
      await turn(world, agent);
      if (agent && hasInbox(agent) && world.random.chance(0.12)) await mailTurn(world, agent);
      await world.scheduler.sleep(world.random.between(1, 600));
    }
  };
  await Promise.all(parts.map((part) => world.spawn(() => act(part))));

  world.heal();
  // Stalled and repeated requests are still on their way.
  await world.scheduler.sleep(30 * 60_000);
  await expectSchedulesKept(world);
  await spendTheDay(world);
  await finishEverything(world);
  await expectMailDelivered(world);
  await auditBoard(world, world.admin);
  await prune(world, 0);
  await expectSpendKept(world);
  await auditBoard(world, world.admin);
}

async function simulate(d1, { seed, operations, only }) {
  const world = new World(d1, seed, only);
  const { model } = world;
  let hasEnded = false;
  world.spawn(() => play(world, operations)).then(() => (hasEnded = true));
  await world.scheduler.run(() => hasEnded || model.failure);
  if (!hasEnded) model.breach("simulation", "Every agent waits, and nothing is scheduled.");

  for (const { type } of model.events) world.count(type);
  const digest = createHash("sha256").update(JSON.stringify(model.events)).digest("hex");
  return { seed, operations: world.operations, digest, counts: world.counts, failure: model.failure };
}

/** The Worker that runs one simulation, beside its database. */
export default {
  async fetch(request, env) {
    // The board logs each broken doorbell, and those are ours.
    console.error = () => {};
    return Response.json(await simulate(env.DB, await request.json()));
  },
};
