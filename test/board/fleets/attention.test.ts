import { expect, test } from "vitest";
import { newBoard, take } from "../../support/board.ts";

async function items(board) {
  await board.settle();
  return (await board.admin.attention()).items;
}

test("an open task is late from its dueAt, until it closes or gets more time", async () => {
  const board = await newBoard();
  const dueAt = "2100-01-04T09:01:00Z";
  const [late, done] = [await board.add("Late", { dueAt }), await board.add("Other", { dueAt })];
  await board.finish(done);
  board.clock.advance(59);
  expect(await items(board)).toEqual([]);
  board.clock.advance(1);
  expect(await items(board)).toMatchObject([{ kind: "late", taskId: late, since: "2100-01-04T09:01:00.000Z" }]);
  await board.admin.amend({ id: late, reason: "More time.", dueAt: "2100-01-05T00:00:00Z" });
  expect(await items(board)).toEqual([]);
});

test("ready tasks that no asking agent fits are one item for each need, and each says why", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker", { skills: ["en"] });
  const typos = [await board.add("A", { labels: ["suport"] }), await board.add("B", { labels: ["suport"] })];
  const german = await board.add("C", { labels: ["support"], requires: ["de"] });
  await board.add("Nobody asks in this project", { project: "shop" });
  await worker.claim({ labels: ["support"], peek: true });
  const fitting = await board.add("D", { labels: ["support", "vip"], requires: ["en"] });
  expect(await items(board)).toEqual([]);
  expect((await board.admin.getTask({ id: typos[0] })).unfit).toBe(
    'No agent that asks for work fits it. Its labels are ["suport"], and claims ask for ["support"].',
  );
  expect((await board.admin.getTask({ id: fitting })).unfit).toBeUndefined();

  board.clock.advance(300);
  const unfit = async () => (await items(board)).filter(({ reason }) => reason === "unfit");
  expect(await unfit()).toMatchObject([
    { kind: "stranded", taskIds: typos },
    { taskId: german, detail: expect.stringContaining('requires the skills ["de"]') },
  ]);
  await board.admin.updateAgent({ name: worker.name, skills: ["de", "en"] });
  expect(await unfit()).toMatchObject([{ taskIds: typos }]);
});

test("an agent that is busy still fits, and one that has gone does not", async () => {
  const board = await newBoard();
  const [german, english] = [await board.agent("worker", { skills: ["de"] }), await board.agent("worker")];
  await board.add("Erstes", { requires: ["de"] });
  const id = await take(german, undefined, { leaseSeconds: 7_200 });
  await english.claim();
  const taskId = await board.add("Zweites", { requires: ["de"] });
  board.clock.advance(1_800);
  await Promise.all([german.heartbeat({ id }), english.whoami()]);
  expect(await items(board)).toEqual([]);
  board.clock.advance(1_800);
  await english.whoami();
  expect(await items(board)).toMatchObject([{ reason: "unfit", taskId }]);
});

test("agents show when they were last seen, and an idle one writes nothing for it", async () => {
  const board = await newBoard();
  const [idle] = [await board.agent("worker"), await board.agent("worker")];
  const changes = () => board.db.prepare("select total_changes() as n").first("n");
  const before = await changes();
  await idle.claim();
  board.clock.advance(90);
  await idle.claim();
  await board.settle();
  expect(await changes()).toBe(before);
  const { agents } = await board.admin.listAgents({ role: "worker" });
  expect(agents.map(({ lastSeenAt }) => lastSeenAt)).toEqual(["2100-01-04T09:01:30.000Z", null]);
});

test("a fan-out is one item to approve, and one of a worker's open proposals", async () => {
  const board = await newBoard({ policy: { maxOpenProposals: 1 } });
  const worker = await board.agent("worker");
  const id = await take(worker, await board.add("Survey"));
  const { children } = await worker.spawn({ id, tasks: ["A", "B", "C"].map((title) => ({ title })) });
  const taskIds = children.map(({ id }) => id);
  const [item, ...others] = await items(board);
  expect([item, others]).toMatchObject([{ kind: "proposal", taskIds }, []]);
  await board.admin.approve({ id: taskIds[0] });
  expect(await items(board)).toMatchObject([{ key: item.key, taskIds: taskIds.slice(1) }]);
});

test("a long run of outages is heard of, though it costs the task nothing", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const taskId = await board.add("Triage");
  const fail = async () => worker.release({ id: await take(worker), outage: true, retryAfterSeconds: 0 });
  for (let round = 0; round < 19; round += 1) await fail();
  expect(await items(board)).toEqual([]);
  await fail();
  expect(await items(board)).toMatchObject([{ reason: "outages", taskId }]);
});
