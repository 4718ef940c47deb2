import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { ProjectView } from "../../../client/github/project-view.ts";
import { judge, newBoard, refusal, take } from "../../support/board.ts";
import { exportText, pruneNow, restoreText, rowLines } from "../../support/exports.ts";
import { fillBoard } from "../../support/rich-board.ts";

const DAY = 86_400;
const idsOn = async ({ admin }) => (await admin.listTasks({ limit: 200 })).tasks.map(({ id }) => id);
const rowsIn = async ({ db }, table) => (await db.prepare(`select count(*) from ${table}`).raw())[0][0];
const expectAuditPasses = async ({ admin }) => expect((await audit(admin)).findings).toEqual([]);

test("a prune removes old closed tasks whole, and keeps recent ones and what open work needs", async () => {
  const board = await newBoard();
  const [old, older] = [await board.add("Old"), await board.add("Older")];
  const dependency = await board.add("Needed", { dependsOn: [older] });
  const goal = await board.add("Goal");
  const child = await board.add("Part of the goal", { parent: goal });
  const waiting = await board.add("Builds on it", { dependsOn: [dependency] });
  for (const id of [old, older, dependency, child]) await board.finish(id, `Summary of ${id}.`);
  board.clock.advance(40 * DAY);
  const recent = await board.add("Recent");
  await board.finish(recent);

  expect(await pruneNow(board, 30 * DAY)).toMatchObject({ histories: 3, tasks: 2 });
  expect(await idsOn(board)).toEqual([dependency, goal, child, waiting, recent]);
  expect((await board.admin.listTasks({ q: "older" })).tasks).toEqual([]);
  expect((await board.task(dependency)).prunedAt).toBeDefined();
  expect((await board.admin.listEvents({ taskId: dependency })).events).toEqual([]);
  expect((await board.admin.listEvents({ taskId: child, after: 1 })).events.at(-1).type).toBe("task.done");
  const { brief } = await (await board.agent("worker")).claim({ taskId: waiting });
  expect(brief.dependencies).toMatchObject([{ id: dependency, summary: `Summary of ${dependency}.` }]);
  await expectAuditPasses(board);
  expect(await pruneNow(board, 30 * DAY)).toEqual({ histories: 0, tasks: 0, chains: 0, events: 0 });
  expect(await board.add("New")).toBe(recent + 1);
});

test("dedup keys, import ids and once-only keys outlive their tasks' history, and a restore", async () => {
  let board = await newBoard();
  const worker = await board.agent("worker");
  await board.finish(await board.add("Keyed", { dedupKey: "invoice-7" }));
  const records = [{ source: { system: "list", id: "a" }, title: "Listed", status: "done" }];
  await board.admin.importTasks({ records });
  const paying = await board.add("Pay");
  const first = await take(worker, paying);
  const { effect } = await worker.requestEffect({ id: first, target: "pay:1", onceKey: "pay-1" });
  await worker.settleEffect({ id: effect.id, happened: true, result: "r-1" });
  await board.admin.cancel({ id: paying });
  board.clock.advance(2 * DAY);
  expect(await pruneNow(board, DAY)).toMatchObject({ histories: 3, tasks: 1 });

  const text = await exportText(board.admin);
  board = await newBoard();
  board.clock.advance(2 * DAY);
  await restoreText(board.admin, text);
  expect(rowLines(await exportText(board.admin))).toEqual(rowLines(text));
  await board.admin.goAhead();
  const again = board.connect(worker.token);
  const twin = await board.add("Keyed", { dedupKey: "invoice-7" });
  expect((await again.claim()).allocation).toBeNull();
  expect((await board.task(twin)).status).toBe("duplicate");
  expect((await board.admin.importTasks({ records })).created).toBe(0);
  const id = await take(again, await board.add("Pay again"));
  for (const _call of ["first", "replay"]) {
    const asked = await again.requestEffect({ id, target: "pay:1", onceKey: "pay-1" }, { idempotencyKey: "k" });
    expect(asked).toMatchObject({ allowed: false, effect: { result: "r-1" } });
  }
  expect((await board.admin.listEffects({ onceKey: "pay-1" })).effects).toMatchObject([{ id: effect.id }]);
  await expectAuditPasses(board);
});

test("a pruned duplicate is not unmerged, since its decisions are gone", async () => {
  const board = await newBoard();
  const into = await board.add("First");
  const records = [{ source: { system: "list", id: "a" }, title: "Second", status: "queued" }];
  await board.admin.importTasks({ records });
  await board.admin.merge({ id: into + 1, into });
  await board.admin.cancel({ id: into });
  board.clock.advance(DAY);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 2, tasks: 0 });
  expect((await refusal(board.admin.unmerge({ id: into + 1 }))).detail).toMatch(/pruned/);
});

