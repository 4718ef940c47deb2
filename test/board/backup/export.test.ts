import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { sweepOnTimer } from "../../../worker/operations/sweep/sweep.ts";
import { EXPORTED_TABLES, LEFT_OUT } from "../../../worker/store/backup/exported-tables.ts";
import { newBoard, refusal, take } from "../../support/board.ts";
import { exportText, restoreText, rowLines } from "../../support/exports.ts";
import { fillBoard, viewBoard } from "../../support/rich-board.ts";

const column = async (query) => (await env.DB.prepare(query).raw()).flat();
const frozen = { code: "unavailable", reason: "frozen", retryAfterSeconds: 1 };

test("every table and column is exported, or left out on purpose", async () => {
  await newBoard();
  const tables = await column("select name from sqlite_master where type = 'table'");
  const wanted = tables.filter((table) => !LEFT_OUT.some(({ name }) => name.test(table)));
  const exported = EXPORTED_TABLES.map(({ name }) => name);
  expect(exported.toSorted(), "list it in worker/store/backup/exported-tables.ts").toEqual(wanted.toSorted());
  for (const [index, { name, columns, appendOnly }] of EXPORTED_TABLES.entries()) {
    const stored = await column(`select name from pragma_table_info('${name}')`);
    expect(columns.map((each) => each.name).toSorted(), name).toEqual(stored.toSorted());
    const parents = await column(`select "table" from pragma_foreign_key_list('${name}')`);
    expect(exported.slice(0, index + 1), `what ${name} refers to`).toEqual(expect.arrayContaining(parents));
    if (!appendOnly) expect(EXPORTED_TABLES[index - 1]?.appendOnly, `before ${name}`).toBeFalsy();
  }
});

test("an export during writes, a restore and another export give the same board", async () => {
  const board = await newBoard();
  const { agents, held } = await fillBoard(board);
  const writes = { frozen: 0, thawed: 0 };
  let before;
  const write = async () => {
    const note = agents.w2.saveNotes({ text: `Write ${writes.thawed}` });
    writes[await note.then(() => "thawed").catch((error) => error.problem.reason)] += 1;
  };
  const text = await exportText({
    ...board.admin,
    async startExport(input) {
      await agents.w1.step({ id: held, set: { late: true }, spent: { usd: 0.5 } });
      await board.add("Proposed after the early copy");
      before = await viewBoard(board.admin, agents.w1);
      return board.admin.startExport(input);
    },
    readExport: (input) => write().then(() => board.admin.readExport(input)),
  });
  expect(Object.values(writes).map(Boolean)).toEqual([true, true]);

  const copy = await newBoard();
  copy.clock.now = board.clock.now;
  // A new board sweeps while it waits for its restore, and what it has counted so far must not stand.
  await copy.admin.sweep();
  await restoreText(copy.admin, text);
  expect(rowLines(await exportText(copy.admin))).toEqual(rowLines(text));
  const after = await viewBoard(copy.admin, copy.connect(agents.w1.token));
  // That second export's thaw has extended the live leases.
  const unleased = (view) => ({ ...view, allocations: view.allocations.map((each) => ({ ...each, expiresAt: 0 })) });
  expect(before.turns).toBeGreaterThan(0);
  expect(unleased(after)).toEqual(unleased(before));
  expect((await refusal(copy.connect(agents.gone.token).whoami())).code).toBe("unauthenticated");
  expect((await copy.connect(agents.w1.token).step({ id: held, set: { more: 1 } })).progress).toBe(true);
});

test("whatever changes after the early copy is in the export, and no other page is read during the freeze", async () => {
  const board = await newBoard({ policy: { allocationsPerAgent: 2 } });
  for (let count = 0; count < 40; count += 1) await board.add(`Long ${count}`, { outcome: "o".repeat(60_000) });
  const [worker, other] = [await board.agent("worker"), await board.agent("worker")];
  const id = await take(worker, 40);
  const source = { system: "list", id: "a" };
  await board.admin.importTasks({ records: [{ source, title: "Listed", status: "queued" }] });
  await board.admin.reportFact({ key: "ci", value: 1 });
  const { message } = await worker.sendMessage({ to: other.name, kind: "ask", body: "Well?" });
  const { effect } = await worker.requestEffect({ id, target: "pay:1", onceKey: "k" });
  const changes = [
    () => worker.heartbeat({ id, spent: { usd: 1 } }),
    () => worker.heartbeat({ id, spent: { usd: 1 } }),
    () => board.admin.settleEffect({ id: effect.id, happened: true }),
    () => worker.settleEffect({ id: effect.id, happened: true, result: "A late receipt." }),
    () => board.admin.reportFact({ key: "ci", value: 2 }),
    () => board.admin.updateImports({ updates: [{ taskId: 41, sourceId: "b" }] }),
    () => other.inbox(),
    () => other.sendMessage({ to: worker.name, kind: "fyi", body: "One.", replyTo: message.id }),
    () => other.sendMessage({ to: worker.name, kind: "fyi", body: "Two." }),
    () => board.admin.amend({ id: 39, reason: "Later.", dependsOn: [41] }),
    () => board.admin.amend({ id: 39, reason: "Otherwise.", dependsOn: [38] }),
    () => board.admin.cancel({ id: 38 }),
  ];
  const unleased = (text) =>
    rowLines(text).map((line) => line.replace(/^(.{11}llocations.*?)"rev":\d+(.*)"expiresAt":\d+/, "$1$2"));
  for (const change of changes) {
    const readFrozen = [];
    const text = await exportText({
      ...board.admin,
      startExport: (input) => change().then(() => board.admin.startExport(input)),
      readExport: (input) => readFrozen.push(input) && board.admin.readExport(input),
    });
    expect(unleased(text).join() === unleased(await exportText(board.admin)).join(), String(change)).toBe(true);
    expect(readFrozen.filter(({ table, after }) => table === "tasks" && after === 0)).toEqual([]);
  }
});

