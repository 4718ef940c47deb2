import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { recoverBoard } from "../../../client/backup/recover.ts";
import { Job } from "../../../client/sdk/index.ts";
import { EXPORTED_TABLES } from "../../../worker/store/backup/exported-tables.ts";
import { newBoard, refusal, take } from "../../support/board.ts";
import { exportText, restoreText } from "../../support/exports.ts";

const TABLES = [...EXPORTED_TABLES.map(({ name }) => name), "receipts", "upkeep", "sqlite_sequence"];

/** Returns a function that does what Time Travel does: every row and counter goes back, in place. */
async function bookmark({ db }) {
  const run = (queries) => db.batch(queries.map((query) => db.prepare(query)));
  await run(TABLES.map((name) => `create table saved_${name} as select * from ${name}`));
  return () =>
    run([
      "pragma defer_foreign_keys = on",
      ...TABLES.flatMap((name) => [`delete from ${name}`, `insert into ${name} select * from saved_${name}`]),
    ]);
}

/** A board with an hour that it is about to lose, and what its agents remember of that hour. */
async function withLostHour(save) {
  const secrets = {};
  const board = await newBoard({ secrets });
  const [w1, w2, leaked] = [await board.agent("worker"), await board.agent("worker"), await board.agent("worker")];
  const tasks = [await board.add("Refund"), await board.add("Ship")];
  const live = await take(w1, tasks[0]);
  const before = (await w1.listEvents()).head;
  const saved = await save(board);

  await w1.release({ id: live });
  const fence = await take(w2, tasks[0]);
  const { effect } = await w2.requestEffect({ id: fence, target: "pay:1", onceKey: "refund-1" });
  const { message } = await w2.sendMessage({ to: w1.name, kind: "fyi", body: "Lost." });
  await board.admin.revokeAgent({ name: leaked.name });
  const taskId = await board.add("Lost");
  board.clock.advance(60);
  const lost = { taskId, fence, effect: effect.id, message: message.id, seq: (await w1.listEvents()).head };
  return { board, secrets, w1, w2, leaked, tasks, live, before, lost, saved };
}

const restores = {
  async "Time Travel"() {
    const story = await withLostHour(bookmark);
    await story.saved();
    await story.board.admin.recover({ dropTokens: false });
    return story;
  },
  async "a restore from a file"() {
    const story = await withLostHour(({ admin }) => exportText(admin));
    await restoreText((await newBoard()).admin, story.saved);
    return story;
  },
};

test.each(Object.keys(restores))("after %s, no old fence or cursor is taken for a new one", async (kind) => {
  const { board, w1, w2, tasks, before, lost } = await restores[kind]();
  const id = await take(w2, tasks[1]);
  for (let step = 0; step < 10; step += 1) await w2.step({ id, set: { step } });
  expect((await w2.requestEffect({ id, target: "a.txt" })).effect.id).toBeGreaterThan(lost.effect);
  expect((await w2.sendMessage({ to: w1.name, kind: "fyi", body: "New." })).message.id).toBeGreaterThan(lost.message);

  expect(await board.add("New")).toBeGreaterThan(lost.taskId);
  expect((await refusal(board.task(lost.taskId))).code).toBe("not_found");
  expect(await refusal(w2.step({ id: lost.fence }))).toMatchObject({ code: "allocation_ended", reason: "restored" });
  expect((await refusal(w2.settleEffect({ id: lost.effect, happened: true }))).code).toBe("not_found");
  expect((await refusal(w1.listEvents({ after: lost.seq }))).code).toBe("cursor_invalid");
  expect((await refusal(w1.saveCursor({ name: "mailer", seq: lost.seq }))).code).toBe("cursor_invalid");

  const steps = board.admin.events({ type: "step.recorded", follow: false });
  expect(await Array.fromAsync(steps)).toHaveLength(10);
  expect((await w1.listEvents({ after: before })).events[0].seq).toBeGreaterThan(lost.seq);
});

test.each(Object.keys(restores))("after %s, once-only effects wait for an operator's go-ahead", async (kind) => {
  const { board, w2, tasks } = await restores[kind]();
  const job = new Job(w2, await w2.claim({ taskId: tasks[1] }));
  const asking = w2.requestEffect({ id: job.allocation.id, target: "pay:1", onceKey: "refund-1" });
  expect(await refusal(asking)).toMatchObject({ code: "unavailable", reason: "awaiting_go_ahead" });
  expect((await board.admin.attention()).items).toMatchObject([{ kind: "restore" }]);

  const order = [];
  const paying = job.effect("refund-2", "pay:2", () => order.push("paid"));
  expect((await refusal((await board.agent("coordinator")).goAhead())).code).toBe("forbidden");
  order.push("go-ahead");
  await board.admin.goAhead();
  expect(await paying).toMatchObject({ ran: true });
  expect(order).toEqual(["go-ahead", "paid"]);
  expect((await board.admin.attention()).items).toEqual([]);
  expect((await refusal(board.admin.goAhead())).code).toBe("wrong_status");
});

