import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { place, send } from "../../client/importers/send.ts";
import { startCli } from "../support/cli.ts";
import { allTasks, beads, fixture, fixtureText, planOf } from "../unit/import/support.ts";

let cli;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.stop());

const tasksOf = async (system) => (await allTasks(cli.admin)).filter(({ source }) => source?.system === system);
const importText = (input, ...args) => cli.json(["import", "-", ...args], { input });

test("a dry run writes nothing, a run reports what it did, and a second run adds nothing", async () => {
  const path = fixture("issues.jsonl");
  const preview = await cli.muster(["import", path, "--dry-run"]);
  expect(preview.stdout).toMatch(/oven-c3 +queued +0 +oven-a1 +oven-b2 +Ring a bell.*It would add 4 tasks/s);
  expect(await tasksOf("beads")).toEqual([]);

  const { stdout } = await cli.muster(["import", path]);
  expect(stdout).toMatch(/4 records \(2 queued, 1 proposed, 1 done\).*tombstones \(1\)\n {2}oven-e5.*Added 4 tasks/s);
  expect(await cli.json(["import", path])).toMatchObject({ created: 0, existing: 4, skipped: 2 });
});

test("a dry run needs no board", async () => {
  const env = { MUSTER_TOKEN: undefined, MUSTER_URL: undefined };
  expect(await cli.json(["import", fixture("todo.md"), "--dry-run"], { env })).toMatchObject({
    records: 5,
    existing: null,
  });
});

test("a mistake gets a message, and only an operator may import", async () => {
  expect(await cli.muster(["import", "nowhere.csv"])).toMatchObject({
    code: 2,
    stderr: "error: There is no file or folder nowhere.csv.\n",
  });
  const refused = await cli.muster(["import", fixture("todo.md")], await cli.agent("lead", "coordinator"));
  expect([refused.code, await tasksOf("checklist")]).toEqual([3, []]);
  const input = 'Id,Title,Scope\nA-7,Escape,"[""../up""]"';
  expect((await cli.muster(["import", "-", "--system", "bad"], { input })).stderr).toMatch(/A-7, scope\.0/);
});

test("a file's text cannot drive the terminal", async () => {
  const input = beads({ "a\u001b[2J": { title: "\u001b]0;x\u0007", status: "\u001b[31m" } });
  expect((await cli.muster(["import", "-", "--dry-run"], { input })).stdout).not.toContain("\u001b");
});

test("another backlog with the same ids is kept apart, on every run", async () => {
  const other = fixtureText("tasks.json").replaceAll('"title": "', '"title": "Other: ');
  await cli.json(["import", fixture("tasks.json")]);
  expect(await importText(other)).toMatchObject({ system: "taskmaster-2", created: 6 });
  expect(await importText(other)).toMatchObject({ system: "taskmaster-2", created: 0 });

  const input = '{"tasks": [{"id": 1, "title": "Renamed, or another?"}]}';
  expect((await cli.muster(["import", "-"], { input })).stderr).toMatch(/master:1 under another title.*--system/);
  expect(await importText(input, "--system", "taskmaster")).toMatchObject({ created: 0, notes: [{ kind: "changed" }] });
});

test("a file that has grown adds its new records, also under a parent that the board has closed since", async () => {
  await importText(beads({ a: {}, p: {} }), "--system", "grown");
  const [a, p] = await tasksOf("grown");
  await cli.admin.cancel({ id: p.id });
  const report = await importText(beads({ a: {}, p: {}, b: { on: ["a"], under: ["p"] } }), "--system", "grown");
  expect(report).toMatchObject({ created: 1, notes: [{ kind: "closed_parent", at: "b" }] });
  expect((await tasksOf("grown"))[2]).toMatchObject({ parent: null, dependsOn: [a.id] });
});

