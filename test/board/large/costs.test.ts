import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { take as claim, newBoard, refusal } from "../../support/board.ts";
import { addHistory, copyEffect, copyTask } from "../../support/history.ts";
import { meter } from "../../support/meter.ts";
import { tour, wholeTask } from "../../support/tour.ts";

async function meteredBoard(services) {
  const { db, take } = meter(env.DB);
  const board = await newBoard({ policy: { allowSelfAttested: true }, services: { db, ...services } });
  return { ...board, worker: await board.agent("worker"), verifier: await board.agent("verifier"), take };
}

async function costsAt(tasks) {
  // On a clock that stood still, a renewed lease would write nothing.
  let ms = Date.parse("2100-01-04T09:00:00Z");
  const board = await meteredBoard({ now: () => ms++ });
  await addHistory(board, tasks);
  return tour(board, () => board.settle().then(board.take));
}

test("round trips and rows written stay within their targets, auth included", async () => {
  const costs = await costsAt(1_000);
  for (const name of ["propose", "claim", "step", "submit", "heartbeat"]) expect(costs[name].trips, name).toBe(2);
  expect(costs.heartbeat.written).toBeLessThanOrEqual(2);
  expect(costs["a whole task"].written).toBeLessThanOrEqual(60);
  // A verifier's allocation and verdict come on top. This pins their cost, which docs/reference/performance.md states.
  expect(costs["a whole task with a review"].written).toBe(79);
  expect(costs["a task in a loop"].trips).toBe(4);
  expect(costs["a task in a loop with a review"].written).toBe(71);
});

test("rows read at 100,000 tasks and 1,000,000 events are within 1.5 times those at 1,000 tasks", async () => {
  const [small, large] = [await costsAt(1_000), await costsAt(100_000)];
  expect(Object.keys(small).filter((name) => !(small[name].read > 0))).toEqual([]);
  const grown = Object.keys(small).filter((name) => large[name].read > 1.5 * small[name].read);
  expect(grown.map((name) => `${name}: ${small[name].read} to ${large[name].read}`)).toEqual([]);
});

test("the statements of a task have no bare parameter and no wide character, since either slows every call", async () => {
  const sent = new Set();
  const db = { prepare: (sql) => sent.add(sql) && env.DB.prepare(sql), batch: (all) => env.DB.batch(all) };
  const board = await newBoard({ services: { db } });
  const crew = { admin: board.admin, worker: await board.agent("worker"), verifier: await board.agent("verifier") };
  sent.clear();
  await wholeTask(crew, "Mend the form");
  expect(sent.size).toBeGreaterThan(20);
  expect([...sent].filter((sql) => /(?<!\+)\?|\P{ASCII}/u.test(sql))).toEqual([]);
});

test("an unknown token's proposal searches nothing", async () => {
  const board = await meteredBoard();
  const tasks = Array.from({ length: 100 }, (_, n) => ({ title: `Mend part${n} of the form` }));
  await board.admin.plan({ tasks });
  await board.settle();
  board.take();
  expect((await refusal(board.connect("mst_unknown").propose(tasks[0]))).code).toBe("unauthenticated");
  expect(board.take().read).toBeLessThan(50);
});

test("a plan of 200 tasks does not read a row for each word of each", async () => {
  const board = await meteredBoard();
  const outcome = Array.from({ length: 200 }, (_, n) => `word${n}`).join(" ");
  board.take();
  await board.admin.plan({ tasks: Array.from({ length: 200 }, (_, n) => ({ title: `Part${n}`, outcome })) });
  expect(board.take().read).toBeLessThan(200 * 60);
});

test("proposals that keep coming together take three round trips each, and two again when it is quiet", async () => {
  const board = await meteredBoard();
  const tripsOf = async (count) => {
    board.take();
    await Promise.all(Array.from({ length: count }, (_, n) => board.add(`Part${n}`)));
    return board.take().trips;
  };
  expect(await tripsOf(20)).toBeGreaterThan(20 * 2);
  expect(await tripsOf(20)).toBe(20 * 3);
  board.clock.advance(60);
  expect(await tripsOf(1)).toBe(2);
});

const CROWD = 2_000;

/** Each crowds a board in a way that `addHistory` does not, and returns the call that must not feel it. */
const CROWDS = {
  async "a claim at maxActive does not read the queue"({ admin, add, agent, worker, db }) {
    await admin.updatePolicy({ maxActive: 1 });
    await claim(await agent("worker"), await add("Held"));
    await copyTask(db, await add("Ready", { labels: ["db"] }), CROWD);
    return () => Promise.all([worker.claim(), worker.claim({ labels: ["db"] })]);
  },
  async "an operator's proposal does not read its siblings"({ add, db }) {
    const parent = await add("Goal");
    await copyTask(db, await add("Part", { parent }), CROWD);
    return () => add("One more", { parent });
  },
  async "the list of unsettled effects does not read the settled ones"({ admin, add, worker, db }) {
    const id = await claim(worker, await add("Pay"));
    const { effect } = await worker.requestEffect({ id, target: "bank:pay", onceKey: "invoice" });
    await worker.settleEffect({ id: effect.id, happened: true });
    await copyEffect(db, effect.id, CROWD);
    return () => admin.listEffects({ unsettled: true });
  },
};

test.for(Object.keys(CROWDS))("%s", async (name) => {
  const board = await meteredBoard();
  const call = await CROWDS[name](board);
  await board.settle();
  board.take();
  await call();
  expect(board.take().read).toBeLessThan(CROWD / 4);
});

test("an idle wait of 50 seconds writes nothing and stays under the Free plan's 50 queries", async () => {
  const board = await meteredBoard({ bell: { ring: async () => {}, wait: async () => false } });
  await board.add("Not for you", { assignee: (await board.agent("worker")).name });
  for (const wait of ["claim", "inbox"]) {
    board.take();
    await board.worker[wait]({ waitSeconds: 50 });
    const { written, trips } = board.take();
    expect(written, wait).toBe(0);
    expect(trips, wait).toBeLessThan(50);
  }
});
