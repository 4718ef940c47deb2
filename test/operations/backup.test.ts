import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { newShell, startCli } from "../support/cli.ts";
import { rowLines } from "../support/exports.ts";

let cli;
let worker;

beforeAll(async () => {
  cli = await startCli();
  worker = await cli.agent("w1", "worker");
  await cli.admin.updatePolicy({ allowSelfAttested: true, defaultChecks: [{ kind: "state", key: "a", op: "exists" }] });
});
afterAll(() => cli.stop());

test("a board that is being written to exports one moment of itself, and another board restores it", async () => {
  let exporting = true;
  const writing = (async () => {
    for (let count = 0; exporting; count += 1) {
      await cli.admin.propose({ title: `Task ${count} é 漢字` });
      const { id } = (await worker.client.claim()).allocation;
      await worker.client.step({ id, set: { a: count } });
      await worker.client.submit({ id });
    }
  })();
  const path = join(cli.home, "board.jsonl.gz");
  const exported = await cli.muster(["export", path]).finally(() => (exporting = false));
  await writing;
  expect(exported).toMatchObject({ code: 0, stderr: expect.stringMatching(/Exported \d+ rows/) });
  expect(statSync(path).mode & 0o777).toBe(0o600);

  const copy = await startCli();
  onTestFinished(copy.stop);
  expect((await copy.muster(["restore", path])).stdout).toMatch(/^Restored \d+ tasks.*\n.*muster go-ahead/);
  const again = await copy.muster(["export"]);
  const rows = Object.groupBy(rowLines(again.stdout).map(JSON.parse), ({ table }) => table);
  const logged = (type) => rows.events.filter(({ row }) => row.type === type).length;
  const steps = rows.tasks.reduce((sum, { row }) => sum + row.steps, 0);
  expect([rows.tasks.length, rows.allocations.length, steps]).toEqual(
    ["task.proposed", "allocation.granted", "step.recorded"].map(logged),
  );
  expect((await copy.muster(["whoami"], worker)).code).toBe(0);
  expect((await copy.muster(["go-ahead"])).code).toBe(0);
  expect((await copy.muster(["recover"])).stdout).toMatch(/No agent's token works/);
});

test("a prune keeps its export, never writes over one, and a recovery reads it", async () => {
  const own = await startCli();
  onTestFinished(own.stop);
  await own.agent("w1", "worker");
  await own.admin.cancel({ id: (await own.admin.propose({ title: "Old" })).task.id });
  const before = new Date(Date.now() + 1).toISOString();
  const { file, removed } = await own.json(["prune", "--before", before]);
  expect(removed).toMatchObject({ histories: 1, tasks: 1 });
  expect((await own.json(["restore", file, "--check"])).counts.tasks).toBe(1);
  expect((await own.muster(["prune", file, "--before", "1d"])).stderr).toMatch(/exists/);
  expect((await own.muster(["storage"])).stdout).toMatch(/MB of 500 MB.*\n.*pruned/);
  expect((await own.muster(["recover", file])).stderr).toMatch(/older than the board/);
  await own.muster(["export", "later.jsonl"]);
  expect((await own.muster(["recover", "later.jsonl"])).stdout).toMatch(/tokens work: w1/);
});

test("a file is checked with no board, and a bad one is named for what it is", async () => {
  const { stdout: text } = await cli.muster(["export"]);
  const shell = newShell();
  onTestFinished(shell.remove);
  expect(await shell.json(["restore", "-", "--check"], { input: text })).toMatchObject({ format: 1 });
  writeFileSync(join(shell.home, "cut.jsonl"), text.slice(0, -40));
  writeFileSync(join(shell.home, "plain.gz"), text);
  for (const [file, message] of [
    ["cut.jsonl", /^error: The file is cut off/],
    ["plain.gz", /^error: plain.gz is damaged, or is not gzip/],
    ["missing.jsonl", /^error: Cannot read missing.jsonl/],
    [".", /^error: . is not a plain file/],
  ])
    expect(await shell.muster(["restore", file, "--check"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
});

test("an export that fails leaves the last one as it was, and the board thawed", async () => {
  writeFileSync(join(cli.home, "last.jsonl"), "the last export");
  expect((await cli.muster(["export", "last.jsonl"], worker)).stderr).toMatch(/forbidden/);
  expect(readFileSync(join(cli.home, "last.jsonl"), "utf8")).toBe("the last export");
  expect((await cli.muster(["export", "no/such/folder.jsonl"])).stderr).toMatch(/^error: Cannot write/);
  expect((await cli.muster(["export", "tasks.csv"])).stderr).toMatch(/Add --csv tasks/);
  expect(readdirSync(cli.home).filter((name) => name.endsWith(".partial"))).toEqual([]);
  expect(await cli.board.db.prepare("select kind from upkeep").raw()).toEqual([]);
});

test("no cell of a CSV export is a formula, and other text is as it was", async () => {
  const formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "\n=1", "  =1", "＝1", "\u200b=1"];
  const texts = [...formulas, 'Plain, "quoted"\nand é', "a = b"];
  const tasks = texts.map((outcome, index) => ({ ref: `r${index}`, title: `=HYPERLINK(${index})`, outcome }));
  const filler = Array.from({ length: 200 }, (_, index) => ({ ref: `f${index}`, title: `Filler ${index}` }));
  await cli.admin.plan({ tasks });
  await cli.admin.plan({ tasks: filler });
  await worker.client.claim();

  const read = async (list) =>
    parse((await cli.muster(["export", "--csv", list])).stdout, { bom: true, columns: true });
  const rows = await read("tasks");
  const outcomes = rows.filter(({ title }) => title.startsWith("'=HYPERLINK")).map(({ outcome }) => outcome);
  const guarded = (text) => (formulas.includes(text) ? `'${text.replace(/[\t\r\n]/, "$&'")}` : text);
  expect(outcomes.toSorted()).toEqual(texts.map(guarded).toSorted());
  expect(rows.filter(({ title }) => title.startsWith("Filler"))).toHaveLength(200);
  expect((await read("allocations"))[0]).toMatchObject({ title: "'=HYPERLINK(0)", agent: "w1", endedAt: "" });
});
