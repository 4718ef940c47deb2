import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";
import { meteredBoard } from "../support/furnished-board.ts";

const checks = [{ kind: "state", key: "ok", value: true }];
const step = { set: { ok: true } };

async function working(fields = {}, policy = {}) {
  const board = await newBoard({ policy: { allowSelfAttested: true, ...policy } });
  const worker = await board.agent("worker");
  const taskId = await board.add("First", { checks, ...fields });
  return { ...board, worker, taskId, id: await take(worker, taskId, { project: fields.project }) };
}

test("one submit records the step, finishes the task and claims the one that waited for it", async () => {
  const { worker, add, taskId, id, admin } = await working();
  await add("Other kind", { priority: 0 });
  const second = await add("Second", { dependsOn: [taskId], labels: ["a"] });
  const { task, next } = await worker.submit({ id, step, next: { labels: ["a"] } });
  expect(task).toMatchObject({ status: "done", state: { ok: true }, spent: { steps: 1 } });
  expect(next.allocation).toMatchObject({ taskId: second, agent: worker.name });
  expect(next.brief.text).toContain("Second");
  expect((await admin.listEvents({ taskId, type: "step.recorded" })).events).toHaveLength(1);
  expect(await worker.step({ id: next.allocation.id, ...step })).toMatchObject({ progress: true });
});

test("a failed check keeps the step and the task, and a refused step keeps nothing", async () => {
  const { worker, add, id, task, taskId } = await working({ scope: ["src/**"] });
  await add("Second");
  const outside = { ...step, changed: ["docs/a.md"] };
  expect((await refusal(worker.submit({ id, step: outside, next: true }))).code).toBe("out_of_scope");
  expect(await task(taskId)).toMatchObject({ status: "active", spent: { steps: 0 } });
  const reply = await worker.submit({ id, step: { set: { ok: false } }, next: true });
  expect(reply).toMatchObject({ directive: "reread", task: { status: "active", state: { ok: false } } });
  expect(reply.next).toBeUndefined();
});

test("a last step past the budget stops the task", async () => {
  const { worker, id } = await working({ budget: { steps: 1 } });
  await worker.step({ id, set: { n: 1 } });
  expect(await worker.submit({ id, step })).toMatchObject({ directive: "stop", task: { status: "escalated" } });
});

test.for([
  ["the board is paused", ({ admin }) => admin.updatePolicy({ paused: true })],
  ["the agent is paused", ({ admin, worker }) => admin.updateAgent({ name: worker.name, paused: true })],
  ["this submit spends the day's budget", ({ admin }) => admin.updatePolicy({ dailyBudget: { tokens: 10 } })],
  [
    "the agent is at a lowered cap",
    async ({ admin, worker, add }) => {
      await take(worker, await add("Held too"));
      await admin.updatePolicy({ allocationsPerAgent: 1 });
    },
  ],
])("the submit goes through, with no next task, when %s", async ([, arrange]) => {
  const board = await working({}, { allocationsPerAgent: 2 });
  await arrange(board);
  const second = await board.add("Second");
  const reply = await board.worker.submit({ id: board.id, step, next: true, spent: { tokens: 10 } });
  expect([reply.task.status, reply.next, (await board.task(second)).status]).toEqual(["done", undefined, "queued"]);
});

test("the next task is of the same project", async () => {
  const { worker, add, id } = await working({ project: "shop" });
  await add("Elsewhere", { priority: 0 });
  const same = await add("Second", { project: "shop" });
  expect((await worker.submit({ id, step, next: true })).next.allocation.taskId).toBe(same);
});

test("a replay gives the same next task while it is held, and none after", async () => {
  const { worker, admin, add, id } = await working();
  await add("Second");
  const submit = () => worker.submit({ id, step, next: true }, { idempotencyKey: "once" });
  const first = await submit();
  expect(await submit()).toEqual(first);
  await admin.revoke({ id: first.next.allocation.id });
  expect(Object.keys(await submit())).toEqual(["task", "checks", "unread"]);
});

test("in the SDK's loop a task of one step takes four round trips from proposal to done", async () => {
  const board = await meteredBoard({ policy: { allowSelfAttested: true } });
  const worker = await board.agent("worker");
  const tripsFor = async (tasks) => {
    board.cost();
    for (let n = 0; n < tasks; n += 1) await board.add(`Batch${tasks} part${n}`, { checks });
    await worker.work((job) => job.lastStep(step), { exitWhenIdle: true });
    return board.cost().trips;
  };
  expect((await tripsFor(4)) - (await tripsFor(1))).toBe(3 * 4);
  expect((await board.admin.listTasks({ status: "done" })).tasks).toHaveLength(5);
});

test("a last step is kept when its handler throws", async () => {
  const board = await newBoard();
  const taskId = await board.add("Work");
  const stop = new AbortController();
  const handler = (job) => {
    job.lastStep(step);
    throw new Error("broken");
  };
  await (await board.agent("worker")).work(handler, { signal: stop.signal, onError: () => stop.abort() });
  expect(await board.task(taskId)).toMatchObject({ status: "queued", state: { ok: true } });
});

test("a last step that is refused does not keep a failed job from being released", async () => {
  const board = await newBoard();
  const taskId = await board.add("Work", { scope: ["src/**"] });
  const stop = new AbortController();
  const errors = [];
  const handler = (job) => {
    job.lastStep({ changed: ["docs/a.md"] });
    throw new Error("broken");
  };
  const onError = (error) => {
    errors.push(error.code ?? error.message);
    stop.abort();
  };
  await (await board.agent("worker")).work(handler, { signal: stop.signal, onError });
  expect((await board.task(taskId)).status).toBe("queued");
  expect(errors).toEqual(["broken", "out_of_scope"]);
});

test("a handler that is called again after a re-read can give its last step again", async () => {
  const board = await newBoard({ policy: { allowSelfAttested: true } });
  const taskId = await board.add("Work", { checks });
  const worker = await board.agent("worker");
  const errors = [];
  let runs = 0;
  const handler = async (job) => {
    job.lastStep(step);
    if (runs++ > 0) return;
    // A step without progress makes a re-read due, so the effect is refused.
    await worker.step({ id: job.allocation.id });
    await job.effect("mail-1", "mail:outbox", () => "sent");
  };
  await worker.work(handler, { exitWhenIdle: true, onError: (error) => errors.push(error.message) });
  expect([errors, runs, (await board.task(taskId)).status]).toEqual([[], 2, "done"]);
});
