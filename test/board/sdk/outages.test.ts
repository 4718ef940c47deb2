import { expect, test, vi } from "vitest";
import { RetryLater } from "../../../client/sdk/index.ts";
import { newBoard } from "../../support/board.ts";

const FAILURES = {
  "no answer": () => Promise.reject(new Error("refused")),
  "a full disk": async () => Response.json({ code: "internal", status: 500, detail: "", hint: "" }, { status: 500 }),
};

/** A worker whose sleeps move the board's clock, and whose next `line.failures` requests fail. */
async function setUp(fields, failure = FAILURES["no answer"]) {
  const board = await newBoard();
  const taskId = await board.add("Work", fields);
  const line = { failures: 0, sleeps: [] };
  const fetch = (url, init) => (line.failures-- > 0 ? failure(url, init, board) : board.fetch(url, init));
  const sleep = async (ms, signal) => {
    line.sleeps.push(ms);
    // The wait for a stopped job's effects must not end before they do.
    if (ms === 10_000) return new Promise((resolve) => signal.addEventListener("abort", resolve));
    board.clock.advance(Math.ceil(ms) / 1000 + 0.001);
    board.clock.now = Math.ceil(board.clock.now);
  };
  const worker = board.connect((await board.agent("worker")).token, { fetch, sleep });
  return { board, line, worker, task: () => board.task(taskId) };
}

const QUIET = { exitWhenIdle: true, onError: () => {} };

test.each(Object.keys(FAILURES))("a receipt, a step and a result outlast %s", async (name) => {
  const { board, line, worker, task } = await setUp({}, FAILURES[name]);
  let runs = 0;
  line.failures = 3;
  await worker.work(async (job) => {
    runs += 1;
    await job.effect("pay-1", "bank:payments", () => {
      line.failures = 12;
      return { receipt: 7 };
    });
    line.failures = 12;
    await job.step({ set: { paid: true } });
    line.failures = 12;
    return { total: 5 };
  }, QUIET);
  expect(runs).toBe(1);
  expect(await task()).toMatchObject({ status: "verifying", output: { total: 5 }, spent: { steps: 1, attempts: 0 } });
  expect((await board.admin.listEffects()).effects).toMatchObject([{ happened: true, result: { receipt: 7 } }]);
});

test("a step whose replies are lost is counted once", async () => {
  const loseReply = (url, init, board) => board.fetch(url, init).then(FAILURES["no answer"]);
  const { line, worker, task } = await setUp({}, loseReply);
  await worker.work(async (job) => {
    line.failures = 3;
    await job.step({ set: { n: 1 }, spent: { tokens: 10 } });
  }, QUIET);
  expect((await task()).spent).toMatchObject({ steps: 1, tokens: 10 });
});

test.each(Object.keys(FAILURES))("a follower outlives %s, and says so once each time", async (name) => {
  const { board, line, worker } = await setUp({}, FAILURES[name]);
  await board.add("More");
  const [seen, errors, stop] = [[], [], new AbortController()];
  const options = { cursor: "c", type: "task.proposed", signal: stop.signal, onError: (error) => errors.push(error) };
  line.failures = 200;
  for await (const { data } of worker.events(options)) {
    if (seen.push(data.task.title) === 2) stop.abort();
    else line.failures = 20;
  }
  expect([seen, errors.length]).toEqual([["Work", "More"], 2]);
  line.failures = 1;
  await expect(worker.events({ follow: false }).next()).rejects.toThrow();
});

test("a stopped loop lets its job finish, and takes no other", async () => {
  const { board, worker, task } = await setUp();
  const other = await board.add("Something else entirely");
  const stop = new AbortController();
  const handler = async (job) => {
    await job.effect("pay-1", "bank:payments", () => stop.abort());
    return { aborted: job.signal.aborted };
  };
  await worker.work(handler, { signal: stop.signal });
  expect(await task()).toMatchObject({ status: "verifying", output: { aborted: false } });
  expect((await board.task(other)).status).toBe("queued");
});

test("past the grace period, the effect in flight is settled before the release, and no other begins", async () => {
  const { board, worker, task } = await setUp();
  const stop = new AbortController();
  const paid = [];
  const handler = async (job) => {
    for (const key of ["pay-1", "pay-2"])
      await job.effect(key, "bank:payments", async () => {
        stop.abort();
        await vi.waitUntil(() => job.signal.aborted, { timeout: 60_000, interval: 5 });
        paid.push(key);
      });
  };
  await worker.work(handler, { signal: stop.signal, graceSeconds: 0.01 });
  expect(paid).toEqual(["pay-1"]);
  expect(await task()).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  expect((await board.admin.listEvents({ after: 0, type: "task.escalated" })).events).toEqual([]);
});

test("an effect that is granted just as the loop is cut short is still made and settled", async () => {
  const stop = new AbortController();
  const stopInFlight = async (url, { signal, ...init }, board) => {
    const response = await board.fetch(url, init);
    stop.abort();
    signal.throwIfAborted();
    return response;
  };
  const { board, line, worker, task } = await setUp({}, stopInFlight);
  const handler = (job) => {
    line.failures = 1;
    return job.effect("pay-1", "bank:payments", () => new Map());
  };
  await worker.work(handler, { signal: stop.signal, graceSeconds: 0 });
  expect((await task()).status).toBe("queued");
  const [effect] = (await board.admin.listEffects()).effects;
  expect(effect).toMatchObject({ happened: true, result: { notStored: expect.stringContaining("a Map") } });
});

const failure = (fields) => Object.assign(new Error("The model is busy."), fields);

test.each([
  ["RetryLater", new RetryLater(), 25],
  ["a 529", failure({ status: 529 }), 4],
  ["a 429 inside a retry error", failure({ lastError: failure({ statusCode: 429 }) }), 4],
  ["an overload in mid-stream", failure({ error: { error: { type: "overloaded_error" } } }), 4],
  ["a lost connection", new (class APIConnectionError extends Error {})(), 4],
])("%s costs the task nothing, and backs the loop off", async (_, error, times) => {
  const { line, worker, task } = await setUp();
  let runs = 0;
  await worker.work(() => (runs++ < times ? Promise.reject(error) : "Done."), QUIET);
  expect(await task()).toMatchObject({ status: "verifying", spent: { attempts: 0 } });
  expect(line.sleeps.at(-1)).toBeGreaterThan(3_000);
});

test.each([failure({ status: 400 }), failure({ status: 500 }), new Error("429 widgets")])(
  "any other error uses an attempt: %o",
  async (error) => {
    const { worker, task } = await setUp({ budget: { attempts: 1 } });
    await worker.work(() => Promise.reject(error), QUIET);
    expect((await task()).status).toBe("escalated");
  },
);

test("a task that is put off rests as long as the provider asks, and lets the others by", async () => {
  const { board, worker, task } = await setUp();
  const other = await board.add("Something else entirely");
  const due = new Date(board.clock.now + 3_600_000).toISOString();
  const limited = failure({ status: 429, headers: new Headers({ "retry-after": "3600" }) });
  await worker.work((job) => (job.brief.taskId === other ? "Done." : Promise.reject(limited)), QUIET);
  expect(await task()).toMatchObject({ status: "queued", notBefore: due });
  expect((await board.task(other)).status).toBe("verifying");
});
