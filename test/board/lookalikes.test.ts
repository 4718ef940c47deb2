import { expect, test } from "vitest";
import { newBoard, take } from "../support/board.ts";

const ids = (similar) => similar.map(({ id }) => id);
const LOGIN = "Signing in with an expired session cookie crashes the login page with a null pointer.";

test("a proposal lists its five nearest tasks, best first, and a score merges nothing", async () => {
  const board = await newBoard();
  const near = await board.add("Fix the crash on the login page", { outcome: LOGIN });
  await board.add("Order more coffee");
  for (let index = 0; index < 6; index++) await board.add(`Translate page ${index}`);
  const { task, similar } = await board.admin.propose({ title: "Login page crashes", outcome: LOGIN });
  expect(similar).toHaveLength(5);
  expect(similar[0]).toMatchObject({ id: near, title: "Fix the crash on the login page", status: "queued" });
  expect(similar.map(({ score }) => score)).toEqual(similar.map(({ score }) => score).sort((a, b) => b - a));
  expect((await board.admin.listSimilar({ id: near })).similar[0].id).toBe(task.id);
  await board.finish(near);
  await take(await board.agent("worker"), task.id);
});

test("only open and recently done tasks are listed", async () => {
  const board = await newBoard();
  const old = await board.add("Rotate the signing keys one");
  await board.finish(old);
  board.clock.advance(31 * 86_400);
  const [done, cancelled, open] = [
    await board.add("Rotate the signing keys two"),
    await board.add("Rotate the signing keys three"),
    await board.add("Rotate the signing keys four"),
  ];
  await board.finish(done);
  await board.admin.cancel({ id: cancelled });
  const { similar } = await board.admin.propose({ title: "Rotate the signing keys" });
  expect(ids(similar).sort()).toEqual([done, open]);
});

test.each([
  ["the same title", "Fix the login crash", "fix the  LOGIN crash", "Something else entirely."],
  ["the same words", "Fix the login crash", "Login crash: fix it", LOGIN],
])("strong look-alikes with %s run in turn, and the later brief has the earlier result", async (_, a, b, outcome) => {
  const board = await newBoard();
  const first = await board.add(a, { outcome: LOGIN });
  const { task, similar } = await board.admin.propose({ title: b, outcome });
  expect(similar).toMatchObject([{ id: first, strong: true }]);
  const worker = await board.agent("worker");
  const id = await take(worker, first);
  expect((await board.task(task.id)).waitingOn).toMatchObject([{ gate: "lookalike", taskId: first }]);
  await worker.release({ id });
  await board.finish(first, "It was the cookie parser.");
  const { brief } = await worker.claim();
  expect(brief).toMatchObject({ taskId: task.id, lookalikes: [{ id: first, summary: "It was the cookie parser." }] });
  expect(brief.text).toContain("It was the cookie parser.");
});

test.each([
  ["a number", { title: "Confirm order 1182" }, { title: "Confirm order 1183" }],
  ["a word", { title: "Add the list command", outcome: LOGIN }, { title: "Add the sync command", outcome: LOGIN }],
  ["a negation", { title: "Cache the index", outcome: LOGIN }, { title: "Do not cache the index", outcome: LOGIN }],
  ["their keys", { title: "Send the invoice", dedupKey: "a" }, { title: "Send the invoice", dedupKey: "b" }],
  ["their keys, reworded", { title: "Send the invoice", dedupKey: "a" }, { title: "Invoice: send", dedupKey: "b" }],
])("siblings told apart by %s run together", async (_, one, other) => {
  const board = await newBoard();
  const first = (await board.admin.propose(one)).task.id;
  const { task, similar } = await board.admin.propose(other);
  expect(similar).toMatchObject([{ id: first, strong: false }]);
  await take(await board.agent("worker"), first);
  await take(await board.agent("worker"), task.id);
});

test("equal titles proposed at the same instant never run together", async () => {
  const board = await newBoard();
  await Promise.all([1, 2, 3, 4].map((n) => board.add("Upgrade the database", { outcome: `Variant ${n}` })));
  const workers = await Promise.all([1, 2, 3, 4].map(() => board.agent("worker")));
  const claims = await Promise.all(workers.map((worker) => worker.claim()));
  expect(claims.filter(({ allocation }) => allocation)).toHaveLength(1);
});

test("the tasks of one plan see each other and the board", async () => {
  const board = await newBoard();
  const earlier = await board.add("Document the exporter");
  const titles = ["Fix the login crash", "Login crash: fix it", "Document the exporters"];
  const { tasks, similar } = await board.admin.plan({ tasks: titles.map((title) => ({ title })) });
  expect(similar.map(ids)).toEqual([[tasks[1].id], [tasks[0].id], [earlier]]);
  await take(await board.agent("worker"), tasks[1].id);
  expect(await board.gates(tasks[0].id)).toEqual(["lookalike"]);
});

