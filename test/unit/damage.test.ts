import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { checkExport } from "../../client/backup/check.ts";
import { exportCsv } from "../../client/backup/csv.ts";
import { fileSource } from "../../client/backup/files.ts";
import { UserError } from "../../client/common/user-error.ts";
import { expectWholeDatabase } from "../../client/local/damage.ts";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "muster-damage-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const header = JSON.stringify({ file: "muster-export", format: 1, schema: "0001_seed.sql", tables: [] });
const packed = gzipSync(`${header}\n`);

test.each([
  [packed.subarray(0, -12), /is cut off/],
  [Buffer.from(header), /is not gzip/],
])("a compressed export that is not whole says why: %#", async (bytes, cause) => {
  const path = join(scratch(), "board.jsonl.gz");
  writeFileSync(path, bytes);
  const error = await checkExport(fileSource(path)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(cause);
});

test("a database that is empty, cut off or something else is refused, and a whole one is not", () => {
  const dataDir = scratch();
  expectWholeDatabase(dataDir);
  mkdirSync(join(dataDir, "d1/object"), { recursive: true });
  const whole = Buffer.alloc(3 * 4_096);
  whole.write("SQLite format 3\0");
  whole.writeUInt16BE(4_096, 16);
  whole.writeUInt32BE(3, 28);
  const opening = (bytes) => () => {
    writeFileSync(join(dataDir, "d1/object", `${"a".repeat(64)}.sqlite`), bytes);
    expectWholeDatabase(dataDir);
  };
  expect(opening(whole)).not.toThrow();
  expect(opening("")).toThrow(/is empty.*muster restore/);
  expect(opening(whole.subarray(0, 5_000))).toThrow(/is cut off: it has 5000 of its 12288 bytes/);
  expect(opening("Something else altogether.")).toThrow(/is not a database/);
});

test.each([",", ";", "\t"])("no cell is a formula where a spreadsheet splits at %j", async (delimiter) => {
  const titles = ["=1+1", "a;=1+1", 'a;"=1+1"', "a; @SUM(1)", "a\n+1", "a\t-1", "a;;＝1", "Plain; and 1-2"];
  const allocations = titles.map((title) => ({ task: { title }, why: { summary: title } }));
  const board = { listAllocations: async () => ({ allocations, nextPage: null }) };
  const text = (await Array.fromAsync(exportCsv(board, "allocations"))).join("");
  const cells = delimiter === "," ? parse(text, { bom: true }).flat() : text.split(new RegExp(`[${delimiter}\r\n]`));
  expect(cells.filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
  expect(text).toContain('"Plain; and 1-2"');
});
