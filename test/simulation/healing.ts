import { awaitedFacts } from "./agents/bystanders.ts";
import { roomyBudget } from "./agents/deciders.ts";
import { verdictOn } from "./agents/holders.ts";
import { openTasks, SKILLS } from "./agents/proposals.ts";
import { PROJECT } from "./agents/upkeep.ts";

const ROUNDS = 60;
/** Longer than any lease, `notBefore` or verification of the run. */
const LONG_MS = 10 * 60_000;

async function workHonestly(world, agent) {
  const outside = await world.must(agent, "claim");
  const { allocation, brief } = outside.allocation ? outside : await world.must(agent, "claim", { project: PROJECT });
  if (!allocation) return false;
  const { id } = allocation;
  if (allocation.kind === "verification") {
    await world.must(agent, "verdict", { id, ...verdictOn(brief, () => "pass") });
  } else {
    const { directive } = await world.must(agent, "step", { id, set: { a: -id, ready: true, commit: `c${id}` } });
    // The few seconds left in a budget can run out even now.
    if (directive !== "stop") await world.send(agent, "submit", { id });
  }
  return true;
}

/** Lets honest agents do all that needs no decision. The doorbell stays silent, and nothing sweeps. */
async function drain(world, crew) {
  for (let seq = -1; seq !== world.ledger.seq; ) {
    seq = world.ledger.seq;
    await world.scheduler.sleep(LONG_MS);
    for (const agent of crew) {
      const report = (key) => world.must(world.admin, "reportFact", { key, value: "green" });
      while (await workHonestly(world, agent).catch(tolerateLapse)) {
        for (const key of awaitedFacts(world)) if (world.ledger.facts.get(key) !== "green") await report(key);
      }
    }
  }
}

function tolerateLapse(error) {
  if (!error.message.includes("allocation_ended")) throw error;
  return true;
}

/** Every open task is in the attention list, or says that it waits on one that is. */
async function expectNothingSilent(world, items) {
  const accounted = new Set(items.flatMap(({ kind, taskId, taskIds }) => (kind === "late" ? [] : (taskIds ?? taskId))));
  let silent = [];
  for (const { id } of openTasks(world).filter((task) => !accounted.has(task.id)))
    silent.push((await world.must(world.admin, "getTask", { id })).task);
  for (let before = -1; before !== silent.length; ) {
    before = silent.length;
    for (const { id, waitingOn } of silent)
      if (waitingOn.some(({ taskId }) => accounted.has(taskId))) accounted.add(id);
    silent = silent.filter(({ id }) => !accounted.has(id));
  }
  const stuck = silent.map(
    ({ id, status, waitingOn }) => `${id} (${status}: ${waitingOn.map(({ detail }) => detail)})`,
  );
  if (silent.length > 0) world.model.breach("silence", `Nobody hears of tasks ${stuck.join(", ")}.`, silent[0].id);
}

/** Makes the decision that an item of the attention list asks for. Another may have made it needless. */
function decide(world, { kind, taskId: id, taskIds, effectId }, retried) {
  const send = (name, input) => world.send(world.admin, name, input);
  if (kind === "effect") return send("settleEffect", { id: effectId, happened: true });
  if (kind === "proposal" && taskIds) return send("decide", { action: "approve", ids: taskIds });
  if (kind === "late") return send("amend", { id, reason: "Take your time.", dueAt: null });
  if (kind === "proposal") return send("approve", { id });
  if (id === undefined) return undefined;
  if (kind === "stranded" || retried.has(id)) return send("cancel", { id });
  retried.add(id);
  return world.resolve(world.admin, { id, action: "retry", budget: roomyBudget(world.ledger.tasks.get(id)) });
}

/** A task that was filed for next week rightly waits unheard. One that its holder parked must show in the list. */
async function bringForward(world) {
  for (const { id, notBefore } of openTasks(world)) {
    if (notBefore === null || Date.parse(notBefore) < world.scheduler.now + LONG_MS) continue;
    const { allocations } = await world.must(world.admin, "listAllocations", { taskId: id });
    if (allocations.length === 0) await world.must(world.admin, "amend", { id, reason: "Now.", notBefore: null });
  }
}

/** With the faults gone, an operator who reads nothing but the attention list must see every task to its end. */
export async function finishEverything(world) {
  await world.must(world.admin, "updatePolicy", { paused: false, mutationsPerStep: 200 });
  const workers = world.agents.filter(({ name }) => world.ledger.agents.get(name).role === "worker");
  // Only the doorbell, which is silent here, can tell that an assignee lacks a skill.
  for (const { name } of workers) await world.must(world.admin, "updateAgent", { name, skills: SKILLS });
  await bringForward(world);
  const crew = [
    ...workers,
    await world.hire("last-worker", "worker", { skills: SKILLS }),
    await world.hire("last-verifier", "verifier"),
  ];
  const retried = new Set();
  for (let round = 0; round < ROUNDS; round += 1) {
    await drain(world, crew);
    const { items } = await world.must(world.admin, "attention", { limit: 200 });
    await expectNothingSilent(world, items);
    if (openTasks(world).length === 0) return;
    for (const item of items.toSorted((a, b) => (b.kind === "effect") - (a.kind === "effect")))
      await decide(world, item, retried);
  }
  const [{ id }] = openTasks(world);
  world.model.breach("silence", `It is still open after ${ROUNDS} rounds of decisions.`, id);
}
