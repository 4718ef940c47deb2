import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";

const REFUND = { target: "payments:refunds", onceKey: "refund-1182" };

async function holder(board, title, fields) {
  const worker = await board.agent("worker");
  const taskId = await board.add(title, fields);
  const id = await take(worker, taskId);
  return { worker, taskId, id, ask: (effect = REFUND) => worker.requestEffect({ id, ...effect }) };
}

test("a worker that dies with an unsettled effect is escalated, and its key waits to be reconciled", async () => {
  const board = await newBoard();
  const dead = await holder(board, "Refund");
  const { effect } = await dead.ask();
  board.clock.advance(900);
  expect((await board.task(dead.taskId)).escalation.reason).toBe("unsettled_effect");
  const other = await holder(board, "Another");
  expect(await other.ask()).toMatchObject({ allowed: false, effect: { id: effect.id, happened: null } });
  const retry = { id: dead.taskId, action: "retry" };
  expect((await refusal(board.admin.resolve(retry))).code).toBe("unsettled_effect");
  expect((await refusal(other.worker.settleEffect({ id: effect.id, happened: false }))).code).toBe("forbidden");
  expect((await other.ask()).allowed).toBe(false);
  await board.admin.resolve({ ...retry, effects: [{ id: effect.id, happened: false }] });
  expect((await other.ask()).allowed).toBe(true);
});

test("a late settle from the old holder is taken, and a used key stays used", async () => {
  const board = await newBoard();
  const { worker, taskId, ask } = await holder(board, "Refund");
  const { effect } = await ask();
  board.clock.advance(900);
  await worker.settleEffect({ id: effect.id, happened: true, result: { ref: "r1" } });
  expect((await refusal(worker.settleEffect({ id: effect.id, happened: false }))).code).toBe("wrong_status");
  expect((await board.task(taskId)).status).toBe("queued");
  const { allocation, brief } = await worker.claim();
  expect(brief.text).toContain(REFUND.onceKey);
  const again = await worker.requestEffect({ id: allocation.id, ...REFUND });
  expect(again).toMatchObject({ allowed: false, effect: { happened: true, result: { ref: "r1" } } });
});

test("of many that ask for one key at once, one is allowed", async () => {
  const board = await newBoard();
  const holders = [];
  for (let n = 0; n < 8; n++) holders.push(await holder(board, `Task ${n}`));
  const replies = await Promise.all(holders.map(({ ask }) => ask()));
  expect(replies.filter(({ allowed }) => allowed)).toHaveLength(1);
});

test("an unsettled effect blocks submit, and stays in view when its task is cancelled", async () => {
  const board = await newBoard();
  const { worker, taskId, id, ask } = await holder(board, "Refund");
  const { effect } = await ask();
  expect((await refusal(worker.submit({ id }))).code).toBe("unsettled_effect");
  await board.admin.cancel({ id: taskId });
  expect((await board.admin.attention()).items).toMatchObject([{ kind: "effect", effectId: effect.id }]);
  await (await board.agent("reporter", { effectTargets: ["payments:*"] })).settleEffect({
    id: effect.id,
    happened: true,
  });
  expect((await board.admin.attention()).items).toEqual([]);
});

test("an effect must lie in the scope and counts as a mutation", async () => {
  const board = await newBoard();
  const { taskId, ask } = await holder(board, "Work", { scope: ["db:staging"], budget: { mutations: 1 } });
  expect((await refusal(ask({ target: "db:prod" }))).code).toBe("out_of_scope");
  expect((await ask({ target: "db:staging" })).allowed).toBe(true);
  expect((await refusal(ask({ target: "db:staging" }))).code).toBe("allocation_ended");
  expect((await board.task(taskId)).escalation.reason).toBe("budget");
});

test("a once-only effect that happened resets the no-op streak", async () => {
  const board = await newBoard();
  const { worker, id, ask } = await holder(board, "Refund");
  await worker.step({ id });
  await worker.reread({ id });
  await worker.settleEffect({ id: (await ask()).effect.id, happened: true });
  expect((await worker.reread({ id })).brief.noopStreak).toBe(0);
});
