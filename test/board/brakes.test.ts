import { expect, test } from "vitest";
import { judge, newBoard, refusal, take } from "../support/board.ts";

const MONTH = 30 * 86_400;

async function holding(fields, policy) {
  const board = await newBoard({ policy: { approval: "none", ...policy } });
  const worker = await board.agent("worker");
  const taskId = await board.add("Fix flaky test", fields);
  return { ...board, worker, taskId, id: await take(worker, taskId) };
}

const BAD_CALLS = {
  "a step outside the scope": (worker, input) => worker.step({ ...input, changed: ["elsewhere/a.ts"] }),
  "an effect outside the scope": (worker, input) => worker.requestEffect({ ...input, target: "bank:pay" }),
  "a step with a field that does not exist": (worker, input) => worker.step({ ...input, sett: {} }),
};

test.for(Object.keys(BAD_CALLS))("the money of %s counts, and stops the task", async (name) => {
  const { worker, id, task, taskId } = await holding({ scope: ["src"], budget: { usd: 1, noops: 50 } });
  const call = () => refusal(BAD_CALLS[name](worker, { id, spent: { usd: 1 } }));
  expect(await call()).toMatchObject({ spentCounted: true });
  expect(await task(taskId)).toMatchObject({ status: "active", spent: { usd: 1, steps: 0, mutations: 0 } });
  expect((await call()).code).toBe("allocation_ended");
  expect(await task(taskId)).toMatchObject({ escalation: { reason: "budget" }, spent: { usd: 2 } });
});

test.for(Object.keys(BAD_CALLS))("repeating %s is a run of no-ops", async (name) => {
  const { worker, id, task, taskId } = await holding({ scope: ["src"], budget: { noops: 2 } });
  for (const _ of [1, 2]) expect((await refusal(BAD_CALLS[name](worker, { id }))).code).not.toBe("allocation_ended");
  expect((await refusal(BAD_CALLS[name](worker, { id }))).code).toBe("allocation_ended");
  expect((await task(taskId)).escalation).toMatchObject({
    reason: "noop_streak",
    detail: expect.stringMatching(/3 calls in a row/),
  });
});

test("a worker that mends each refused call, or re-reads when told to, is never stopped", async () => {
  const { admin, worker, id, task, taskId } = await holding({ scope: ["src"], budget: { noops: 1 } });
  for (const n of [1, 2, 3]) {
    await admin.amend({ id: taskId, reason: "More.", addConstraints: [`Rule ${n}.`] });
    await refusal(worker.step({ id, set: { n } }));
    await worker.reread({ id });
    await refusal(worker.step({ id, set: { n }, changed: ["elsewhere"] }));
    await worker.step({ id, set: { n } });
  }
  expect(await task(taskId)).toMatchObject({ status: "active", spent: { noops: 0 } });
});

test("another agent's refused calls cost the holder nothing", async () => {
  const { agent, id, task, taskId } = await holding({ budget: { noops: 1 } });
  const other = await agent("worker");
  for (const extra of [{}, {}, { sett: 1 }, { sett: 1 }])
    await refusal(other.step({ id, spent: { usd: 1 }, ...extra }));
  expect(await task(taskId)).toMatchObject({ status: "active", spent: { usd: 0, noops: 0 } });
});

test.for([{ changed: ["elsewhere"] }, { sett: 1 }])(
  "a refused call that is sent again counts once: %o",
  async (bad) => {
    const { worker, id, task, taskId } = await holding({ scope: ["src"] });
    const send = () => refusal(worker.step({ id, spent: { usd: 1 }, ...bad }, { idempotencyKey: "k" }));
    expect(await send()).toEqual(await send());
    expect((await task(taskId)).spent).toMatchObject({ usd: 1, noops: 0 });
  },
);

test("a step that is told to wait has its money counted once, and goes through later", async () => {
  const { worker, id, task, taskId, clock } = await holding({}, { mutationsPerHour: 1 });
  await worker.step({ id, set: { a: 1 } });
  const send = () => worker.step({ id, set: { a: 2 }, spent: { usd: 1 } }, { idempotencyKey: "k" });
  for (const _ of [1, 2, 3, 4, 5]) {
    expect(await refusal(send())).toMatchObject({ code: "rate_limited", spentCounted: true });
    clock.advance(720);
    await worker.heartbeat({ id });
  }
  expect(await send()).toEqual(await send());
  expect(await task(taskId)).toMatchObject({ state: { a: 2 }, spent: { usd: 1, steps: 2, noops: 0 } });
});