test("a closed board serves only the admin's recovery, which ends revived allocations and voids tokens", async () => {
  const { board, secrets, w1, leaked, tasks, live, saved } = await withLostHour(bookmark);
  const operator = await board.agent("operator");
  secrets.MUSTER_CLOSED = "1";
  expect((await refusal(operator.recover())).code).toBe("forbidden");
  await saved();
  for (const call of [leaked.claim, board.admin.sweep]) expect((await refusal(call())).reason).toBe("closed");
  expect(await board.admin.recover({ dropTokens: false })).toMatchObject({
    ended: 1,
    tokens: ["worker1", "worker2", leaked.name],
  });
  expect(await board.admin.recover()).toMatchObject({ ended: 0, tokens: [] });

  delete secrets.MUSTER_CLOSED;
  expect((await refusal(leaked.claim())).code).toBe("unauthenticated");
  const renewed = board.connect((await board.admin.rotateToken({ name: w1.name })).token);
  expect((await refusal(renewed.heartbeat({ id: live }))).code).toBe("allocation_ended");
  expect(await board.task(tasks[0])).toMatchObject({ status: "queued", spent: { attempts: 0 } });
});

test("a later export carries revocations, once-only keys and counters forward", async () => {
  const { board, w1, w2, leaked, tasks, lost, saved } = await withLostHour(bookmark);
  const { effect: paid } = await w2.requestEffect({ id: lost.fence, target: "pay:2", onceKey: "refund-2" });
  await w2.settleEffect({ id: paid.id, happened: true, result: "r-2" });
  await board.admin.rotateToken({ name: w1.name });
  await board.db.prepare("update board set lastTaskId = 5000000").run();
  const later = await exportText(board.admin);
  await saved();
  board.clock.advance(60);
  const recovering = () => recoverBoard(board.admin, { source: () => [later] });
  expect(await recovering()).toMatchObject({ tokens: [w2.name], keys: 2, unsettled: [lost.effect] });
  expect(await recovering()).toMatchObject({ tokens: [w2.name], keys: 0, unsettled: [lost.effect] });

  for (const agent of [w1, leaked]) expect((await refusal(agent.whoami())).code).toBe("unauthenticated");
  expect((await refusal(board.admin.rotateToken({ name: leaked.name }))).detail).toMatch(/revoked/);
  expect(await board.add("New")).toBeGreaterThan(5_000_000);
  const id = await take(w2, tasks[0]);
  const asking = (onceKey) => w2.requestEffect({ id, target: "pay:1", onceKey });
  expect(await asking("refund-2")).toMatchObject({ allowed: false, effect: { happened: true, result: "r-2" } });
  expect((await refusal(asking("refund-1"))).reason).toBe("awaiting_go_ahead");
  expect((await refusal(board.admin.goAhead())).code).toBe("unsettled_effect");
  expect((await refusal(w2.settleEffect({ id: lost.effect, happened: false }))).code).toBe("forbidden");
  await board.admin.settleEffect({ id: lost.effect, happened: false });
  await board.admin.goAhead();
  expect((await asking("refund-1")).allowed).toBe(true);
  expect((await audit(board.admin)).findings).toEqual([]);
});

test("an export that is older than the board, or of another board, vouches for no token", async () => {
  const { board, saved: earlier } = await withLostHour(({ admin }) => exportText(admin));
  await board.add("Later still");
  expect((await refusal(recoverBoard(board.admin, { source: () => [earlier] }))).detail).toMatch(
    /older than the board/,
  );
  const other = await newBoard();
  await other.agent("observer");
  expect((await refusal(recoverBoard(other.admin, { source: () => [earlier] }))).detail).toMatch(/does not have/);
});

test("after a restore, look-alikes are found among old and new tasks", async () => {
  const { board } = await restores["a restore from a file"]();
  await board.add("Fix the rounding error in the invoice totals");
  expect((await board.admin.propose({ title: "Fix the rounding error in invoice totals" })).similar).toHaveLength(1);
  expect((await board.admin.propose({ title: "Refund" })).similar).toMatchObject([{ id: 1 }]);
});

test("going back to the same time twice does not repeat the ids of the first recovery", async () => {
  const { board, w2, saved } = await restores["Time Travel"]();
  const first = await take(w2);
  const firstTask = await board.add("After the first");
  board.clock.advance(1);
  await saved();
  await board.admin.recover({ dropTokens: false });
  expect(await board.add("After the second")).toBeGreaterThan(firstTask);
  expect(await take(w2)).toBeGreaterThan(first);
  expect((await refusal(w2.heartbeat({ id: first }))).code).toBe("allocation_ended");
});

test.each([
  ["lacks the last migration", ["delete from d1_migrations where id = (select max(id) from d1_migrations)"]],
  ["lacks a table that every request reads", ["delete from d1_migrations where id > 1", "drop table upkeep"]],
  ["was never migrated", ["drop table d1_migrations"]],
])("a Worker whose database %s says so, and writes nothing", async (_what, damage) => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  await take(worker, await board.add("Lapses"), { leaseSeconds: 1 });
  expect(await (await board.fetch("/healthz")).json()).toEqual({ ok: true, schema: env.MIGRATIONS.at(-1).name });
  const written = () => board.db.prepare("select count(*) from events").raw();
  const before = await written();
  for (const query of damage) await board.db.prepare(query).run();
  board.clock.advance(5);

  const behind = { status: 503, reason: "schema_behind", hint: expect.stringContaining("muster deploy") };
  expect(await (await board.fetch("/healthz")).json()).toMatchObject(behind);
  for (const call of [() => board.add("New"), worker.claim, board.admin.sweep, board.admin.recover])
    expect(await refusal(call())).toMatchObject(behind);
  expect(await written()).toEqual(before);
});

test("a Worker whose database is ahead goes on serving, but will not export what it may not know", async () => {
  const board = await newBoard();
  await board.db.prepare("insert into d1_migrations (name) values ('9999_later.sql')").run();
  expect(await board.add("Still served")).toBe(1);
  expect((await refusal(board.admin.startExport())).detail).toMatch(/9999_later/);
});
