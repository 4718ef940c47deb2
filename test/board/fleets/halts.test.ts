import { expect, test } from "vitest";
import { newBoard, take } from "../../support/board.ts";

const HOUR = 3_600;

async function items(board, query) {
  await board.settle();
  return (await board.admin.attention(query)).items.filter(({ kind }) => kind === "runner");
}

test("an outage is one item with its next try, until its runner takes it back or has long been silent", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const halt = { reason: "outage", detail: "claude is at a usage limit." };
  await worker.reportHalt({ halt: { ...halt, until: "2100-01-04T10:00:00Z" } });
  const [first] = await items(board);
  expect(first.detail).toBe("claude is at a usage limit. It tries again at 2100-01-04T10:00:00Z.");

  board.clock.advance(HOUR);
  await worker.reportHalt({ halt: { ...halt, until: "2100-01-04T11:00:00Z" } });
  expect(await items(board)).toMatchObject([{ key: first.key, detail: expect.stringContaining("T11:00") }]);
  board.clock.advance(2 * HOUR);
  expect(await items(board)).toEqual([]);

  await worker.reportHalt({ halt: { ...halt, until: "2100-01-04T13:00:00Z" } });
  expect(await items(board)).toHaveLength(1);
  await worker.reportHalt();
  expect(await items(board)).toEqual([]);
});

test("a runner at its cap is an item in its own project while work waits, until some is granted", async () => {
  const board = await newBoard();
  const [capped, other] = [await board.agent("worker"), await board.agent("worker")];
  await capped.reportHalt({ halt: { reason: "cap", detail: "Its cap of $40 is spent." }, project: "shop" });
  expect(await items(board)).toEqual([]);

  for (const title of ["One thing", "Another"]) await board.add(title, { project: "shop" });
  board.clock.advance(HOUR);
  expect(await items(board)).toMatchObject([{ reason: "cap", detail: "Its cap of $40 is spent." }]);
  expect(await items(board, { project: "blog" })).toEqual([]);
  await other.claim({ project: "shop" });
  expect(await items(board)).toEqual([]);
});

test("ready work is an item once nobody has asked for any in half an hour", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const id = await board.add("Ready");
  await board.add("Ready too");
  await board.add("For later", { project: "shop", notBefore: "2100-02-01T00:00:00Z" });
  board.clock.advance(HOUR / 2 - 1);
  expect(await items(board)).toEqual([]);
  board.clock.advance(1);
  expect(await items(board)).toMatchObject([{ reason: "unattended", taskId: id }]);

  await take(worker, id, { leaseSeconds: 2 * HOUR });
  board.clock.advance(HOUR);
  expect(await items(board)).toEqual([]);
});

test("an escalation shows the last calls, and names the tools that were denied in any attempt", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const taskId = await board.add("Build it", { budget: { tokens: 100 } });
  const first = await take(worker);
  await worker.step({ id: first, set: { n: 1 }, calls: { last: ["Bash: make"], denied: ["Bash: make"] } });
  await worker.release({ id: first });
  const second = await take(worker);
  await worker.heartbeat({ id: second, spent: { tokens: 101 }, calls: { last: ["Read: a → x"], denied: [] } });

  const { escalation } = (await board.admin.getTask({ id: taskId })).task;
  expect(escalation).toMatchObject({ reason: "budget", trace: { calls: ["Read: a → x"] } });
  expect(escalation.detail).toContain('Its agent was denied: "Bash: make".');

  await board.admin.resolve({ id: taskId, action: "retry", budget: { tokens: 1000 } });
  await worker.escalate({ id: await take(worker), note: "No." });
  expect((await board.admin.getTask({ id: taskId })).task.escalation.detail).toBe("No.");
});
