export const PROJECT = "shop";

export function someProject({ random }) {
  return random.maybe(0.25, () => PROJECT);
}

/** An operator who caps the day just above what it has cost, and lifts the cap a while later. */
export async function treasurerTurn(world) {
  const { random, admin, scheduler, model } = world;
  await scheduler.sleep(random.between(20_000, 90_000));
  const project = random.pick([null, PROJECT, PROJECT]);
  const setBudget = (dailyBudget) =>
    project
      ? world.send(admin, "putProject", { name: project, dailyBudget })
      : world.send(admin, "updatePolicy", { dailyBudget });
  const { tokens, microUsd } = model.projects.spentToday(project);
  await setBudget(random.pick([{ tokens: tokens + 100 }, { usd: (microUsd + 100_000) / 1e6 }]));
  await scheduler.sleep(random.between(0, 5_000));
  await world.send(admin, "reportSpend", { project: project ?? undefined, spent: { tokens: 100, usd: 0.1 } });
  if (model.projects.isCapped(project, scheduler.now)) world.count("a daily budget was spent");
  await scheduler.sleep(random.between(3_000, 15_000));
  while (!(await setBudget(null)).reply);
}

/** With the faults gone: a spent day is reported, and its cap is left in force for the rest of the run to outlast. */
export async function spendTheDay(world) {
  const { admin, model } = world;
  await world.must(admin, "updatePolicy", { dailyBudget: { tokens: 1 } });
  const { items } = await world.must(admin, "attention", { limit: 200 });
  if (!items.some(({ kind }) => kind === "budget")) model.breach("silence", "Nobody hears that the day is spent.");
  await world.scheduler.sleep(24 * 3_600_000);
}

/** Prunes what closed a short while ago, and now and then dies half-way. */
export async function prune(world, ageMs, dies = 0) {
  const input = { before: new Date(world.scheduler.now - ageMs).toISOString(), exportedThrough: world.ledger.seq };
  for (let page; page !== null && !world.random.chance(dies); ) {
    const { reply } = await world.send(world.admin, "prune", { ...input, page });
    if (reply?.removed.tasks > 0) world.count("a task was pruned");
    if (reply) page = reply.nextPage;
  }
}

export async function prunerTurn(world) {
  await world.scheduler.sleep(world.random.between(60_000, 200_000));
  await prune(world, world.random.between(30_000, 120_000), 0.05);
}

/** All that was ever spent is still in the board's sums, however much of the log has gone. */
export async function expectSpendKept(world) {
  const spends = world.model.events.filter(({ type }) => type === "spend.recorded" || type === "spend.reported");
  const logged = spends.reduce((sum, { data }) => sum + data.tokens, 0);
  const { total } = await world.must(world.admin, "getSpend");
  if (total.tokens !== logged) world.model.breach("budget", `The board sums ${total.tokens} of ${logged} tokens.`);
}
