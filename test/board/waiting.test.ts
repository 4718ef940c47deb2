import { env } from "cloudflare:workers";
import { expect, test, vi } from "vitest";
import { newBoard, take } from "../support/board.ts";

/** A board whose waits end only when the real doorbell rings, so that no poll can stand in for it. */
async function ringingBoard() {
  const doorbell = () => env.DOORBELL.getByName("board");
  const waits = { begun: 0, woken: 0 };
  const bell = {
    ring: (news) => doorbell().ring(news),
    wait: async (interest) => {
      waits.begun += 1;
      const woken = await doorbell().wait(interest, 600_000);
      waits.woken += 1;
      return woken;
    },
  };
  const waiting = (count) => vi.waitUntil(() => waits.begun - waits.woken >= count, { timeout: 60_000 });
  return { ...(await newBoard({ services: { bell } })), waits, waiting };
}

test("a proposal wakes a waiting claim, and not all the others", async () => {
  const board = await ringingBoard();
  const workers = await Promise.all(Array.from({ length: 20 }, () => board.agent("worker")));
  const claims = workers.map((worker) => worker.claim({ waitSeconds: 50 }));
  await board.waiting(20);
  const taskId = await board.add("Work");
  expect((await Promise.race(claims)).allocation.taskId).toBe(taskId);
  await board.settle();
  await board.waiting(19);
  expect(board.waits.woken).toBeLessThanOrEqual(2);

  await board.admin.plan({ tasks: Array.from({ length: 19 }, (_, n) => ({ title: `Task ${n}` })) });
  expect(new Set((await Promise.all(claims)).map(({ allocation }) => allocation.taskId)).size).toBe(20);
});

test("a submit wakes a verifier, whose verdict wakes the worker of the next task and a reader of the log", async () => {
  const board = await ringingBoard();
  const [worker, next, verifier] = [
    await board.agent("worker"),
    await board.agent("worker"),
    await board.agent("verifier"),
  ];
  const first = await board.add("First");
  const second = await board.add("Second", { dependsOn: [first] });
  const id = await take(worker);
  const [verification, work] = [verifier, next].map((agent) => agent.claim({ waitSeconds: 50 }));
  const done = board.admin.listEvents({ type: "task.done", waitSeconds: 50 });
  await board.waiting(3);
  await worker.submit({ id });
  const results = [{ checkId: "c1", result: "pass", evidence: "Read it." }];
  await verifier.verdict({ id: (await verification).allocation.id, results });
  expect((await work).allocation.taskId).toBe(second);
  expect((await done).events).toMatchObject([{ taskId: first }]);
});

test("a waiter that cannot take the task does not keep it from one that can", async () => {
  const board = await ringingBoard();
  const [picky, willing] = [await board.agent("worker"), await board.agent("worker")];
  const forGpu = picky.claim({ labels: ["gpu"], waitSeconds: 50 });
  await board.waiting(1);
  const forAny = willing.claim({ waitSeconds: 50 });
  await board.waiting(2);
  const plain = await board.add("Plain");
  expect((await forAny).allocation.taskId).toBe(plain);
  const gpu = await board.add("Render", { labels: ["gpu"] });
  expect((await forGpu).allocation.taskId).toBe(gpu);
});

test("with a silent doorbell, a waiting claim still finds its task", async () => {
  let board;
  const bell = { ring: () => Promise.reject(new Error("down")), wait: () => board.add("Work").then(() => false) };
  board = await newBoard({ services: { bell } });
  expect((await (await board.agent("worker")).claim({ waitSeconds: 50 })).allocation).not.toBeNull();
});

test.for([20, 200])("five steps wake none of %i watchers of another task, whose own event wakes all", async (count) => {
  const board = await ringingBoard();
  const worker = await board.agent("worker");
  const id = await take(worker, await board.add("Busy"));
  const taskId = await board.add("Quiet");
  const { head: after } = await board.admin.listEvents();
  await board.settle();
  const watchers = Array.from({ length: count }, () => board.admin.listEvents({ taskId, after, waitSeconds: 50 }));
  await board.waiting(count);
  for (let n = 0; n < 5; n += 1) {
    await worker.step({ id, set: { n } });
    await board.settle();
  }
  expect(board.waits.woken).toBe(0);
  await take(await board.agent("worker"), taskId);
  for (const { events } of await Promise.all(watchers)) expect(events[0].type).toBe("allocation.granted");
});

test.for([{}, { type: "task.proposed" }])("a project's watcher of %o sleeps through other projects", async (filter) => {
  const board = await ringingBoard();
  const { head: after } = await board.admin.listEvents();
  await board.settle();
  const watcher = board.admin.listEvents({ ...filter, project: "shop", after, waitSeconds: 50 });
  await board.waiting(1);
  await board.add("Elsewhere", { project: "blog" });
  await board.add("Nowhere");
  await board.settle();
  expect(board.waits.woken).toBe(0);
  const taskId = await board.add("Here", { project: "shop" });
  expect((await watcher).events).toMatchObject([{ type: "task.proposed", taskId }]);
});
