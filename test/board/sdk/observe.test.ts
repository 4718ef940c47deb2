import { expect, test } from "vitest";
import { newBoard, refusal } from "../../support/board.ts";

const SAME = { tool: "search", input: { q: "tides" }, result: "nothing" };

async function setUp(fields) {
  const board = await newBoard();
  const taskId = await board.add("Work", fields);
  const requests = [];
  const fetch = (url, init) => {
    requests.push(url);
    return board.fetch(url, init);
  };
  const worker = board.connect((await board.agent("worker")).token, { fetch });
  const work = (handler) => worker.work(handler, { exitWhenIdle: true, onError: (error) => expect.fail(error) });
  return { board, taskId, requests, work, task: () => board.task(taskId) };
}

test("a loop is warned, restarted and escalated, and its half answer is never submitted", async () => {
  const { work, task } = await setUp({ budget: { repeats: 4, noops: 2 } });
  const runs = [];
  await work(async (job) => {
    const directives = [];
    runs.push(directives);
    while (!["restart", "stop"].includes(directives.at(-1))) directives.push((await job.observe(SAME)).directive);
    return "Half an answer.";
  });
  const start = ["continue", "continue", "reread", "continue"];
  expect(runs).toEqual([
    [...start, "restart"],
    [...start, "stop"],
  ]);
  expect(await task()).toMatchObject({ escalation: { reason: "noop_streak" }, verification: null });
  expect(JSON.stringify((await task()).escalation)).toContain("tides");
});

test("the same call after each new state is work, and watching it costs no request", async () => {
  const { work, task, requests } = await setUp({ budget: { repeats: 1 } });
  await work(async (job) => {
    for (const n of [1, 2, 3]) {
      const before = requests.length;
      expect(await job.observe(SAME)).toEqual({ directive: "continue" });
      expect(requests).toHaveLength(before);
      await job.step({ set: { n } });
    }
  });
  expect((await task()).status).toBe("verifying");
});

test("an amendment that a heartbeat finds reaches the run", async () => {
  const { board, taskId, work } = await setUp();
  await work(async (job) => {
    await board.admin.amend({ id: taskId, reason: "Tighter.", addConstraints: ["Be brief."] });
    await job.heartbeat();
    expect((await job.observe(SAME)).directive).toBe("reread");
    expect(job.brief.constraints).toEqual(["Be brief."]);
  });
});

test("spend is gathered, is all booked, and ends the job at its budget", async () => {
  const { work, task, requests } = await setUp({ budget: { tokens: 995 } });
  let turns = 0;
  await work(async (job) => {
    for (; !job.signal.aborted; turns += 1) await job.spend({ tokens: 10 });
    await job.spend({ tokens: 1 });
  });
  expect(turns).toBe(100);
  expect(await task()).toMatchObject({ escalation: { reason: "budget" }, spent: { tokens: 1001 } });
  expect(requests.filter((url) => url.endsWith("/heartbeat")).length).toBeLessThan(20);
});

test("only an operator may all but turn the rule off", async () => {
  const { board } = await setUp({ budget: { repeats: 1_000 } });
  const planner = await board.agent("coordinator");
  const propose = (repeats) => planner.propose({ title: `Allow ${repeats}`, budget: { repeats } });
  expect(await refusal(propose(61))).toMatchObject({ code: "over_limit", field: "budget.repeats" });
  expect((await propose(60)).task.contract.budget.repeats).toBe(60);
});
