import { expect, onTestFinished, test, vi } from "vitest";
import { createClient, isRefusal, Job, UnreachableError } from "../../../client/sdk/index.ts";
import { newBoard } from "../../support/board.ts";

const PATIENT = { timeout: 60_000 };
const problem = (code, status, headers) => Response.json({ code, status, detail: code, hint: "" }, { status, headers });

function scripted(...replies) {
  const [keys, sleeps] = [[], []];
  const fetch = async (_, init) => {
    keys.push(init.headers["idempotency-key"]);
    return (replies.length > 1 ? replies.shift() : replies[0])();
  };
  return {
    keys,
    sleeps,
    client: createClient({ url: "http://board.test", token: "t", fetch, sleep: async (ms) => sleeps.push(ms) }),
  };
}

async function oneTask(fields, options) {
  const board = await newBoard();
  const taskId = await board.add("Work", fields);
  return { board, taskId, worker: board.connect((await board.agent("worker")).token, options) };
}

test("retries honour Retry-After and reuse one idempotency key", async () => {
  const { client, keys, sleeps } = scripted(
    () => Promise.reject(new Error("reset")),
    () => problem("rate_limited", 429, { "retry-after": "7" }),
    () => new Response("<html>", { status: 502 }),
    () => Response.json({ notes: "", later: true }),
  );
  expect(await client.saveNotes({ text: "" })).toEqual({ notes: "", later: true });
  expect([keys.length, new Set(keys).size]).toEqual([4, 1]);
  expect(sleeps[1]).toBeGreaterThanOrEqual(7_000);
});

test("retries are bounded and jittered, and a refusal is never retried", async () => {
  const down = () => scripted(() => Promise.reject(new Error("reset")));
  const [one, two] = [down(), down()];
  for (const { client } of [one, two]) await expect(client.whoami()).rejects.toBeInstanceOf(UnreachableError);
  expect(one.keys).toHaveLength(6);
  expect(one.sleeps).not.toEqual(two.sleeps);
  const refused = scripted(() => problem("cycle", 409));
  expect(isRefusal(await refused.client.whoami().catch((error) => error), "cycle")).toBe(true);
  expect(refused.keys).toHaveLength(1);
});

test("a write whose reply is lost happens once", async () => {
  const board = await newBoard();
  let lost = 0;
  const fetch = async (url, init) => {
    const response = await board.fetch(url, init);
    return lost++ < 2 ? Promise.reject(new Error("reset")) : response;
  };
  await board.connect("admin-token", { fetch, retries: 2, sleep: async () => {} }).propose({ title: "Work" });
  expect((await board.admin.listTasks()).tasks).toHaveLength(1);
});

test("work() re-reads when told, and submits what the handler returns", async () => {
  const { board, taskId, worker } = await oneTask();
  const handler = async (job) => {
    await board.admin.amend({ id: taskId, reason: "x", addConstraints: ["Be brief."] });
    expect(await job.step({ set: { a: 1 } })).toMatchObject({ directive: "reread", applied: false });
    expect((await job.step({ set: { a: 1 } })).applied).toBe(true);
    return `Obeyed: ${job.brief.constraints}`;
  };
  await worker.work(handler, { exitWhenIdle: true });
  expect((await board.task(taskId)).verification.summary).toBe("Obeyed: Be brief.");
});

test("work() heartbeats, and aborts the handler's signal when the allocation ends", async () => {
  const { board, taskId, worker } = await oneTask();
  const handler = async ({ allocation: { id, expiresAt }, signal }) => {
    board.clock.advance(0.5);
    await vi.waitUntil(async () => (await board.admin.getAllocation({ id })).allocation.expiresAt > expiresAt, PATIENT);
    await board.admin.cancel({ id: taskId });
    await vi.waitUntil(() => signal.aborted, PATIENT);
    reasons.push(signal.reason.problem.reason);
  };
  const reasons = [];
  await worker.work(handler, { exitWhenIdle: true, leaseSeconds: 1 });
  expect(reasons).toEqual(["cancelled"]);
});

test("work() releases when the handler throws, and takes up what it still holds after a crash", async () => {
  const { board, taskId, worker } = await oneTask();
  const { allocation } = await worker.claim();
  const [held, errors] = [[], []];
  const handler = (job) => {
    held.push([job.allocation.id, job.brief.handoff]);
    if (held.length === 1) throw new Error("Out of disk.");
  };
  await worker.work(handler, { exitWhenIdle: true, onError: (error) => errors.push(error.message) });
  expect(held).toEqual([
    [allocation.id, null],
    [allocation.id + 1, "The agent failed: Out of disk."],
  ]);
  expect([errors, (await board.task(taskId)).status]).toEqual([["Out of disk."], "verifying"]);
});

