import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../common/user-error.ts";

const MAGIC = "SQLite format 3\0";
const HEADER_BYTES = 100;

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** What SQLite's file header gives away. While a write-ahead log has pages, the file need not have them yet. */
function faultOf(path: string): string | undefined {
  const size = sizeOf(path);
  if (size === 0) return "is empty";
  const header = Buffer.alloc(HEADER_BYTES);
  const file = openSync(path, "r");
  readSync(file, header);
  closeSync(file);
  if (size >= MAGIC.length && header.toString("latin1", 0, MAGIC.length) !== MAGIC) return "is not a database";
  const whole = Math.max(HEADER_BYTES, header.readUInt16BE(16) * header.readUInt32BE(28));
  return size < whole && sizeOf(`${path}-wal`) === 0 ? `is cut off: it has ${size} of its ${whole} bytes` : undefined;
}

export function damagedBoard(what: string): UserError {
  return new UserError(
    `${what} Put back a copy of the data folder, or serve a new one with --data and run \`muster restore FILE\`.`,
  );
}

/** SQLite takes an empty file for a new database, so a board that has lost its data would start again unnoticed. */
export function expectWholeDatabase(dataDir: string): void {
  const folder = join(dataDir, "d1");
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const fault = /[0-9a-f]{64}\.sqlite$/.test(name) && faultOf(join(folder, name));
    if (fault) throw damagedBoard(`The board's database, ${join(folder, name)}, ${fault}.`);
  }
}
