import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../../support/board.ts";

const checks = [{ kind: "output", schema: { type: "object" } }];
const topics = (count) => Array.from({ length: count }, (_, n) => ({ title: "Research", input: { n }, checks }));

async function parent(policy = { approval: "none" }, claim = {}) {
  const board = await newBoard({ policy: { allowSelfAttested: true, ...policy } });
  const worker = await board.agent("worker");
  const fields = { priority: 1, labels: ["research"], input: { q: "why" }, outcome: "A report" };
  const taskId = await board.add("Survey", fields);
  return { board, worker, taskId, id: await take(worker, taskId, claim) };
}

async function finishAll(worker, children, text) {
  for (const child of children)
    await worker.submit({ id: await take(worker, child.id), output: { text }, summary: text.slice(0, 3_000) });
}

test("a parent waits for 25 children, and reads 3 KB from each, whole", async () => {
  const { board, worker, taskId, id } = await parent();
  const { task, children } = await worker.spawn({ id, tasks: topics(26) });
  expect(task).toMatchObject({
    status: "queued",
    spent: { attempts: 0 },
    waitingOn: expect.arrayContaining([expect.objectContaining({ gate: "children" })]),
  });
  const text = "ü".repeat(3_000);
  await finishAll(worker, children.slice(0, 25), text);
  await board.admin.cancel({ id: children[25].id, reason: "No sources." });
  const { brief } = await worker.claim();
  expect(brief.taskId).toBe(taskId);
  expect(brief.children).toMatchObject([
    ...topics(25).map(({ input }) => ({ status: "done", input, output: { text }, summary: text })),
    { status: "cancelled", output: null, reason: "No sources." },
  ]);
  expect(brief.omitted).toEqual([]);
  expect(brief.text).toContain("Parts were cut");
});

test("children past the brief's room say where they are", async () => {
  const { board, worker, id } = await parent();
  const { children } = await worker.spawn({ id, tasks: topics(18) });
  const text = "x".repeat(64_000);
  await finishAll(worker, children, text);
  const { brief } = await worker.claim();
  expect(brief.children.filter(({ output }) => output?.text === text)).toHaveLength(15);
  const last = children.at(-1);
  expect(brief.children.at(-1)).toEqual({ ...last, status: "done", commit: null, omitted: `/v1/tasks/${last.id}` });
  expect((await board.task(last.id)).output).toEqual({ text });
});

test("a child takes its parent's priority and labels unless it sets its own, and sees the goal", async () => {
  const { board, worker, taskId, id } = await parent();
  const tasks = [
    { ref: "a", title: "Read" },
    { title: "Write", priority: 4, labels: [], dependsOn: ["a"] },
  ];
  const { children } = await worker.spawn({ id, tasks });
  expect(await board.task(children[1].id)).toMatchObject({ priority: 4, labels: [], dependsOn: [children[0].id] });
  const { allocation, brief } = await worker.claim({ labels: ["research"] });
  expect(allocation.why.priority).toBe(1);
  expect(brief.parent).toEqual({ id: taskId, title: "Survey", outcome: "A report", input: { q: "why" } });
});

test("one bad child files none, and the worker keeps its task", async () => {
  const { board, worker, id } = await parent();
  const bad = await refusal(worker.spawn({ id, tasks: [...topics(2), { title: "x", dependsOn: [999] }] }));
  expect(bad.field).toBe("tasks.2.dependsOn");
  expect((await refusal(worker.spawn({ id, tasks: topics(101) }))).detail).toContain("maxChildren");
  expect((await board.admin.listTasks()).tasks).toMatchObject([{ status: "active" }]);
});

test("a spawn that is sent twice files its children once", async () => {
  const { board, worker, id } = await parent();
  const send = (idempotencyKey) => worker.spawn({ id, tasks: topics(2) }, { idempotencyKey });
  expect(await send("a")).toEqual(await send("a"));
  expect((await refusal(send("b"))).code).toBe("allocation_ended");
  expect((await board.admin.listTasks()).tasks).toHaveLength(3);
});

test("a supervised agent's spawn files the children, and leaves the release to its supervisor", async () => {
  const { worker, id } = await parent(undefined, { supervised: true });
  expect(await worker.spawn({ id, tasks: topics(1) })).toMatchObject({ deferred: true, task: { status: "active" } });
  expect((await worker.release({ id, asSupervisor: true })).task.spent.attempts).toBe(0);
});
