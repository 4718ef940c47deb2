import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";
import { addHistory } from "../support/history.ts";
import { meter } from "../support/meter.ts";

const NOTHING = { proposed: 0, done: 0, escalated: 0, steps: 0, noops: 0, tokens: 0, usd: 0 };

/** Two hours of work: a task done in the first, and a task given up in the second. */
async function workedBoard() {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const goal = await board.add("Goal");
  const first = await board.add("First", { parent: goal });
  const id = await take(worker, first);
  await worker.step({ id, set: { a: 1 }, spent: { usd: 0.1, tokens: 10 } });
  await worker.release({ id });
  await board.finish(first);
  const { head: between } = await board.admin.listEvents();
  board.clock.advance(3_600);
  const second = await take(worker, await board.add("Second"));
  await worker.step({ id: second, spent: { usd: 0.2, tokens: 5 } });
  await worker.escalate({ id: second });
  return { ...board, worker, first, between };
}

test("activity sums each hour and each agent exactly, and counts a child's spend once", async () => {
  const { admin, worker, first } = await workedBoard();
  const activity = await admin.getActivity();
  expect(activity.total).toEqual({ proposed: 3, done: 1, escalated: 1, steps: 2, noops: 1, tokens: 15, usd: 0.3 });
  expect(activity.buckets).toEqual([
    { ...NOTHING, at: "2100-01-04T09:00:00.000Z", proposed: 2, done: 1, steps: 1, tokens: 10, usd: 0.1 },
    { ...NOTHING, at: "2100-01-04T10:00:00.000Z", proposed: 1, escalated: 1, steps: 1, noops: 1, tokens: 5, usd: 0.2 },
  ]);
  expect(activity.agents.find(({ agent }) => agent === worker.name)).toMatchObject({ steps: 2, usd: 0.3 });
  expect(activity.finished).toMatchObject([{ id: first, title: "First", how: "checks", usd: 0.1 }]);
  expect((await admin.countTasks()).counts).toMatchObject({ queued: 1, done: 1, escalated: 1, active: 0 });
});

test("activity starts from a position, a cursor or a time, and from only one of them", async () => {
  const { admin, between } = await workedBoard();
  await admin.saveCursor({ name: "seen", seq: between });
  const later = await admin.getActivity({ after: between });
  expect(later).toMatchObject({ after: between, complete: true, total: { usd: 0.2, done: 0 }, finished: [] });
  expect(await admin.getActivity({ cursor: "seen" })).toEqual(later);
  expect(await admin.getActivity({ since: "2100-01-04T10:00:00Z" })).toEqual(later);
  expect((await admin.getActivity({ since: "2000-01-01T00:00:00Z", through: between })).total.usd).toBe(0.1);
  expect(await admin.getActivity({ since: "2200-01-01T00:00:00Z" })).toMatchObject({ total: NOTHING, firstAt: null });
  expect((await refusal(admin.getActivity({ after: 1, cursor: "seen" }))).code).toBe("invalid");
  expect((await refusal(admin.getActivity({ after: 1e6 }))).code).toBe("cursor_invalid");
});

test("a goal's graph holds its descendants, what they wait for and what waits for it, and nothing else", async () => {
  const { admin, add } = await newBoard();
  const outside = await add("Outside");
  const goal = await add("Goal");
  const child = await add("Child", { parent: goal });
  const grandchild = await add("Grandchild", { parent: child, dependsOn: [outside] });
  const follower = await add("Follower", { dependsOn: [goal] });
  await add("Stranger", { dependsOn: [outside] });
  const { tasks, complete } = await admin.getGraph({ id: goal });
  expect([tasks.map(({ id }) => id), complete]).toEqual([[goal, child, grandchild, outside, follower], true]);
  expect((await refusal(admin.getGraph({ id: 99 }))).code).toBe("not_found");
});

