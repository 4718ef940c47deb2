import { someChecks, someSkills } from "./proposals.ts";

const NAMES = ["report", "cleanup"];

/** An operator who changes, pauses and runs schedules, while sweeps race to file them. */
export async function schedulerTurn(world) {
  const { random, admin } = world;
  await world.scheduler.sleep(random.between(1_000, 6_000));
  const name = random.pick(NAMES);
  const send = (operation, input) => world.send(admin, operation, input);
  const last = world.model.schedules.lastTaskId(name);
  const template = () => ({
    cron: `*/${random.between(1, 2)} * * * *`,
    timeZone: random.pick(["UTC", "Asia/Tokyo"]),
    task: { title: `The ${name}`, priority: 0, checks: someChecks(world), requires: someSkills(world) },
  });
  await random.choose([
    [3, () => send("setSchedule", { name, ...template(), paused: random.chance(0.15) })],
    [1, () => send("runSchedule", { name })],
    [0.2, () => send("removeSchedule", { name })],
    [2, () => last && send("cancel", { id: last })],
    [8, () => Promise.all([send("sweep"), send("sweep")])],
  ]);
}

/** Once the faults are gone, one sweep leaves no occurrence waiting. Then the schedules go, so that the work can end. */
export async function expectSchedulesKept(world) {
  const sweptAt = world.scheduler.now;
  await world.must(world.admin, "sweep");
  for (const { name, nextAt } of (await world.must(world.admin, "listSchedules")).schedules) {
    if (nextAt !== null && Date.parse(nextAt) <= sweptAt) world.model.breach("schedule", `${name} is still due.`);
    await world.must(world.admin, "removeSchedule", { name });
  }
}
