import { expect, test } from "vitest";
import { audit } from "../../client/audit/audit.ts";
import { createClient } from "../../client/sdk/index.ts";
import { newBoard, take } from "../support/board.ts";
import { exportText, restoreText } from "../support/exports.ts";
import { fillBoard } from "../support/rich-board.ts";

/** Task 1 is done, with a payment made. Task 2 is held, after one step. Task 3 is queued. */
async function workedBoard() {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const checks = [{ kind: "review" }, { kind: "fact", key: "ci/{task}", op: "gte", value: 2 }];
  await board.add("Pay the supplier", { checks });
  await board.add("Ship the order", { budget: { steps: 2 } });
  await board.add("Thank the customer");
  const paying = await take(worker, 1);
  const { effect } = await worker.requestEffect({ id: paying, target: "bank:pay", onceKey: "invoice-7" });
  await worker.settleEffect({ id: effect.id, happened: true });
  await worker.release({ id: paying });
  await board.admin.reportFact({ key: "ci/1", value: 3 });
  await board.finish(1);
  const held = await take(worker, 2);
  await worker.step({ id: held, set: { boxes: 1 }, spent: { usd: 0.1 } });
  return { ...board, worker, held };
}

const repeat = (type, taskId, data = "data") => `insert into events (at, type, actor, taskId, data)
  select at, type, actor, taskId, ${data} from events where type = '${type}' and taskId = ${taskId} order by seq limit 1`;
const edit = (type, path, value, taskId) => `update events set data = json_set(data, '$.${path}', json('${value}'))
  where type = '${type}' and taskId is ${taskId ?? null}`;

const TAMPERINGS = [
  ["a task's state", `update tasks set state = '{"boxes":9}' where id = 2`, "rebuild", /Task 2 has state .*9.*1/],
  ["a task's spend", "update tasks set microUsd = 0 where id = 2", "rebuild", /Task 2 has spent/],
  ["a task's status", `update tasks set status = 'cancelled', finishedAt = 1 where id = 3`, "rebuild", /status/],
  ["a deleted task", "delete from tasks where id = 3", "rebuild", /Task 3 is in the log, but not on the board/],
  [
    "a revived allocation",
    "update allocations set endedAt = null, endReason = null where id = 1",
    "rebuild",
    /Allocation 1/,
  ],
  ["a freed key", "update effects set happened = 0", "rebuild", /invoice-7 is in the log, but not on the board/],
  ["the policy", `update board set policy = '{"approval":"none"}'`, "rebuild", /The policy has approval/],
  ["a log cut short", "delete from events where type = 'step.recorded'", "rebuild", /Task 2 has state/],
  ["a garbled event", "update events set data = '{}' where type = 'step.recorded'", "rebuild", /malformed/],
  ["a deleted event", "delete from events where type = 'effect.settled'", "order", /follows event/],
  ["a second holder", repeat("allocation.granted", 2, "json_set(data, '$.allocationId', 99)"), "holder", /held it/],
  ["a write after the fence", repeat("effect.requested", 1), "fence", /allocation 1, which was released/],
  ["a key allowed again", repeat("effect.requested", 1), "once", /invoice-7/],
  ["a step past the budget", edit("task.proposed", "task.contract.budget.steps", 0, 2), "caps", /1 of its 0 steps/],
  ["a start past a gate", edit("task.proposed", "task.dependsOn", "[3]", 2), "gates", /dependency gate/],
  ["a failed review", edit("verdict.recorded", "results[0].result", '"fail"', 1), "done", /review check c1/],
  ["a fact that falls short", edit("fact.reported", "value", 1), "done", /fact check c2/],
  [
    "a twin worked again",
    `update events set data = json_set(data, '$.task.dedupKey', 'same', '$.task.contract.checks', json('[]'))
      where type = 'task.proposed'`,
    "twins",
    /its twin 1 was done/,
  ],
];