test.for([
  { title: "Fix flaky test (try 2)" },
  { title: "Retry: fix flaky test", outcome: "Nothing in these words is like the first." },
  { title: "Fix flaky test again" },
  { title: "Fix the flaky tests" },
  { title: "Fix flaky test", checks: [{ kind: "review", criteria: "Stricter." }] },
  { title: "Fix flaky test", requires: ["ci"] },
])("a worker's look-alike of an escalated task waits for that decision: %o", async (copy) => {
  const board = await holding();
  const { admin, worker, id, taskId } = board;
  await admin.updateAgent({ name: worker.name, skills: ["ci"] });
  await worker.escalate({ id });
  const { task } = await worker.propose(copy);
  expect((await worker.claim()).allocation).toBeNull();
  expect((await board.task(task.id)).waitingOn).toMatchObject([{ gate: "lookalike", taskId, who: "coordinator" }]);
  await admin.resolve({ id: taskId, action: "retry" });
  expect((await worker.claim()).allocation.taskId).toBe(taskId);
});

test("other work, and an operator's second try, run beside an escalated task", async () => {
  const { add, worker, id } = await holding({}, { allocationsPerAgent: 3 });
  await worker.escalate({ id });
  await take(worker, (await worker.propose({ title: "Fix flaky build" })).task.id);
  await take(worker, await add("Fix flaky test (try 2)"));
});

test("a task that is parked for long needs attention, until it may run again", async () => {
  const { admin, add, worker, id, taskId, clock } = await holding({ priority: 0 });
  await add("Next week's", { notBefore: new Date(clock.now + 7 * 86_400_000).toISOString() });
  await worker.release({ id, retryAfterSeconds: 7 * 86_400 });
  expect((await admin.attention()).items).toMatchObject([{ kind: "stranded", reason: "parked", taskId }]);
  await admin.amend({ id: taskId, reason: "It is urgent.", notBefore: null });
  expect((await admin.attention()).items).toEqual([]);
});

test.for([false, true])("short parkings add up, unless there is progress between them: %s", async (progress) => {
  const { admin, worker, id, clock } = await holding();
  await worker.release({ id, retryAfterSeconds: 2_400 });
  expect((await admin.attention()).items).toEqual([]);
  clock.advance(2_400);
  const again = await take(worker);
  if (progress) await worker.step({ id: again, set: { a: 1 } });
  await worker.release({ id: again, retryAfterSeconds: 2_400 });
  expect((await admin.attention()).items).toHaveLength(progress ? 0 : 1);
});

test("the best task that waits for a scope reserves it against the tasks behind it, and no others", async () => {
  const board = await holding({ scope: ["src/a.ts"] }, { allocationsPerAgent: 9 });
  const { add, worker, id } = board;
  const urgent = await add("Rename", { scope: ["src/**"], priority: 1 });
  const narrow = await add("Tidy", { scope: ["src/b.ts"] });
  expect((await worker.claim()).allocation).toBeNull();
  expect((await board.task(narrow)).waitingOn).toMatchObject([{ gate: "scope", taskId: urgent }]);
  await take(worker, await add("Explain", { scope: ["docs"] }));
  const first = await take(worker, await add("Hotfix", { scope: ["src/c.ts"], priority: 0 }));
  for (const held of [id, first]) await worker.escalate({ id: held });
  expect((await worker.claim()).allocation.taskId).toBe(urgent);
});

test.for([
  ["its time", async () => ({ notBefore: "2200-01-01T00:00:00Z" })],
  ["a dependency", async ({ taskId }) => ({ dependsOn: [taskId] })],
  [
    "its assignee",
    async ({ admin, agent }) => {
      const { name } = await agent("worker");
      await admin.updateAgent({ name, paused: true });
      return { assignee: name };
    },
  ],
])("a task that also waits for %s reserves nothing", async ([, fields]) => {
  const board = await holding({ scope: ["src/a.ts"] }, { allocationsPerAgent: 2 });
  await board.add("Rename", { scope: ["src/**"], priority: 0, ...(await fields(board)) });
  await take(board.worker, await board.add("Tidy", { scope: ["src/b.ts"] }));
});

test.for([
  [MONTH, "queued"],
  [60, "active"],
])("a lease from a clock that was %i seconds ahead leaves its task %s, at no cost", async ([ahead, status]) => {
  const board = await newBoard();
  const taskId = await board.add("Work");
  board.clock.advance(ahead);
  await take(await board.agent("worker"));
  board.clock.advance(-ahead);
  expect(await board.task(taskId)).toMatchObject({ status, spent: { attempts: 0, seconds: 0 } });
});

test("a clock that was a month ahead holds up no verification, no hour's mutations and no write", async () => {
  const board = await newBoard({ policy: { mutationsPerHour: 1, verifySeconds: 60 } });
  const [worker, taskId] = [await board.agent("worker"), await board.add("Work")];
  board.clock.advance(MONTH);
  const id = await take(worker);
  await worker.step({ id, set: { a: 1 } });
  await worker.submit({ id });
  await board.admin.startExport();
  board.clock.advance(-MONTH);
  await worker.step({ id: await take(worker, await board.add("More")), set: { a: 1 } });
  board.clock.advance(60);
  expect((await board.task(taskId)).escalation.reason).toBe("unverified");
});

