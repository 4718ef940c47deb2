import { expect, test } from "vitest";
import { newBoard, take } from "../support/board.ts";

async function claimAll(worker, input) {
  const got = [];
  for (let claimed = await worker.claim(input); claimed.allocation; claimed = await worker.claim(input))
    got.push(claimed.allocation);
  return got;
}

test("a task goes only to an agent that has all the skills that it requires", async () => {
  const board = await newBoard();
  const taskId = await board.add("Answer the ticket", { requires: ["german", "billing"], labels: ["support"] });
  const partial = await board.agent("worker", { skills: ["german"] });
  for (const claim of [{}, { taskId }, { labels: ["support"] }])
    expect(await partial.claim(claim)).toMatchObject({ allocation: null, waitingOn: [{ gate: "skills" }] });
  await board.admin.updateAgent({ name: partial.name, skills: ["french", "billing", "german"] });
  await partial.submit({ id: await take(partial) });
  await take(await board.agent("verifier"));
});

test.for([{}, { labels: ["a"] }, { anyLabels: ["a", "z"] }])(
  "the claim %o goes by priority, due date and age, across skills and assignees",
  async (input) => {
    const board = await newBoard({ policy: { allocationsPerAgent: 9 } });
    const worker = await board.agent("worker", { skills: ["x", "y"] });
    const dueIn = (days) => new Date(board.clock.now + days * 86_400_000).toISOString();
    const fields = [
      { requires: ["y"] },
      { dueAt: dueIn(9), assignee: worker.name },
      { dueAt: dueIn(1), requires: ["x", "y"], labels: ["b]", "a"] },
      { priority: 1, requires: ["x"], assignee: worker.name },
      { priority: 3, dueAt: dueIn(-1) },
      {},
      { priority: 4, requires: ["w"] },
    ];
    for (const [n, each] of fields.entries()) await board.add(`Task ${n}`, { labels: ["a"], ...each });
    const got = await claimAll(worker, input);
    expect(got.map(({ taskId }) => taskId)).toEqual([4, 3, 2, 1, 6, 5]);
    expect(got.map(({ why }) => why.rank)).toEqual([1, 1, 1, 1, 1, 1]);
  },
);

test("anyLabels takes a task with one of them, and labels still needs all", async () => {
  const board = await newBoard({ policy: { allocationsPerAgent: 9 } });
  for (const labels of [[], ["a"], ["a", "x"], ["b", "x"], ["c", "x"]]) await board.add(`Task ${labels}`, { labels });
  const got = await claimAll(await board.agent("worker"), { labels: ["x"], anyLabels: ["a", "b"] });
  expect(got.map(({ taskId }) => taskId)).toEqual([3, 4]);
});

test("the doorbell wakes one waiter for each set of skills", async () => {
  const groups = [];
  const bell = { ring: async () => {}, wait: async ({ queue }) => !groups.push(queue.filter) };
  const board = await newBoard({ services: { bell } });
  for (const skills of [[], ["german"], ["german"]])
    await (await board.agent("worker", { skills })).claim({ waitSeconds: 1 });
  expect([groups.length, new Set(groups).size]).toEqual([3, 2]);
});

test("a peek sees a task whose time has come", async () => {
  const board = await newBoard();
  await board.add("Soon", { notBefore: new Date(board.clock.now + 1_000).toISOString() });
  const worker = await board.agent("worker");
  expect((await worker.claim({ peek: true })).claimable).toBeUndefined();
  board.clock.advance(1);
  expect((await worker.claim({ peek: true })).claimable).toBe(true);
});
