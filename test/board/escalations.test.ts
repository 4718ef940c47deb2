import { createScheduledController } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import worker from "../../worker/index.ts";
import { judge, newBoard, refusal, take } from "../support/board.ts";

test("an escalated task stays escalated through any number of sweeps and claims", async () => {
  const board = await newBoard();
  const taskId = await board.add("Work");
  const [agent, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  const { task } = await agent.escalate({ id: await take(agent), note: "The API is gone." });
  expect(task.escalation).toMatchObject({ reason: "gave_up", detail: "The API is gone." });
  const { head } = await board.admin.listEvents();
  for (let round = 0; round < 10; round++) {
    board.clock.advance(86_400);
    const [, ...claims] = await Promise.all([
      board.admin.sweep(),
      agent.claim(),
      agent.claim({ taskId }),
      verifier.claim({ taskId }),
    ]);
    for (const claim of claims) expect(claim).toMatchObject({ allocation: null, waitingOn: [{ gate: "escalation" }] });
  }
  expect(await board.task(taskId)).toEqual(task);
  expect((await board.admin.listEvents()).head).toBe(head);
});

test("a question frees the worker and costs no attempt, and its answer is in the next brief", async () => {
  const board = await newBoard();
  const taskId = await board.add("Work");
  const [agent, lead] = [await board.agent("worker"), await board.agent("coordinator")];
  const question = { text: "Which region?", options: ["eu", "us"], recommendation: "eu" };
  const { task } = await agent.escalate({ id: await take(agent), question });
  expect(task).toMatchObject({ escalation: { reason: "question", question }, spent: { attempts: 0 } });
  await lead.resolve({ id: taskId, action: "retry", guidance: "Use eu." });
  const { brief } = await agent.claim();
  expect(brief.guidance).toBe("Use eu.");
  expect(brief.text).toContain("Which region?");
  await agent.escalate({ id: brief.allocationId, question: "Which zone?" });
  await lead.resolve({ id: taskId, action: "retry" });
  expect((await agent.claim()).brief.text).toMatch(/> Which zone\?\n\n.*\n> Sent back with no answer/);
});

test.each([
  ["two retries", {}, 2],
  ["five answers", { question: "And now?" }, 5],
])("after %s only an operator can retry", async (_, how, rounds) => {
  const board = await newBoard();
  const id = await board.add("Work");
  const [agent, lead] = [await board.agent("worker"), await board.agent("coordinator")];
  const stop = async () => (await agent.escalate({ id: await take(agent), ...how })).task;
  for (let round = 0; round < rounds; round++) {
    expect((await stop()).waitingOn[0].who).toBe("coordinator");
    await lead.resolve({ id, action: "retry" });
  }
  expect((await stop()).waitingOn[0].who).toBe("operator");
  expect((await refusal(lead.resolve({ id, action: "retry" }))).code).toBe("forbidden");
  const { etag } = await board.task(id);
  expect((await board.admin.resolve({ id, action: "retry", ifMatch: etag })).task.status).toBe("queued");
});

test("a retry needs new totals for a spent budget, and an override is recorded as one", async () => {
  const board = await newBoard();
  const id = await board.add("Work", { budget: { steps: 1 } });
  const agent = await board.agent("worker");
  const allocation = await take(agent);
  await agent.step({ id: allocation, set: { a: 1 } });
  expect((await agent.release({ id: allocation })).task.escalation.reason).toBe("budget");
  expect((await board.admin.resolve({ id, action: "retry" })).task.escalation.reason).toBe("budget");
  await board.admin.resolve({ id, action: "retry", budget: { steps: 5 } });
  const claimed = await agent.claim();
  expect(claimed.brief.left.steps).toBe(4);
  await agent.escalate({ id: claimed.allocation.id });
  const { task } = await board.admin.resolve({ id, action: "done", reason: "Seen it myself." });
  expect(task).toMatchObject({ status: "done", result: { how: "override", summary: "Seen it myself." } });
});

test("what could not be verified escalates, and can be verified again", async () => {
  const board = await newBoard({ policy: { verifySeconds: 600 } });
  const id = await board.add("Work");
  const [agent, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  await agent.submit({ id: await take(agent) });
  board.clock.advance(300);
  expect((await board.admin.attention()).items).toMatchObject([{ kind: "verification", taskId: id }]);
  board.clock.advance(300);
  expect((await board.task(id)).escalation.detail).toContain("verifySeconds");
  await board.admin.resolve({ id, action: "reverify" });
  const { escalation } = await judge(verifier, id, "unverified", "No access to staging.");
  expect(escalation).toMatchObject({
    reason: "unverified",
    trace: { failedChecks: [{ evidence: "No access to staging." }] },
  });
  await board.admin.resolve({ id, action: "reverify" });
  expect((await judge(verifier, id, "pass")).status).toBe("done");
});

test("a coordinator resumes with its whole plan: the tree, who holds what, and what waits on a decision", async () => {
  const board = await newBoard();
  const [lead, agent] = [await board.agent("coordinator"), await board.agent("worker")];
  const tasks = [
    { ref: "goal", title: "Ship it" },
    ...["Build", "Test"].map((ref) => ({ ref, title: ref, parent: "goal" })),
  ];
  const { refs } = await lead.plan({ tasks });
  await agent.escalate({ id: await take(agent, refs.Test), question: "Which browser?" });
  await take(agent, refs.Build);
  await lead.saveNotes({ text: "Build first." });
  const { plan, notes, text } = await board.connect(lead.token).resume();
  expect(plan).toMatchObject({
    tasks: [{ parent: null }, { parent: refs.goal, holder: agent.name }, { status: "escalated" }],
    decisions: [{ kind: "question", taskId: refs.Test }],
  });
  for (const part of [notes, "Ship it", agent.name, "Which browser?"]) expect(text).toContain(part);
});

test("the attention list pages through every kind, each item once", async () => {
  const board = await newBoard();
  const agent = await board.agent("worker");
  for (const n of [1, 2, 3]) {
    await agent.escalate({ id: await take(agent, await board.add(`Stuck ${n}`)) });
    await agent.propose({ title: `Idea ${n}` });
  }
  const keys = [];
  for (let page; page !== null; ) {
    const reply = await board.admin.attention({ limit: 2, page });
    keys.push(...reply.items.map(({ key }) => key));
    page = reply.nextPage;
  }
  expect(keys).toEqual((await board.admin.attention()).items.map(({ key }) => key));
  expect(new Set(keys).size).toBe(6);
});

test("two sweeps at once end each lapsed lease once, and forget only old idempotency records", async () => {
  const board = await newBoard({ policy: { allocationsPerAgent: 60 } });
  await board.admin.plan({ tasks: Array.from({ length: 60 }, (_, n) => ({ title: `Task ${n}` })) });
  const agent = await board.agent("worker");
  for (let n = 0; n < 60; n++) await take(agent);
  board.clock.advance(86_401);
  await Promise.all([board.admin.sweep(), board.admin.sweep()]);
  const { events } = await board.admin.listEvents({ type: "allocation.ended", limit: 500 });
  expect(events.map(({ taskId }) => taskId).sort()).toEqual(Array.from({ length: 60 }, (_, n) => n + 1).sort());
  await board.add("Fresh");
  await board.admin.sweep();
  expect(await board.db.prepare("select count(*) as n from receipts").first("n")).toBe(1);
});

test("cron sweeps a board that nobody calls", async () => {
  const board = await newBoard({ services: { bell: { ring: async () => {} } } });
  // Cron reads the real clock, to which this lease is long past.
  board.clock.now = Date.parse("2020-01-01T00:00:00Z");
  await take(await board.agent("worker"), await board.add("Work"));
  const deferred = [];
  await worker.scheduled(createScheduledController(), env, { waitUntil: (work) => deferred.push(work) });
  await Promise.all(deferred);
  expect(await board.db.prepare("select endReason from allocations").first("endReason")).toBe("expired");
});