test("an amendment that rewords a task finds its look-alikes anew", async () => {
  const board = await newBoard();
  const [held, id] = [await board.add("Fix the login crash"), await board.add("Login crash: fix it")];
  await take(await board.agent("worker"), held);
  const reword = (title) => board.admin.amend({ id, reason: "reword", title, outcome: title });
  expect((await reword("Paint the shed")).task.waitingOn).toEqual([]);
  expect(ids((await board.admin.listTasks({ q: "login" })).tasks)).toEqual([held]);
  expect(ids((await board.admin.listTasks({ q: "shed" })).tasks)).toEqual([id]);
  expect((await reword("The login crash is to fix")).task.waitingOn).toMatchObject([{ gate: "lookalike" }]);
});

test("accents, CJK text and FTS operators are just text", async () => {
  const board = await newBoard();
  const pairs = [
    ["Réparer la fenêtre du café", "reparer fenetre cafe"],
    ["修复登录页面崩溃", "登录页面崩溃的问题"],
    ["ログイン画面を直す", "ログイン画面"],
    ['title: "a" NEAR(b c) OR ^d* AND -e NOT {f}', 'NEAR( "b * title: ^d'],
    ["__proto__ constructor toString", "constructor __proto__"],
  ];
  for (const [title, again] of pairs) {
    const id = await board.add(title);
    expect(ids((await board.admin.listTasks({ q: title })).tasks)).toEqual([id]);
    expect((await board.admin.propose({ title: again })).similar[0]?.id, again).toBe(id);
  }
  const wordless = await board.add('🎉 "*" §');
  expect(ids((await board.admin.listTasks({ q: "🎉" })).tasks)).toEqual([wordless]);
  expect((await board.admin.listTasks({ q: "登录" })).tasks).toHaveLength(2);
  expect((await board.admin.listTasks({ q: "崩溃" })).tasks).toHaveLength(2);
});

test("a search matches every word, in the title or the outcome, and pages in either order", async () => {
  const board = await newBoard();
  const found = [];
  for (const n of [1, 2, 3]) {
    found.push(await board.add(`Migrate shard ${n}`, { outcome: "The replicas agree." }));
    await board.add(`Migrate cache ${n}`);
  }
  const page = (input) => board.admin.listTasks({ q: "migrate repl", limit: 2, ...input });
  const [oldest, newest] = [await page(), await page({ order: "newest" })];
  expect(ids([...oldest.tasks, ...(await page({ page: oldest.nextPage })).tasks])).toEqual(found);
  expect(ids([...newest.tasks, ...(await page({ order: "newest", page: newest.nextPage })).tasks])).toEqual(
    found.reverse(),
  );
});

test("a child and a worker's follow-up are compared with the project that they inherit", async () => {
  const board = await newBoard();
  const near = await board.add("Rotate the signing keys", { project: "shop" });
  const crowd = Array.from({ length: 30 }, (_, n) => ({ title: `Rotate the signing keys soon${n}` }));
  await board.admin.plan({ tasks: crowd });
  const parent = await board.add("Audit", { project: "shop" });
  const worker = await board.agent("worker");
  await take(worker, parent, { project: "shop" });
  expect(ids((await worker.propose({ title: "Rotate signing keys soon" })).similar)).toEqual([near]);
  expect(ids((await board.admin.propose({ title: "Rotate the old signing keys", parent })).similar)).toContain(near);
});

test("a proposal finds its nearest task with few words or many, and none with no words", async () => {
  const board = await newBoard();
  const words = (count) => Array.from({ length: count }, (_, n) => `w${count}x${n}`).join(" ");
  for (const count of [3, 90, 200]) {
    const earlier = await board.add(`Count ${count}`, { outcome: words(count) });
    const { similar } = await board.admin.propose({ title: `Other${count}`, outcome: words(count) });
    expect(similar[0].id, `${count} words`).toBe(earlier);
  }
  expect((await board.admin.propose({ title: "?!" })).similar).toEqual([]);
});

test("the first task after a restore counts towards how common its words are", async () => {
  const board = await newBoard();
  await board.add("Before");
  await board.db
    .prepare("insert into upkeep (kind, id, since, taskIdsAfter) values ('restored', 'r', 0, 1000000)")
    .run();
  expect([await board.add("After"), await board.add("Later")]).toEqual([1_000_001, 1_000_002]);
  expect(await board.db.prepare("select count(*) as n from search_sample").first("n")).toBe(3);
});