test("an interrupted import hands out no parent early, and the next run completes it", async () => {
  const children = Array.from({ length: 210 }, (_, index) => [
    `c${index}`,
    { under: ["epic"], status: index < 150 ? "closed" : "open" },
  ]);
  const plan = planOf(beads([["epic", { labels: ["cut"] }], ...children]));
  let batches = 0;
  const failing = {
    ...cli.admin,
    importTasks: (batch) => (++batches > 1 ? Promise.reject(new Error("cut off")) : cli.admin.importTasks(batch)),
  };
  await expect(send(failing, await place(cli.admin, plan, { system: "cut" }))).rejects.toThrow("cut off");
  const { client } = await cli.agent("eager", "worker");
  expect((await client.claim({ labels: ["cut"] })).allocation).toBeNull();

  expect(await send(cli.admin, await place(cli.admin, plan, { system: "cut" }))).toMatchObject({ created: 111 });
  const [epic, ...rest] = await tasksOf("cut");
  expect([epic.status, epic.waitingOn[0].gate]).toEqual(["queued", "children"]);
  expect(rest.filter(({ parent }) => parent === epic.id)).toHaveLength(210);
});

test("text past every limit, and past a request's size, is whole in the original", async () => {
  const title = "T".repeat(600);
  const line = beads({ long: { title, description: `\0${"😀 é".repeat(200_000)}`, labels: ["l".repeat(300)] } });
  const report = await importText(line, "--system", "long");
  expect(report.notes.map(({ kind }) => kind)).toEqual(["too_long", "too_long", "too_long"]);
  const [task] = await tasksOf("long");
  expect([task.title.length, task.contract.outcome.startsWith(title)]).toEqual([500, true]);
  expect(task.contract.outcome).toMatch(/muster original ID`\.\]$/);
  expect((await cli.muster(["original", task.id])).stdout.trimEnd() === line).toBe(true);
});

test("an imported task is found as a look-alike", async () => {
  await importText(beads({ k: { title: "Descale the espresso boiler with citric acid" } }), "--system", "alike");
  const { similar } = await cli.admin.propose({ title: "Descale espresso boiler" });
  expect(similar[0].id).toBe((await tasksOf("alike"))[0].id);
});

test("a dependency on a cancelled record needs attention", async () => {
  await importText(beads({ a: { status: "cancelled" }, b: { on: ["a"] } }), "--system", "stranded");
  const { items } = await cli.admin.attention({ limit: 200 });
  expect(items.map(({ taskId }) => taskId)).toContain((await tasksOf("stranded"))[1].id);
});

test("the request in the docs is taken", async () => {
  const [, example] = /```json(.*?)```/s.exec(readFileSync(join(packageRoot(), "docs/reference/import.md"), "utf8"));
  expect(await cli.admin.importTasks(JSON.parse(example))).toMatchObject({ created: 2, existing: 0 });
});

test("a whole board's export is sent to `muster restore`", async () => {
  await cli.muster(["export", "board.jsonl"]);
  expect((await cli.muster(["import", "board.jsonl"])).stderr).toMatch(/muster restore/);
});

test("a board's CSV export imports as the same tasks", async () => {
  const from = await startCli();
  const add = async (fields) => (await from.admin.propose(fields)).task.id;
  const parent = await add({
    title: "=SUM(A1)",
    outcome: '- Two lines,\n"quoted"',
    constraints: ["One.", "Two."],
    labels: ["a", "b c"],
  });
  const [survivor, twin] = [await add({ title: "Once", priority: 0 }), await add({ title: "Again" })];
  await add({ title: "Child", parent, dependsOn: [twin] });
  await from.admin.merge({ id: twin, into: survivor });
  const { stdout } = await from.muster(["export", "--csv", "tasks"]).finally(from.stop);
  writeFileSync(join(cli.home, "board.csv"), stdout);

  await cli.json(["import", "board.csv", "--system", "board"]);
  const tasks = await tasksOf("board");
  expect(tasks).toMatchObject([
    {
      title: "=SUM(A1)",
      labels: ["a", "b c"],
      contract: { outcome: '- Two lines,\n"quoted"', constraints: ["One.", "Two."] },
    },
    { title: "Once", priority: 0, contract: { outcome: "Once" } },
    { status: "cancelled" },
    { parent: tasks[0].id, dependsOn: [tasks[1].id] },
  ]);
});