test("changes to neighbouring rows do not cancel out", async () => {
  const board = await newBoard();
  for (let count = 1; count <= 7; count += 1) await board.add(`Step ${count}`);
  const id = await board.add("Last", { dependsOn: [1, 7] });
  const rewire = () => board.admin.amend({ id, reason: "Otherwise.", dependsOn: [4, 5] });
  const text = await exportText({
    ...board.admin,
    startExport: (input) => rewire().then(() => board.admin.startExport(input)),
  });
  expect(rowLines(text)).toEqual(rowLines(await exportText(board.admin)));
});

test("rows of any size and any text survive, over many pages", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  await worker.saveNotes({ text: "before\0after\x01" });
  const deep = JSON.parse(`${"[".repeat(30)}${"]".repeat(30)}`);
  const changed = Array.from({ length: 120 }, (_, index) => `${index}${'"'.repeat(4_000)}`);
  await worker.step({ id: await take(worker, await board.add("Go")), set: { deep }, changed });
  for (let count = 0; count < 40; count += 1) await board.add(`Long ${count}`, { outcome: "😀\\".repeat(20_000) });
  const text = await exportText(board.admin);
  expect(Math.max(...rowLines(text).map(({ length }) => length))).toBeGreaterThan(900_000);

  const copy = await newBoard();
  await restoreText(copy.admin, text);
  expect((await exportText(copy.admin)) === text).toBe(true);
  expect((await copy.connect(worker.token).resume()).notes).toBe("before\0after\x01");
});

test("a freeze stops a write that was decided before it, and lets reads through", async () => {
  let batches = 0;
  let freezeAt = 0;
  const db = {
    prepare: (query) => env.DB.prepare(query),
    async batch(statements) {
      batches += 1;
      if (batches === freezeAt) await board.admin.startExport();
      return env.DB.batch(statements);
    },
  };
  const board = await newBoard({ services: { db } });
  freezeAt = batches + 2;
  expect(await refusal(board.admin.updatePolicy({ paused: true }))).toMatchObject(frozen);
  expect((await board.admin.getPolicy()).policy.paused).toBe(false);
  expect(await refusal(board.admin.startExport())).toMatchObject(frozen);
});

test("the SDK rides out a freeze that outlasts its retries, and no lease lapses because of it", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const taskId = await board.add("Hold on");
  const id = await take(worker, taskId, { leaseSeconds: 2 });
  const started = await board.admin.startExport();
  const rung = [];
  const services = {
    env,
    db: env.DB,
    now: () => board.clock.now,
    randomId: () => "id",
    bell: { ring: (news) => rung.push(news) },
  };
  let pauses = 0;
  const sleep = async (ms) => {
    pauses += 1;
    board.clock.advance(Math.ceil(ms / 1000));
    await sweepOnTimer({ ...services, defer: () => {} });
    if (pauses < 20) await board.admin.readExport({ id: started.id, table: "board", after: 0, last: 1 });
    else await board.admin.thawExport({ id: started.id });
  };
  const patient = board.connect(worker.token, { retries: 1, sleep });
  expect(await patient.step({ id, set: { a: 1 } })).toMatchObject({ applied: true });
  expect(pauses).toBe(20);
  expect(await board.task(taskId)).toMatchObject({ status: "active", spent: { attempts: 0 } });
  expect(rung.at(-1).dueAt).toBeGreaterThan(board.clock.now);
});

test("an abandoned freeze expires, fails its export, and gives back no more than it took", async () => {
  const board = await newBoard();
  const [lapsed, short, capped] = [
    await board.agent("worker"),
    await board.agent("worker"),
    await board.agent("worker"),
  ];
  const ids = [
    await take(lapsed, await board.add("Lapsed before"), { leaseSeconds: 1 }),
    await take(short, await board.add("Short lease"), { leaseSeconds: 10 }),
    await take(capped, await board.add("Short budget", { budget: { seconds: 20 } })),
  ];
  const start = board.clock.now;
  board.clock.advance(2);
  const { id } = await board.admin.startExport();
  board.clock.advance(14);
  expect(await refusal(short.heartbeat({ id: ids[1] }))).toMatchObject(frozen);
  board.clock.advance(3);
  await board.add("Written after the freeze");
  const leases = (await board.admin.listAllocations()).allocations.toReversed();
  expect(leases.map(({ expiresAt, endReason }) => [(Date.parse(expiresAt) - start) / 1000, endReason])).toEqual([
    [1, "expired"],
    [10 + 15 + 3, null],
    [20, null],
  ]);
  const late = board.admin.readExport({ id, table: "tasks", after: 0, last: 3 });
  expect(await refusal(late)).toMatchObject({ code: "wrong_status", hint: "Export again." });
});
