import { expect, test } from "vitest";
import { newBoard, take } from "../../support/board.ts";

const HOUR = 3_600;

async function work(worker, taskId, usd, project) {
  const id = await take(worker, taskId, { project });
  await worker.step({ id, set: { run: id }, spent: { usd, tokens: usd * 1000 } });
  return id;
}

async function land(board, worker, taskId, usd, project) {
  await worker.submit({ id: await work(worker, taskId, usd, project), summary: `Did ${taskId}.` });
  const id = await take(board.admin, taskId, { project });
  await board.admin.verdict({ id, results: [{ checkId: "c1", result: "pass", evidence: "ok" }] });
}

test("the night is the last stretch of work, and counts each dollar of it once", async () => {
  const board = await newBoard();
  const { admin, add, clock } = board;
  const worker = await board.agent("worker");
  const [old, carried, goal] = [await add("Old"), await add("Carried over"), await add("Goal")];
  const [child, asked] = [await add("Child", { parent: goal }), await add("Pick a supplier")];
  await add("Never begun");
  const firstNight = new Date(clock.now).toISOString();
  await land(board, worker, old, 16);
  await worker.release({ id: await work(worker, carried, 32) });

  clock.advance(15 * HOUR);
  const since = new Date(clock.now).toISOString();
  await land(board, worker, carried, 1);
  clock.advance(5 * HOUR);
  await land(board, worker, child, 2);
  clock.advance(60);
  await land(board, worker, goal, 4);
  const question = { text: "Which one?", options: ["A", "B"] };
  await worker.escalate({ id: await work(worker, asked, 8), question });
  const rework = (await admin.sendBack({ id: child, remark: "Again." })).task.id;

  clock.advance(3 * 24 * HOUR);
  expect(await admin.getNight()).toMatchObject({
    since,
    spent: { usd: 15, tokens: 15_000 },
    landed: [
      { id: carried, spent: { usd: 33 }, result: { summary: `Did ${carried}.` } },
      { id: child, followUp: { id: rework, kind: "rework", status: "queued" } },
      { id: goal },
    ],
    waiting: [
      { kind: "question", question, task: { id: asked, status: "escalated" } },
      { kind: "runner", reason: "unattended" },
    ],
    open: { queued: 2, active: 0, verifying: 0 },
    complete: true,
  });
  expect((await admin.getNight({ since: firstNight })).spent.usd).toBe(63);
});

test("a project's night has only its own tasks, and an empty board has an empty night", async () => {
  const board = await newBoard();
  expect(await board.admin.getNight()).toMatchObject({ landed: [], waiting: [], spent: { usd: 0 } });
  const worker = await board.agent("worker");
  const [shop, blog] = [await board.add("One", { project: "shop" }), await board.add("Two", { project: "blog" })];
  await land(board, worker, shop, 1, "shop");
  await worker.escalate({ id: await work(worker, blog, 2, "blog"), note: "Stuck." });
  await board.admin.importTasks({
    records: [{ source: { system: "x", id: "1" }, title: "Long done", status: "done" }],
  });

  expect(await board.admin.getNight({ project: "shop" })).toMatchObject({
    landed: [{ id: shop }],
    waiting: [],
    spent: { usd: 1 },
  });
  expect(await board.admin.getNight()).toMatchObject({
    landed: [{ id: shop }],
    waiting: [{ taskId: blog }],
    spent: { usd: 3 },
  });
});

test("the webhook gets the same summary, under one id however often it is sent", async () => {
  const posts = [];
  const fetch = async (_url, { headers, body }) => {
    posts.push({ id: headers["webhook-id"], ...JSON.parse(body) });
    return new Response("");
  };
  const secrets = {};
  const board = await newBoard({ services: { fetch }, secrets });
  const worker = await board.agent("worker");
  await land(board, worker, await board.add("One"), 1.5);
  await worker.escalate({ id: await take(worker, await board.add("Two")), question: "Tell <!channel>?" });
  expect(await board.admin.postNight()).toMatchObject({ attempted: false, delivered: false });

  Object.assign(secrets, {
    MUSTER_WEBHOOK_URL: "https://hooks.test/x",
    MUSTER_WEBHOOK_SECRET: `whsec_${btoa("k".repeat(32))}`,
  });
  expect(await board.admin.postNight()).toMatchObject({ attempted: true, delivered: true });
  await board.admin.postNight();
  expect(posts[0]).toMatchObject({ type: "night.ended", id: posts[1].id, data: await board.admin.getNight() });
  expect(posts[0].text).toMatch(
    /1 landed, and 1 waiting for you, for \$1\.50 and 1,500 tokens.*Task 2, Two: Tell &lt;!channel&gt;\?/,
  );
});