test("an honest board has no findings, and an observer can audit it", async () => {
  const board = await workedBoard();
  const { head } = await board.admin.listEvents();
  expect(await audit(await board.agent("observer"))).toEqual({
    ...{ head: head + 1, tasks: 3, allocations: 4, onceKeys: 1 },
    findings: [],
  });
});

test.for(TAMPERINGS)("the audit finds %s", async ([, statement, promise, detail]) => {
  const board = await workedBoard();
  await board.db.prepare(statement).run();
  // Not `board.admin`, which fails a test on any reply that breaks its schema.
  const { findings } = await audit(
    createClient({ url: "http://board.test", token: "admin-token", fetch: board.fetch }),
  );
  expect(findings).toContainEqual(expect.objectContaining({ promise, detail: expect.stringMatching(detail) }));
});

test("writes between all of the audit's reads raise no finding, and hide none", async () => {
  const board = await workedBoard();
  await board.admin.amend({ id: 2, reason: "Room to go on.", budget: { steps: 500 } });
  await board.worker.reread({ id: board.held });
  await board.admin.plan({ tasks: Array.from({ length: 200 }, (_, index) => ({ title: `Filler ${index}` })) });
  let boxes = 1;
  const read = (name) => async (input) => {
    const reply = await board.admin[name](input);
    boxes += 1;
    await board.worker.step({ id: board.held, set: { boxes } });
    await board.admin.updatePolicy({ maxChildren: boxes });
    await board.add(`Latecomer ${boxes}`);
    return reply;
  };
  const busy = new Proxy({}, { get: (_, name) => read(name) });
  expect((await audit(busy)).findings).toEqual([]);

  await board.db.prepare("update tasks set priority = 0 where id in (2, 203)").run();
  expect((await audit(busy)).findings.map(({ taskId }) => taskId)).toEqual([2, 203]);
});

test("imports, mail and the leap of ids after a restore raise no finding", async () => {
  const board = await workedBoard();
  const record = (id, status, more) => ({ source: { system: "tracker", id }, title: "Same title", status, ...more });
  const { ids } = await board.admin.importTasks({
    records: [record("a", "done"), record("b", "queued", { hold: true })],
  });
  await board.admin.importTasks({ records: [record("b", "queued"), record("c", "cancelled", { parent: "b" })] });
  await board.admin.sendMessage({ to: board.worker.name, kind: "fyi", body: "A restore is coming.", taskId: 2 });
  await board.worker.inbox();
  await board.admin.recover({ dropTokens: false });
  await board.finish(ids[1]);
  const report = await audit(board.admin);
  expect(report).toMatchObject({ findings: [], tasks: 6 });
  expect(report.head).toBeGreaterThan(1e11);
});

test("a board that was restored from a file, worked on and restored again raises no finding, and hides none", async () => {
  let board = await newBoard();
  const { agents, held } = await fillBoard(board);
  for (const round of [1, 2]) {
    const [text, before, { now }] = [await exportText(board.admin), await audit(board.admin), board.clock];
    board = await newBoard();
    board.clock.now = now + 5_000;
    await restoreText(board.admin, text);
    expect(await audit(board.admin)).toEqual({ ...before, findings: [] });

    await board.admin.goAhead();
    const w1 = board.connect(agents.w1.token);
    await w1.step({ id: held, set: { round }, spent: { usd: 0.1 } });
    await w1.requestEffect({ id: held, target: "payments:refunds", onceKey: `refund-${round}` });
    const w2 = board.connect(agents.w2.token);
    await w2.submit({ id: await take(w2, await board.add(`Round ${round}`)) });
    expect(await audit(board.admin)).toMatchObject({ findings: [], tasks: before.tasks + 1 });
  }
  await board.db
    .prepare("delete from events where type = 'effect.requested' and data ->> 'onceKey' = 'refund-2'")
    .run();
  expect((await audit(board.admin)).findings.map(({ promise }) => promise)).toContain("order");
});
