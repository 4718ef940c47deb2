import {
  createReadStream,
  createWriteStream,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline as pipe, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { UserError } from "../common/user-error.ts";
import type { Source } from "./check.ts";
import type { Shelf } from "./early-copy.ts";

/** An error of the file system or of zlib as a message; any other as it is. */
function explained(error: unknown, doing: string): unknown {
  const { errno, message } = error as NodeJS.ErrnoException;
  return errno === undefined ? error : new UserError(`Cannot ${doing}: ${message}.`);
}

/** Runs `use` with the path of a scratch file that only this user can read. */
export async function withScratchFile<Value>(use: (path: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), "muster-export-"));
  try {
    return await use(join(folder, "board.jsonl"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs `use` with a shelf that keeps an export's pages on disk, so that a large board needs no more memory. */
export function withShelf<Value>(use: (shelf: Shelf) => Promise<Value>): Promise<Value> {
  return withScratchFile((path) => {
    let pages = 0;
    return use((text) => {
      pages += 1;
      const page = `${path}.${pages}`;
      writeFileSync(page, text);
      return () => readFileSync(page, "utf8");
    });
  });
}

/** Writes a file whole or not at all, so that a failed export never replaces a good one. `.gz` compresses. */
export async function saveFile(path: string, text: AsyncIterable<string> | Readable): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
      throw new UserError(`${path} is not a plain file. Name a file, or none for standard output.`);
    const file = createWriteStream(partial, { mode: 0o600, flush: true });
    await (path.endsWith(".gz") ? pipeline(text, createGzip(), file) : pipeline(text, file));
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw explained(error, `write ${path}`);
  }
}

export function fileSource(path: string): Source {
  return async function* () {
    try {
      if (!statSync(path).isFile()) throw new UserError(`${path} is not a plain file. To restore from a pipe, name -.`);
      const file = createReadStream(path);
      // Iterating reports an error of either stream, so the callback has nothing to do.
      yield* (path.endsWith(".gz") ? pipe(file, createGunzip(), () => {}) : file).setEncoding("utf8");
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === "Z_BUF_ERROR") throw new UserError(`${path} is cut off: its compressed data ends early.`);
      if (code === "Z_DATA_ERROR") throw new UserError(`${path} is damaged, or is not gzip: ${message}.`);
      throw explained(error, `read ${path}`);
    }
  };
}
