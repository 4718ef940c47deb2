import { expect, test } from "vitest";
import { DidNotHappen } from "../../client/sdk/index.ts";
import { newBoard, refusal, take } from "../support/board.ts";

const REFUND = { target: "payments:refunds", onceKey: "refund-1182" };
const KEYED = { idempotencyKey: "J" };

async function holder(board, title, fields) {
  const worker = await board.agent("worker");
  const taskId = await board.add(title, fields);
  const id = await take(worker, taskId);
  return { worker, taskId, id, ask: (effect = REFUND, options) => worker.requestEffect({ id, ...effect }, options) };
}

/** A client whose first reply on this path is lost, after which `meanwhile` runs and the client retries. */
function losingOneReply(board, token, path, meanwhile = async () => {}) {
  let lost = false;
  const fetch = async (url, init) => {
    const response = await board.fetch(url, init);
    if (lost || !url.endsWith(path)) return response;
    lost = true;
    await meanwhile(await response.json());
    throw new Error("The reply was lost.");
  };
  return board.connect(token, { fetch, retries: 1, sleep: async () => {} });
}

test("a request for an effect that is run again never says to go ahead, settled or not", async () => {
  const { worker, ask } = await holder(await newBoard(), "Refund");
  const { effect, allowed } = await ask(REFUND, KEYED);
  expect(allowed).toBe(true);
  expect(await ask(REFUND, KEYED)).toMatchObject({ allowed: false, reason: expect.stringContaining("allowed before") });
  await worker.settleEffect({ id: effect.id, happened: true, result: "r1" });
  expect(await ask(REFUND, KEYED)).toMatchObject({ allowed: false, effect: { happened: true, result: "r1" } });
});

