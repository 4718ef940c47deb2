import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { judge, newBoard, refusal, take } from "../../support/board.ts";
import { exportText, restoreText, rowLines } from "../../support/exports.ts";

const bytesOf = (text) => new TextEncoder().encode(text).length;
const reviews = (chars) =>
  Array.from({ length: 50 }, (_, n) => ({ kind: "review", criteria: `${n}`.padEnd(chars, "c") }));

test("a contract is refused once its fields together pass the limit, in one request or in several", async () => {
  const board = await newBoard();
  expect(await refusal(board.add("Large", { checks: reviews(11_000) }))).toMatchObject({
    code: "over_limit",
    field: "checks",
  });
  const id = await board.add("Nearly", { checks: reviews(10_000) });
  const grow = board.admin.amend({ id, reason: "More.", outcome: "漢".repeat(20_000) });
  expect((await refusal(grow)).code).toBe("over_limit");
});

test("a contract from before the limit can still be amended, as long as it does not grow", async () => {
  const board = await newBoard();
  const id = await board.add("Old");
  const checks = reviews(15_000).map((check, n) => ({ id: `c${n}`, ...check }));
  await board.db.prepare("update tasks set checks = ?").bind(JSON.stringify(checks)).run();
  expect((await board.admin.amend({ id, reason: "Sooner.", priority: 0 })).task.priority).toBe(0);
});

test("long evidence is kept once, in its verdict's event, and no row comes near D1's limit", async () => {
  const board = await newBoard();
  const [worker, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  const id = await board.add("Fifty checks", { checks: reviews(10_000) });
  await worker.submit({ id: await take(worker, id) });
  const evidence = `It began.${"e".repeat(15_900)}It ended.`;
  const task = await judge(verifier, id, "unverified", evidence);
  expect(task.escalation.reason).toBe("unverified");
  expect(task.verification.checks[7].evidence).toMatch(/^It began\..*verdict\.recorded.*It ended\.$/s);

  const [verdict] = (await board.admin.listEvents({ taskId: id, type: "verdict.recorded" })).events;
  expect(verdict.data.results.map((result) => result.evidence)).toEqual(Array(50).fill(evidence));
  expect(Math.max(...rowLines(await exportText(board.admin)).map(bytesOf))).toBeLessThan(1_000_000);
  expect((await audit(board.admin)).findings).toEqual([]);
});

test("rows that an earlier release let grow past D1's limit are exported, and restored within it", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const id = await board.add("Fifty checks", { checks: reviews(100) });
  await worker.submit({ id: await take(worker, id) });
  const task = await judge(await board.agent("verifier"), id, "unverified", "Short.");
  const checks = task.verification.checks.map((check) => ({ ...check, evidence: "e".repeat(16_000) }));
  const verification = { ...task.verification, checks, accepted: { by: "admin", checks } };
  const escalation = {
    ...task.escalation,
    detail: "d".repeat(8e5),
    trace: { ...task.escalation.trace, failedChecks: checks },
  };
  const stored = [JSON.stringify(verification), JSON.stringify(escalation)];
  const logged = "json_set(data, '$.changes.verification', json(?), '$.changes.escalation', json(?))";
  await board.db
    .prepare("update tasks set verification = ?, escalation = ?")
    .bind(...stored)
    .run();
  await board.db
    .prepare(`update events set data = ${logged} where type = 'task.escalated'`)
    .bind(...stored)
    .run();
  const text = await exportText(board.admin);
  expect(rowLines(text).filter((line) => line.length > 3e6)).toHaveLength(2);

  const copy = await newBoard();
  await restoreText(copy.admin, text);
  expect(Math.max(...rowLines(await exportText(copy.admin)).map(bytesOf))).toBeLessThan(500_000);
  expect((await audit(copy.admin)).findings).toEqual([]);
});

test("a row that is too long to become one JSON value in SQLite is still exported", async () => {
  const board = await newBoard();
  const ids = [await board.add("Before"), await board.add("Full"), await board.add("After")];
  await fillRow(board.db, ids[1]);
  const rows = rowLines(await exportText(board.admin)).map((line) => JSON.parse(line));
  const tasks = rows.flatMap(({ table, row }) => (table === "tasks" ? row : []));
  expect(tasks.map(({ id, checks, handoff }) => [id, checks.length, handoff?.length > 8e6])).toEqual(
    ids.map((id) => [id, 1, id === ids[1]]),
  );
});

test("one check's evidence stays whole on its task", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const id = await board.add("One check");
  await worker.submit({ id: await take(worker, id) });
  const evidence = "漢".repeat(16_000);
  const task = await judge(await board.agent("verifier"), id, "pass", evidence);
  expect(task.verification.checks[0].evidence).toBe(evidence);
});

/** Grows a task's handoff until its row cannot take one more byte. */
async function fillRow(db, id) {
  const grow = db.prepare(
    "update tasks set handoff = coalesce(handoff, '') || substr(hex(zeroblob(?1 / 2 + 1)), 1, ?1) where id = ?2",
  );
  for (let chars = 2 ** 22; chars >= 1; chars /= 2) await grow.bind(chars, id).run().catch(String);
}

test("a task whose lapse cannot be stored is set aside and reported, and the rest goes on", async () => {
  const board = await newBoard({ policy: { allocationsPerAgent: 5 } });
  const worker = await board.agent("worker");
  const ids = [];
  for (const title of ["One", "Two", "Three", "Four", "Five"]) {
    ids.push(await board.add(title));
    await take(worker, ids.at(-1), { leaseSeconds: 10 });
  }
  await fillRow(board.db, ids[2]);
  board.clock.advance(11);

  const { tasks } = await board.admin.listTasks();
  expect(tasks.map(({ status }) => status)).toEqual(["queued", "queued", "escalated", "queued", "queued"]);
  expect((await board.admin.attention()).items).toMatchObject([
    { taskId: ids[2], reason: "over_limit", detail: expect.stringContaining("set it aside") },
  ]);
  expect((await board.admin.resolve({ id: ids[2], action: "retry" })).task.status).toBe("queued");
});