test("work() backs off after three empty waits, and goes on until it is stopped", async () => {
  const board = await newBoard();
  const stop = new AbortController();
  const log = [];
  const sleep = async () => log.push("sleep") > 6 && stop.abort();
  const worker = board.connect((await board.agent("worker")).token, { sleep });
  await worker.work(() => {}, { waitSeconds: 0, signal: stop.signal, onIdle: () => log.push("idle") });
  expect(log.join(" ")).toBe("idle idle idle sleep idle sleep idle sleep");
});

test("effect() hands over the key, runs once, and stays unsettled when the function throws", async () => {
  const { board, taskId, worker } = await oneTask();
  const keys = [];
  const handler = async (job) => {
    for (const _ of [1, 2]) await job.effect("pay-1", "bank:payments", (key) => keys.push(key));
    await job.effect("pay-2", "bank:payments", () => Promise.reject(new Error("timeout")));
  };
  await worker.work(handler, { exitWhenIdle: true, onError: () => {} });
  expect(keys).toEqual(["pay-1"]);
  expect((await board.admin.listEffects()).effects.map(({ happened }) => happened)).toEqual([true, null]);
  expect((await board.task(taskId)).escalation.reason).toBe("unsettled_effect");
});

test("an agent that goes away in mid-wait holds a task for seconds, and costs it nothing", async () => {
  let board;
  const stop = new AbortController();
  const wait = async () => {
    stop.abort();
    await board.add("Work");
    return true;
  };
  board = await newBoard({ services: { bell: { ring: async () => {}, wait } } });
  // As on a real connection, the caller gives up at once and the board is not told.
  const requests = [];
  const fetch = (url, { signal, ...init }) =>
    new Promise((resolve, reject) => {
      signal.addEventListener("abort", reject);
      requests.push(board.fetch(url, init).then(resolve));
    });
  await board.connect((await board.agent("worker")).token, { fetch }).work(() => {}, { signal: stop.signal });
  await Promise.all(requests);
  board.clock.advance(10);
  expect(await board.task(1)).toMatchObject({ status: "queued", spent: { attempts: 0, seconds: 0 } });
});

test("two loops of one client never work on one allocation", async () => {
  const second = new AbortController();
  const { worker } = await oneTask({}, { sleep: async () => second.abort() });
  let runs = 0;
  const handler = async () => {
    runs += 1;
    if (runs === 1) await worker.work(handler, { exitWhenIdle: true, signal: second.signal });
  };
  await worker.work(handler, { exitWhenIdle: true });
  expect(runs).toBe(1);
});

test("an allocation that is taken up again is renewed before the handler runs", async () => {
  const { board, taskId, worker } = await oneTask();
  await worker.claim();
  board.clock.advance(899);
  await worker.work(() => board.clock.advance(2), { exitWhenIdle: true });
  expect(await board.task(taskId)).toMatchObject({ status: "verifying", spent: { attempts: 0 } });
});

test.each([
  ["an object", { at: new Date(0), list: [1] }, null, { at: "1970-01-01T00:00:00.000Z", list: [1] }],
  ["false", false, null, false],
  ["long text", "x".repeat(20_000), expect.stringMatching(/^x+ \[…cut: the task's output/), "x".repeat(20_000)],
  ["text too long for an output", "x".repeat(70_000), expect.stringMatching(/^x+ \[…cut\]$/), null],
])("what the handler returns is submitted, when it is %s", async (_, returned, summary, output) => {
  const { board, taskId, worker } = await oneTask();
  await worker.work(() => returned, { exitWhenIdle: true });
  expect(await board.task(taskId)).toMatchObject({ verification: { summary }, output });
});

test("a loop that is stopped with no grace aborts its job at once, and submits nothing", async () => {
  const { board, taskId, worker } = await oneTask();
  const stop = new AbortController();
  let aborted = false;
  const handler = (job) => {
    stop.abort();
    aborted = job.signal.aborted;
  };
  await worker.work(handler, { signal: stop.signal, graceSeconds: 0 });
  expect(aborted).toBe(true);
  expect(await board.task(taskId)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
});

test.each([
  ["a silent board ends a job soon after its lease", "silent", true],
  ["an export's freeze ends no job", "frozen", false],
])("%s", async (_, reason, ends) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fetch = async (_, { signal }) =>
    reason === "frozen"
      ? Response.json({ code: "unavailable", reason }, { status: 503 })
      : new Promise((_, reject) => signal.addEventListener("abort", reject));
  const job = new Job(createClient({ url: "http://board.test", fetch }), { allocation: { id: 1 }, brief: {} });
  const beating = job.keepAlive(30_000);
  await vi.advanceTimersByTimeAsync(29_000);
  expect(job.signal.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(7_000);
  expect(job.signal.aborted).toBe(ends);
  job.end();
  await beating;
});
