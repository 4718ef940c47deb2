import { createHash } from "node:crypto";
import { beforeEach, expect, test } from "vitest";
import { checkExport } from "../../../client/backup/check.ts";
import { restoreBoard } from "../../../client/backup/restore.ts";
import { newBoard, refusal } from "../../support/board.ts";
import { exportText, restoreText, rowLines } from "../../support/exports.ts";
import { fillBoard } from "../../support/rich-board.ts";

let text;
let token;
let board;

beforeEach(async () => {
  if (!text) {
    const source = await newBoard();
    token = (await fillBoard(source)).agents.w1.token;
    text = await exportText(source.admin);
  }
  board = await newBoard();
});

/** The export with its text edited, and a checksum to match. */
function forged(edit) {
  const body = edit(text.slice(0, text.lastIndexOf('{"rows":')));
  const sha256 = createHash("sha256").update(body).digest("hex");
  return `${body}${JSON.stringify({ rows: body.split("\n").length - 2, sha256 })}\n`;
}

/** A client whose connection breaks for good at its nth call of an operation, once the board has acted on it. */
function breaking(name, nth) {
  let calls = 0;
  const method = async (input) => {
    const reply = await board.admin[name](input);
    calls += 1;
    return calls === nth ? Promise.reject(new Error("broken")) : reply;
  };
  return { ...board.admin, [name]: method };
}

test("a file that is cut off anywhere, or altered, is refused whole", async () => {
  const lineEnds = [...text.trimEnd().matchAll(/\n/g)].map(({ index }) => index + 1);
  for (const length of [30, ...lineEnds, ...lineEnds.map((end) => end + 9), text.length - 2])
    await expect(restoreText(board.admin, text.slice(0, length)), `${length}`).rejects.toThrow(/cut off/);
  for (const [damaged, message] of [
    ["", /empty/],
    ['{"id":"bd-1","title":"A bead"}\n', /not a Muster export/],
    [text.replace("Refund", "Return"), /checksum/],
    [text.replace(`${rowLines(text)[5]}\n`, ""), /was written with/],
    [text.replace(rowLines(text)[5], "oops"), /damaged at line 7/],
    [text + text, /damaged/],
    [text.replace('"format":1', '"format":2'), /format 2.*Upgrade/],
    [forged((body) => body.replace(/"schema":"\d+/, '"schema":"9999')), /later release/],
    [forged((body) => body.replace('"columns":["', '"columns":["colour","')), /no column colour/],
    [forged((body) => body.replace('"tables":[', '"tables":[{"name":"upkeep","columns":["id"]},')), /no table upkeep/],
  ])
    await expect(restoreText(board.admin, damaged)).rejects.toThrow(message);
  expect(await board.admin.listEvents()).toMatchObject({ head: 0 });
  expect((await board.admin.listAgents()).agents).toHaveLength(1);
});

test("a byte order mark, CRLF and any split into chunks change nothing", async () => {
  const saved = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(await checkExport(() => saved.match(/[\s\S]{1,97}/gu))).toEqual(await checkExport(() => [text]));
});

test("a board that has data refuses a restore", async () => {
  await board.add("Already here");
  expect((await refusal(restoreText(board.admin, text))).detail).toMatch(/not empty/);
  expect((await board.admin.listTasks()).tasks).toHaveLength(1);
});

test.each([
  ["startRestore", 1],
  ["loadRestore", 4],
  ["finishRestore", 1],
])("interrupted in %s, the board serves nothing until the restore is run again", async (name, nth) => {
  await expect(restoreText(breaking(name, nth), text)).rejects.toThrow("broken");
  for (const call of [board.admin.listTasks, board.admin.startExport, board.admin.recover, board.connect(token).claim])
    expect(await refusal(call())).toMatchObject({ code: "unavailable", reason: "restoring" });
  expect(await (await board.fetch("/healthz")).json()).toMatchObject({ status: 503, reason: "restoring" });

  expect(await restoreText(board.admin, text)).toMatchObject({ already: false });
  expect(await restoreText(board.admin, text)).toMatchObject({ already: true });
  expect(rowLines(await exportText(board.admin))).toEqual(rowLines(text));
});

test("rows that are sent twice are loaded once", async () => {
  const loadRestore = (input) => board.admin.loadRestore(input).then(() => board.admin.loadRestore(input));
  await restoreText({ ...board.admin, loadRestore }, text);
  expect(rowLines(await exportText(board.admin))).toEqual(rowLines(text));
});

test("a restore that fails half-way never opens the board, and another file replaces it", async () => {
  const event = rowLines(text).find((line) => line.startsWith('{"table":"events"'));
  const repeated = forged((body) => `${body}${event}\n`);
  expect((await refusal(restoreText(board.admin, repeated))).detail).toMatch(/does not fit the table events/);
  const dangling = forged((body) =>
    body.replace('{"table":"cursors","row":{"agent":"w1"', '{"table":"cursors","row":{"agent":"nobody"'),
  );
  expect((await refusal(restoreText(board.admin, dangling))).detail).toMatch(/does not fit the table cursors/);
  const readings = [text, text.replace("Refund", "Return")];
  await expect(restoreBoard(board.admin, () => [readings.shift()])).rejects.toThrow(/changed while/);
  expect((await refusal(board.admin.listTasks())).reason).toBe("restoring");

  await restoreText(board.admin, text);
  expect(rowLines(await exportText(board.admin))).toEqual(rowLines(text));
});

test("a column or table that an older file lacks takes its default", async () => {
  const older = forged((body) =>
    body
      .replace('"started",', "")
      .replaceAll(/"started":\d,/g, "")
      .replace(/\{"name":"cursors","columns":\[.*?\]\},/, "")
      .replaceAll(/^\{"table":"cursors".*\n/gm, ""),
  );
  await restoreText(board.admin, older);
  expect(await board.db.prepare("select distinct started from tasks").raw()).toEqual([[0]]);
  expect((await board.connect(token).resume()).cursors).toEqual([]);
});