test("an MCP call that is sent again does not say to go ahead", async () => {
  const board = await newBoard();
  const { worker, id } = await holder(board, "Refund");
  const call = async () => {
    const params = { name: "requestEffect", arguments: { id, ...REFUND, ...KEYED } };
    const response = await board.fetch("/mcp", {
      method: "POST",
      headers: {
        authorization: `Bearer ${worker.token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    return response.text();
  };
  expect(await call()).toContain("Make the change once");
  expect(await call()).toContain("Do not make this change");
});

test.each([
  ["nothing", { allowed: true }, () => {}],
  ["a settle", { allowed: false }, ({ admin }, { effect }) => admin.settleEffect({ id: effect.id, happened: true })],
  ["a cancel", { code: "allocation_ended" }, ({ admin }, { effect }) => admin.cancel({ id: effect.taskId })],
  ["a lapse", { code: "allocation_ended" }, ({ clock }) => clock.advance(900)],
])("a client's own retry within one call, after %s, gets %j", async (_, expected, meanwhile) => {
  const board = await newBoard();
  const { worker, id } = await holder(board, "Refund");
  const client = losingOneReply(board, worker.token, "/effects", (reply) => meanwhile(board, reply));
  expect(await client.requestEffect({ id, ...REFUND }).catch((error) => error)).toMatchObject(expected);
});

test.each([
  [true, []],
  [false, ["refund-1182"]],
])("a task that needs an unsettled key waits for it, and goes on when happened is %s", async (happened, expected) => {
  const board = await newBoard();
  const first = await holder(board, "Refund");
  const { effect } = await first.ask();
  const taskId = await board.add("Answer the complaint");
  const [worker, paid] = [await board.agent("worker"), []];
  const refund = async (job) => {
    await job.effect(REFUND.onceKey, REFUND.target, (key) => paid.push(key));
    return "refunded";
  };
  await worker.work(refund, { exitWhenIdle: true });
  expect(await board.task(taskId)).toMatchObject({
    status: "queued",
    spent: { attempts: 0 },
    waitingOn: [{ gate: "effect", taskId: first.taskId }],
  });
  await first.worker.settleEffect({ id: effect.id, happened });
  await worker.work(refund, { exitWhenIdle: true });
  expect(paid).toEqual(expected);
  const { brief } = await (await board.agent("verifier")).claim({ taskId });
  expect(brief.refusedEffects).toMatchObject([{ id: effect.id, happened }]);
  expect(brief.text).toContain(`REFUSED to this task, since task ${first.taskId} held the key`);
});

test("a worker that ignores the refusal cannot finish, nor can an override", async () => {
  const board = await newBoard();
  const [first, second] = [await holder(board, "Refund"), await holder(board, "Answer the complaint")];
  const third = await holder(board, "Close the ticket");
  const { effect } = await first.ask();
  await second.ask();
  const { task } = await second.worker.submit({ id: second.id, summary: "refunded" });
  expect(task).toMatchObject({ status: "queued", spent: { attempts: 0 }, waitingOn: [{ gate: "effect" }] });
  await third.ask();
  await third.worker.escalate({ id: third.id });
  const override = () => board.admin.resolve({ id: third.taskId, action: "done" });
  expect((await refusal(override())).code).toBe("unsettled_effect");
  await first.worker.settleEffect({ id: effect.id, happened: true });
  expect((await override()).task.status).toBe("done");
});

test.each([true, false])(
  "a holder that was refused a key re-reads only if it is freed: happened %s",
  async (happened) => {
    const board = await newBoard();
    const [first, second] = [await holder(board, "Refund"), await holder(board, "Answer the complaint")];
    const { effect } = await first.ask();
    await second.ask();
    await first.worker.settleEffect({ id: effect.id, happened });
    const outcome = await second.worker.submit({ id: second.id }).catch((error) => error);
    expect(outcome).toMatchObject(happened ? { task: { status: "verifying" } } : { code: "reread_required" });
  },
);

test.each([
  [new DidNotHappen("The card was declined."), "verifying", [false, true]],
  [new Error("The connection was reset."), "escalated", [null]],
])("after a handler's %s the task is %s", async (error, status, fates) => {
  const board = await newBoard();
  const taskId = await board.add("Refund");
  const errors = [error];
  const pay = () => (errors.length > 0 ? Promise.reject(errors.pop()) : "paid");
  const handler = async (job) => void (await job.effect(REFUND.onceKey, REFUND.target, pay));
  await (await board.agent("worker")).work(handler, { exitWhenIdle: true, onError() {} });
  expect((await board.task(taskId)).status).toBe(status);
  expect((await board.admin.listEffects()).effects.map(({ happened }) => happened)).toEqual(fates);
});

test("a handler that has paid corrects a wrong settle, and marks a result that cannot be stored", async () => {
  const board = await newBoard();
  await board.add("Refund");
  const pay = async () => {
    await board.admin.settleEffect({ id: 1, happened: false });
    return "r".repeat(20_000);
  };
  const handler = async (job) => void (await job.effect(REFUND.onceKey, REFUND.target, pay));
  await (await board.agent("worker")).work(handler, { exitWhenIdle: true });
  const { effects } = await board.admin.listEffects();
  expect(effects).toMatchObject([{ happened: true, result: { notStored: expect.stringContaining("bytes") } }]);
});

test("a contract fixes the key, whatever is sent, by its task or a child of it", async () => {
  const board = await newBoard({ policy: { approval: "none" } });
  const { worker, taskId, id, ask } = await holder(board, "Refund", { once: { "payments:refunds": "refund-{task}" } });
  const key = `refund-${taskId}`;
  expect((await worker.reread({ id })).brief.text).toContain(
    `"payments:refunds" is allowed once, under the key "${key}"`,
  );
  const { effect } = await ask({ target: "payments:refunds" });
  expect(effect.onceKey).toBe(key);
  await worker.settleEffect({ id: effect.id, happened: true });
  for (const target of ["payments:refunds", "Payments:Refunds/1182"])
    expect((await ask({ target, onceKey: "made-up" })).allowed).toBe(false);
  expect((await ask({ target: "payments:receipts", onceKey: "mail-1182" })).allowed).toBe(true);

  const once = { "payments:refunds/1182": "again" };
  expect((await refusal((await board.agent("coordinator")).amend({ id: taskId, reason: "x", once }))).field).toBe(
    "once",
  );
  const child = (await worker.propose({ title: "Try it again", parent: taskId, once })).task.id;
  const helper = await board.agent("worker");
  const asked = await helper.requestEffect({ id: await take(helper, child), target: "payments:refunds/1182" });
  expect(asked).toMatchObject({ allowed: false, effect: { id: effect.id } });
});

test("job.effect hands the provider the contract's key", async () => {
  const board = await newBoard();
  await board.add("Refund", { once: { "payments:refunds": "refund-1182" } });
  const keys = [];
  const handler = async (job) => void (await job.effect("made-up", REFUND.target, (key) => keys.push(key)));
  await (await board.agent("worker")).work(handler, { exitWhenIdle: true });
  expect(keys).toEqual(["refund-1182"]);
});

test("onceTargets refuses a request with no key, and the brief says so", async () => {
  const board = await newBoard({ policy: { onceTargets: ["payments:*"] } });
  const { worker, id, ask } = await holder(board, "Refund");
  expect((await worker.reread({ id })).brief.text).toContain('"payments:*" needs a onceKey');
  expect(await refusal(ask({ target: REFUND.target }))).toMatchObject({ code: "invalid", field: "onceKey" });
  expect((await ask({ target: "db:staging" })).allowed).toBe(true);
  expect((await ask()).allowed).toBe(true);
});

test.each([
  ["nothing", ["Refund", "Tidy"], () => {}],
  ["a cancel", ["Tidy"], (board) => board.admin.cancel({ id: 1 })],
  [
    "a grant to another",
    ["Tidy"],
    async (board) => {
      await board.admin.revoke({ id: 1 });
      await take(await board.agent("worker"), 1);
    },
  ],
])("a claim that is replayed after %s makes work() start only on %j", async (_, expected, meanwhile) => {
  const board = await newBoard();
  await board.add("Refund");
  await board.add("Tidy");
  const client = losingOneReply(board, (await board.agent("worker")).token, "/claims", () => meanwhile(board));
  const started = [];
  await client.work((job) => void started.push(job.brief.title), { exitWhenIdle: true });
  expect(started).toEqual(expected);
});

test("a replayed step, heartbeat or re-read tells the truth about now", async () => {
  const board = await newBoard();
  const { worker, taskId, id } = await holder(board, "Refund");
  const step = () => worker.step({ id, set: { a: 1 } }, { idempotencyKey: "s" });
  const beat = () => worker.heartbeat({ id, spent: { tokens: 5 } }, { idempotencyKey: "h" });
  const reread = () => worker.reread({ id }, { idempotencyKey: "r" });
  expect(await step()).toEqual(await step());
  await Promise.all([beat(), reread()]);

  await board.admin.comment({ id: taskId, body: "Only half." });
  expect(await step()).toMatchObject({ applied: true, directive: "reread" });
  expect((await beat()).rereadRequired).toBe(true);
  expect((await reread()).brief).toMatchObject({ rereadRequired: true, decisions: [{ body: "Only half." }] });

  await board.admin.cancel({ id: taskId });
  expect((await step()).directive).toBe("stop");
  expect((await beat()).allocation.endReason).toBe("cancelled");
  expect((await refusal(reread())).code).toBe("allocation_ended");
  expect((await board.task(taskId)).spent).toMatchObject({ steps: 1, tokens: 5 });
});
