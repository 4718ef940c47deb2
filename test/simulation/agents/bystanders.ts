import { audit } from "../../../client/audit/audit.ts";
import { factKey } from "../../../client/audit/done.ts";
import { canonical } from "../../../worker/protocol/canonical.ts";
import { OPERATION_NAMES } from "../../../worker/protocol/table.ts";

/** The keys of the facts that verifications wait for. */
export function awaitedFacts({ ledger }) {
  return ledger.tasks
    .having("verifying")
    .flatMap((task) =>
      task.contract.checks.flatMap((check) => (check.kind === "fact" ? factKey(check.key, task) : [])),
    );
}

export async function reporterTurn(world, agent) {
  const { pick, maybe, between, chance } = world.random;
  await world.scheduler.sleep(between(0, 3_000));
  const key = pick(awaitedFacts(world));
  const version = maybe(0.3, () => world.requests + between(-100, 0));
  if (key) await world.send(agent, "reportFact", { key, value: pick(["green", "green", "red", "amber"]), version });
  if (!chance(0.1)) return;
  const { reply } = await world.send(world.admin, "listEffects", { unsettled: true, limit: 1 });
  for (const { id } of reply?.effects ?? []) await world.send(agent, "settleEffect", { id, happened: chance(0.5) });
}

/** A reader that a prune has overtaken is told so, and chooses to go on from where the log is whole. */
async function skipPruned(world, agent) {
  const seq = world.model.events.findLast(({ type }) => type === "board.pruned").data.through;
  if (agent.saved >= seq) world.model.breach("order", `A cursor at ${agent.saved} was refused as pruned.`);
  agent.read = Math.max(agent.read ?? 0, seq);
  if ((await world.send(agent, "saveCursor", { name: "log", seq })).reply) agent.saved = seq;
}

/** Follows the log by a saved cursor, and must see what the model saw: all of it, in order. */
export async function readerTurn(world, agent) {
  const { model, random } = world;
  await world.scheduler.sleep(random.between(0, 8_000));
  const { reply, problem } = await world.send(agent, "listEvents", { cursor: "log", limit: random.between(20, 150) });
  if (problem?.reason === "pruned") return skipPruned(world, agent);
  if (!reply?.events.length) return;
  const from = reply.events[0].seq - 1;
  if (from < (agent.saved ?? 0) || from > (agent.saved === undefined ? Infinity : agent.read))
    model.breach(
      "order",
      `The reader had saved ${agent.saved} and read to ${agent.read}, and was sent on from ${from}.`,
    );
  if (canonical(reply.events) !== canonical(model.events.slice(from, reply.next)))
    model.breach("order", `The events after ${from} are not those that were committed.`);
  agent.read = Math.max(agent.read ?? 0, reply.next);
  const saved = await world.send(agent, "saveCursor", { name: "log", seq: reply.next });
  if (saved.reply) agent.saved = reply.next;
}

export async function sweeperTurn(world) {
  await world.scheduler.sleep(world.random.between(2_000, 20_000));
  if (world.faults.doorbell === "working") await world.send(world.admin, "sweep");
}

/** Freezes the board as an export does, and now and then dies before the thaw. */
export async function exporterTurn(world) {
  await world.scheduler.sleep(world.random.between(30_000, 900_000));
  const { reply } = await world.send(world.admin, "startExport");
  if (reply && world.random.chance(0.8)) await world.send(world.admin, "thawExport", { id: reply.id });
}

/** Runs the real audit, which compares the tables with the log while the others write. */
export async function auditBoard(world, agent) {
  const read = async (name, input) => (await world.send(agent, name, input)).reply ?? read(name, input);
  const { findings } = await audit(
    Object.fromEntries(OPERATION_NAMES.map((name) => [name, (input) => read(name, input)])),
  );
  for (const { promise, detail, taskId } of findings) world.model.breach(promise, detail, taskId);
}

export async function auditorTurn(world, agent) {
  await world.scheduler.sleep(world.random.between(100_000, 400_000));
  await auditBoard(world, agent);
}
