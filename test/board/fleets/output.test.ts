import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../../support/board.ts";

const schema = { type: "object", properties: { queue: { enum: ["billing", "bugs"] } }, required: ["queue"] };
const checks = [{ kind: "output", schema }];
const REFUND = { target: "payments:refunds", onceKey: "refund-1" };

async function holding(fields, claim) {
  const board = await newBoard({ policy: { allowSelfAttested: true } });
  const worker = await board.agent("worker");
  const taskId = await board.add("Triage", fields);
  return { board, worker, taskId, id: await take(worker, taskId, claim) };
}

test("an output that fails its schema leaves the task with its worker, and one that fits finishes it", async () => {
  const { worker, id } = await holding({ checks });
  const missing = await worker.submit({ id, summary: "billing" });
  expect(missing).toMatchObject({
    task: { status: "active" },
    checks: [{ evidence: expect.stringContaining("gave no `output`") }],
  });
  await worker.reread({ id });
  const wrong = await worker.submit({ id, output: { queue: "sales" } });
  expect(wrong.checks[0].evidence).toBe('output/queue: Instance does not match any of ["billing","bugs"].');
  await worker.reread({ id });
  const { task } = await worker.submit({ id, output: { queue: "bugs" } });
  expect(task).toMatchObject({ status: "done", output: { queue: "bugs" } });
});

test("an output check alone is the worker's own word, and a schema with a slip is refused", async () => {
  const { admin } = await newBoard();
  expect((await refusal(admin.propose({ title: "a", checks }))).code).toBe("self_attested");
  const slip = [{ kind: "review" }, { kind: "output", schema: { requierd: [] } }];
  expect((await refusal(admin.propose({ title: "a", checks: slip }))).field).toBe("checks.1.schema");
});

test.each([[false], [0], [""], ["12"], [[1.5, null]]])("the output %j reaches a verifier as it is", async (output) => {
  const { board, worker, id, taskId } = await holding({ input: output });
  await worker.submit({ id, output });
  const { brief } = await (await board.agent("verifier")).claim({ taskId });
  expect([brief.input, brief.submission.output]).toEqual([output, output]);
});

test("an output past the limit is refused, and the allocation goes on", async () => {
  const { worker, id } = await holding();
  expect((await refusal(worker.submit({ id, output: "é".repeat(33_000) }))).field).toBe("output");
  expect((await worker.submit({ id, output: "é".repeat(32_000) })).task.output).toHaveLength(32_000);
});

test("a supervised agent hears of a bad output at once, and its supervisor passes a good one on", async () => {
  const { worker, id } = await holding({ checks }, { supervised: true });
  expect((await refusal(worker.submit({ id, output: {} }))).detail).toContain('required property "queue"');
  expect((await worker.submit({ id, output: { queue: "bugs" } })).deferred).toBe(true);
  const { task } = await worker.submit({ id, asSupervisor: true });
  expect(task).toMatchObject({ status: "done", output: { queue: "bugs" } });
});

test("outages that a program reports never use an attempt", async () => {
  const { board, worker, id, taskId } = await holding();
  await worker.release({ id, outage: true });
  for (let round = 0; round < 24; round += 1) await worker.release({ id: await take(worker), outage: true });
  expect(await board.task(taskId)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  expect((await worker.release({ id: await take(worker), retryAfterSeconds: 0 })).task.spent.attempts).toBe(1);
});

test("the last late settle puts the task back in the queue, with the result in its brief", async () => {
  const { board, worker, id, taskId } = await holding();
  const first = await worker.requestEffect({ id, ...REFUND });
  const second = await worker.requestEffect({ id, ...REFUND, onceKey: "refund-2" });
  await worker.release({ id });
  await worker.settleEffect({ id: first.effect.id, happened: true, result: { ref: "r1" } });
  expect((await board.task(taskId)).status).toBe("escalated");
  await worker.settleEffect({ id: second.effect.id, happened: false });
  expect((await board.admin.attention()).items).toEqual([]);
  expect((await worker.claim()).brief.text).toContain('{"ref":"r1"}');
});

test("a late settle does not answer the question that the task also asked", async () => {
  const { board, worker, id, taskId } = await holding();
  const { effect } = await worker.requestEffect({ id, ...REFUND });
  await worker.escalate({ id, question: "Refund the postage too?" });
  await worker.settleEffect({ id: effect.id, happened: true });
  expect((await board.task(taskId)).escalation).toMatchObject({
    reason: "question",
    detail: "Refund the postage too?",
  });
});

test("a result that comes after an operator's settle is kept, and a second one is refused", async () => {
  const { board, worker, id } = await holding();
  const { effect } = await worker.requestEffect({ id, ...REFUND });
  const settle = (client, result) => client.settleEffect({ id: effect.id, happened: true, result });
  await settle(board.admin);
  await settle(worker, "r1");
  expect((await refusal(settle(worker, "r2"))).field).toBe("result");
  expect((await board.admin.listEffects()).effects[0].result).toBe("r1");
});