test("a pruned task is neither sent back nor reverted, since what was decided and undone is gone", async () => {
  const board = await newBoard();
  const id = await board.add("Keyed", { dedupKey: "invoice-7" });
  await board.finish(id);
  board.clock.advance(DAY);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 1, tasks: 0 });
  expect((await refusal(board.admin.sendBack({ id, remark: "Again." }))).detail).toMatch(/pruned/);
  expect((await refusal(board.admin.revert({ id }))).detail).toMatch(/pruned/);
});

test("a decision on a duplicate lasts as long as open work inherits it", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker", { autoApprove: true });
  const [into, merged] = [await board.add("First"), await board.add("Second")];
  await board.admin.comment({ id: merged, kind: "guidance", body: "Use cents." });
  await board.admin.merge({ id: merged, into });
  const held = await take(worker, into);
  const { task: next } = await worker.propose({ title: "What is left" });
  await worker.submit({ id: held });
  await judge(await board.agent("verifier"), into, "pass");
  board.clock.advance(DAY);
  await pruneNow(board, 60);
  expect((await worker.claim({ taskId: next.id })).brief.decisions).toMatchObject([{ body: "Use cents." }]);

  await board.admin.cancel({ id: next.id });
  board.clock.advance(DAY);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 3, tasks: 3 });
});

test("the reason for which a task was cancelled lasts while open work depends on it", async () => {
  const board = await newBoard();
  const id = await board.add("Given up");
  const waiting = await board.add("Builds on it", { dependsOn: [id] });
  await board.admin.cancel({ id, reason: "The vendor is gone." });
  board.clock.advance(DAY);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 0 });
  await board.admin.cancel({ id: waiting });
  board.clock.advance(DAY);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 2, tasks: 2 });
});

test("a done task stays until its pull request is merged", async () => {
  const board = await newBoard();
  const [worker, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  const project = "shop";
  const taskId = await board.add("In review", { project });
  await worker.submit({ id: await take(worker, taskId, { project }) });
  const { allocation, brief } = await verifier.claim({ taskId, project });
  const results = brief.submission.checks.map(({ id }) => ({ checkId: id, result: "pass", evidence: "Fine." }));
  const landed = { branch: "muster/pr-1-abc", commit: "b".repeat(40), base: "a".repeat(40) };
  const { task } = await verifier.verdict({ id: allocation.id, results, landed });
  board.clock.advance(DAY);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 0 });
  await new ProjectView(board.admin, project).markMerged(task, null);
  expect(await pruneNow(board, 60)).toMatchObject({ histories: 1, tasks: 1 });
});

test("a cursor into what is gone is refused, and a reader with no place starts where the log is whole", async () => {
  const board = await newBoard();
  const { admin } = board;
  await board.finish(await board.add("Old"));
  const { head: through } = await admin.listEvents();
  await admin.saveCursor({ name: "slow", seq: 2 });
  await admin.saveCursor({ name: "prompt", seq: through });
  board.clock.advance(2 * DAY);
  await pruneNow(board, DAY);

  expect(await admin.getStorage()).toMatchObject({ prunedThrough: through });
  for (const read of [admin.listEvents, admin.getActivity])
    for (const place of [{ cursor: "slow" }, { after: 0 }, { after: through - 1 }])
      expect(await refusal(read(place))).toMatchObject({ code: "cursor_invalid", reason: "pruned" });
  for (const place of [{}, { cursor: "new" }, { cursor: "prompt" }, { after: through }])
    expect((await admin.listEvents(place)).events).toMatchObject([{ seq: through + 1, type: "board.pruned" }]);
  expect((await admin.getActivity({ since: "2099-01-01T00:00:00Z" })).after).toBe(through);
});

test("nothing goes that the export lacks, and an export that a prune overtakes fails", async () => {
  const board = await newBoard();
  const [one, two] = [await board.add("One"), await board.add("Two")];
  await board.admin.cancel({ id: one });
  const saved = await exportText(board.admin);
  board.clock.advance(1);
  await board.admin.cancel({ id: two });
  board.clock.advance(DAY);
  await pruneNow(board, 60, saved);
  expect(await idsOn(board)).toEqual([two]);

  let pruning;
  const readExport = async (input) => {
    if (input.table === "events") pruning ??= pruneNow(board, 60);
    await pruning;
    return board.admin.readExport(input);
  };
  expect((await refusal(exportText({ ...board.admin, readExport }))).detail).toMatch(/has been pruned/);
  const future = board.admin.prune({ before: "2200-01-01T00:00:00Z", exportedThrough: 1 });
  expect((await refusal(future)).field).toBe("before");
});