test("a task's graph holds the blockers that it inherits, and none of its siblings", async () => {
  const { admin, add } = await newBoard();
  const blocker = await add("Blocker");
  const goal = await add("Goal", { dependsOn: [blocker] });
  const child = await add("Child", { parent: goal });
  const grandchild = await add("Grandchild", { parent: child });
  await add("Sibling", { parent: child });
  expect((await admin.getGraph({ id: grandchild })).tasks).toMatchObject([
    { id: grandchild, dependsOn: [], inherited: [blocker] },
    { id: blocker, inherited: [] },
  ]);
});

test("work is unattended only when it passes every gate and nobody has asked for any", async () => {
  const board = await newBoard();
  const { admin, add } = board;
  await add("Later", { notBefore: "2200-01-01T00:00:00Z" });
  expect(await admin.getDemand()).toEqual({ ready: 0, asking: [], lastGrantedAt: null, unattended: false });
  await add("One");
  await add("Two");
  expect(await admin.getDemand()).toMatchObject({ ready: 2, unattended: true });

  await take(await board.agent("worker"));
  expect(await admin.getDemand()).toMatchObject({ ready: 1, unattended: false });
  board.clock.advance(61);
  expect((await admin.getDemand()).unattended).toBe(true);
  for (const policy of [{ paused: true }, { paused: false, maxActive: 1 }]) {
    await admin.updatePolicy(policy);
    expect(await admin.getDemand()).toMatchObject({ ready: 0, unattended: false });
  }

  const idle = await board.agent("worker");
  await idle.claim({ waitSeconds: 0.01 });
  await admin.updatePolicy({ maxActive: null });
  expect(await admin.getDemand()).toMatchObject({ ready: 1, asking: [idle.name], unattended: false });
});

test("no summary reads more rows on a larger board, and each says where it stopped", async () => {
  const costsAt = async (tasks) => {
    const { db, take: counts } = meter(env.DB);
    const board = await newBoard({ policy: { allowSelfAttested: true }, services: { db } });
    await addHistory({ ...board, worker: await board.agent("worker") }, tasks);
    await board.db.prepare("update tasks set parent = 2 where id > 4").run();
    const calls = {
      countTasks: {},
      getDemand: {},
      getActivity: {},
      getGraph: { id: 2 },
      listTasks: { status: "escalated", q: "mend" },
    };
    const costs = {};
    for (const [name, input] of Object.entries(calls)) {
      counts();
      costs[name] = { reply: await board.admin[name](input), read: counts().read };
    }
    return costs;
  };
  const [small, large] = [await costsAt(2_500), await costsAt(10_000)];
  for (const name in small) expect(large[name].read, name).toBeLessThanOrEqual(small[name].read * 1.05);
  expect(large.countTasks.reply).toMatchObject({ cap: 1_000, counts: { done: 1_000, queued: 1_000 } });
  expect(large.getActivity.reply).toMatchObject({ complete: false, total: { steps: 20_000 } });
  expect([large.getGraph.reply.tasks.length, large.getGraph.reply.complete]).toEqual([150, false]);
});

test("a search within a status finds the same tasks whether the status has few or many", async () => {
  const board = await newBoard({ policy: { allowSelfAttested: true } });
  await addHistory({ ...board, worker: await board.agent("worker") }, 2_500, 1);
  const cancelled = [await board.add("Mend the fence"), await board.add("Paint it"), await board.add("Mend the gate")];
  for (const id of cancelled) await board.admin.cancel({ id });
  const found = async (filter) => (await board.admin.listTasks({ q: "mend", ...filter })).tasks.map(({ id }) => id);
  expect(await found({ status: "cancelled", order: "newest" })).toEqual([cancelled[2], cancelled[0]]);
  expect(await found({ status: "cancelled", page: `${cancelled[0]}` })).toEqual([cancelled[2]]);
  expect(await found({ status: "done", limit: 3 })).toEqual([5, 6, 7]);
});