/** A board whose doorbell files a task as soon as a claim waits. */
async function grantAfterWait() {
  const bell = {
    ring: async () => {},
    wait: async () => Boolean(await board.add("Work", { budget: { seconds: 900 } })),
  };
  const board = await newBoard({ services: { bell } });
  const worker = await board.agent("worker");
  const { allocation } = await worker.claim({ waitSeconds: 50 });
  return { ...board, worker, ...allocation };
}

test("a grant after a wait costs nothing if its holder never calls", async () => {
  const { clock, task, taskId } = await grantAfterWait();
  clock.advance(900);
  expect(await task(taskId)).toMatchObject({ status: "queued", spent: { attempts: 0, seconds: 0 } });
});

test("a grant after a wait costs an attempt once its holder has called", async () => {
  const { worker, id, clock, task, taskId } = await grantAfterWait();
  await worker.heartbeat({ id });
  clock.advance(900);
  expect((await task(taskId)).spent).toMatchObject({ attempts: 1, seconds: 900 });
});

test.for([
  [false, "queued"],
  [true, "active"],
])("ten seconds after a claim with confirm, where a call followed (%s), the task is %s", async ([calls, status]) => {
  const board = await newBoard();
  const [worker, taskId] = [await board.agent("worker"), await board.add("Work")];
  const id = await take(worker, taskId, { confirm: true });
  if (calls) await worker.heartbeat({ id });
  board.clock.advance(10);
  expect(await board.task(taskId)).toMatchObject({ status, spent: { attempts: 0 } });
});

test("a runner's lapsed lease costs no attempt, up to 20 times", async () => {
  const board = await newBoard();
  const [worker, taskId] = [await board.agent("worker"), await board.add("Work")];
  const attempts = [];
  for (let lapse = 0; lapse < 21; lapse++) {
    await take(worker, taskId, { supervised: true, leaseSeconds: 1 });
    board.clock.advance(1);
    attempts.push((await board.task(taskId)).spent.attempts);
  }
  expect(attempts).toEqual([...Array(20).fill(0), 1]);
});

const GAINS_A_DEPENDENCY = {
  "it is amended": ({ admin }, { taskId, backup }) => admin.amend({ id: taskId, reason: "x", dependsOn: [backup] }),
  "its parent is amended": ({ admin }, { parent, backup }) =>
    admin.amend({ id: parent, reason: "x", dependsOn: [backup] }),
  "it is moved": async ({ admin, add }, { taskId, backup }) =>
    admin.amend({ id: taskId, reason: "x", parent: await add("Clean up", { dependsOn: [backup] }) }),
  "its dependency is unmerged": ({ admin }, { merged }) => admin.unmerge({ id: merged }),
};

async function dropping() {
  const board = await newBoard();
  const [backup, merged, done] = [
    await board.add("Take a backup"),
    await board.add("Warn"),
    await board.add("Announce"),
  ];
  await board.finish(done);
  await board.admin.merge({ id: merged, into: done });
  const parent = await board.add("Retire the database");
  const taskId = await board.add("Drop the old tables", { parent, dependsOn: [merged] });
  const worker = await board.agent("worker");
  return { board, worker, backup, merged, done, parent, taskId, id: await take(worker, taskId) };
}

test.for(Object.keys(GAINS_A_DEPENDENCY).flatMap((how) => [`${how}/active`, `${how}/verifying`]))(
  "work that gains an open dependency is stopped at no cost, and waits: %s",
  async (name) => {
    const [how, status] = name.split("/");
    const { board, worker, id, ...ids } = await dropping();
    if (status === "verifying") await worker.submit({ id });
    await GAINS_A_DEPENDENCY[how](board, ids);
    expect((await refusal(worker.heartbeat({ id }))).code).toBe("allocation_ended");
    expect(await board.task(ids.taskId)).toMatchObject({
      status: "queued",
      spent: { attempts: 0 },
      waitingOn: [{ gate: "dependency" }],
    });
  },
);

test("a holder whose task gains a dependency that is done only reads again", async () => {
  const { board, worker, id, taskId, done } = await dropping();
  await board.admin.amend({ id: taskId, reason: "x", dependsOn: [done] });
  expect((await worker.heartbeat({ id })).rereadRequired).toBe(true);
});

test("a task that gained a dependency while it was escalated is not verified again before that is done", async () => {
  const { board, worker, id, taskId, backup } = await dropping();
  await worker.submit({ id });
  await judge(await board.agent("verifier"), taskId, "unverified");
  await board.admin.amend({ id: taskId, reason: "x", dependsOn: [backup] });
  const reverify = () => board.admin.resolve({ id: taskId, action: "reverify" });
  expect((await refusal(reverify())).code).toBe("wrong_status");
  await board.finish(backup);
  expect((await reverify()).task.status).toBe("verifying");
});

test("an invalid call that is sent again under its key is one no-op", async () => {
  const { worker, id, task, taskId } = await holding();
  for (const idempotencyKey of ["a", "b", "b", "b"]) await refusal(worker.step({ id, sett: 1 }, { idempotencyKey }));
  expect(await task(taskId)).toMatchObject({ status: "active", spent: { noops: 1 } });
});