test("spend keeps its sums in fewer rows, and mail goes once it is dealt with", async () => {
  const board = await newBoard();
  const [worker, reader] = [await board.agent("worker"), await board.agent("worker")];
  const verifier = await board.agent("verifier");
  for (const title of ["One", "Two", "Three"]) {
    const taskId = await board.add(title);
    await worker.submit({ id: await take(worker, taskId), spent: { usd: 1, tokens: 10 } });
    await judge(verifier, taskId, "pass");
    if (title === "Two") board.clock.advance(3_600);
  }
  const { message } = await worker.sendMessage({ to: reader.name, kind: "fyi", body: "Handled." });
  await reader.inbox();
  await reader.inbox({ handledThrough: message.id });
  await worker.sendMessage({ to: reader.name, kind: "fyi", body: "Unread." });
  board.clock.advance(2 * DAY);
  const sums = () => Promise.all(["day", "agent"].map((by) => board.admin.getSpend({ by })));
  const before = await sums();

  expect(await pruneNow(board, DAY)).toMatchObject({ tasks: 3, chains: 1 });
  expect(await sums()).toEqual(before);
  expect(await rowsIn(board, "spend")).toBe(2);
  expect((await reader.inbox()).messages).toMatchObject([{ body: "Unread." }]);
  board.clock.advance(400 * DAY);
  await pruneNow(board, DAY);
  expect(await board.db.prepare("select tokens, microUsd from spend").raw()).toEqual([[30, 3e6]]);
});

test("a board with rows in every table is pruned down to its settings once all its work has closed", async () => {
  const board = await newBoard();
  await fillBoard(board);
  board.clock.advance(DAY);
  await pruneNow(board, 60);
  await expectAuditPasses(board);
  for (const { id } of (await board.admin.listTasks()).tasks) await board.admin.cancel({ id }).catch(String);
  board.clock.advance(DAY);
  await pruneNow(board, 60);
  await expectAuditPasses(board);
  expect((await board.admin.listTasks()).tasks.map(({ title }) => title)).toEqual(["File the returns"]);
  for (const table of ["allocations", "effects", "comments", "attachment_parts", "seen_values", "lookalikes"])
    expect(await rowsIn(board, table), table).toBe(0);
});

test("the audit of a pruned board still finds a task that its log does not bear out", async () => {
  const board = await newBoard();
  await board.admin.cancel({ id: await board.add("Old") });
  const open = await board.add("Open");
  board.clock.advance(DAY);
  await pruneNow(board, 60);
  await board.db.prepare("update tasks set priority = 0").run();
  expect((await audit(board.admin)).findings).toMatchObject([{ promise: "rebuild", taskId: open }]);
});

test("the board warns while it is near its limit", async () => {
  const secrets = {};
  const { admin } = await newBoard({ secrets });
  const { bytes, ...storage } = await admin.getStorage();
  expect(storage).toMatchObject({ limitBytes: 500e6, warn: false });
  const itemsAt = async (share) => {
    secrets.MUSTER_STORAGE_MB = String(bytes / 1e6 / share);
    await admin.sweep();
    return (await admin.attention()).items;
  };
  expect(await itemsAt(0.75)).toMatchObject([{ kind: "storage", detail: expect.stringContaining("muster prune") }]);
  expect(await itemsAt(0.65)).toEqual([]);
});

test("the health check fails while the database takes no writes", async () => {
  let full = false;
  const prepare = (query) => {
    if (full && /^(insert|update)/.test(query)) return env.DB.prepare("select json('database or disk is full')");
    return env.DB.prepare(query);
  };
  const batch = (statements) =>
    env.DB.batch(statements).catch(() => Promise.reject(new Error("D1_ERROR: SQLITE_FULL")));
  const board = await newBoard({ services: { db: { prepare, batch } } });
  const health = async () => (await board.fetch("/healthz")).json();
  expect((await health()).ok).toBe(true);
  full = true;
  expect((await refusal(board.add("No room"))).detail).toBe("The database is full.");
  expect(await health()).toMatchObject({ status: 503, detail: "The database is full." });
  full = false;
  expect((await health()).ok).toBe(true);
});
