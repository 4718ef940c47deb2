import { crc32 } from "node:zlib";
import type { Manifest } from "../../worker/protocol/operations/backup.ts";
import { UserError } from "../common/user-error.ts";
import type { Methods } from "../sdk/methods.ts";
import { type Checked, checkExport, type Source } from "./check.ts";
import { linesOf, splitRowLine } from "./format.ts";

// Well under D1's 2 MB for one value, even when every character takes three bytes. A larger row goes alone.
const CHUNK_CHARS = 500_000;

interface Chunk {
  offset: number;
  table: Manifest["tables"][number];
  rows: string[];
}

/** The rows after the first `skip`, in chunks of one table each. `marks` proves each to be the row that was checked. */
async function* chunksOf(source: Source, file: Checked, marks: number[], skip: number): AsyncGenerator<Chunk> {
  let chunk: Chunk | undefined;
  let chars = 0;
  let line = 0;
  for await (const text of linesOf(source())) {
    const offset = line - 1;
    line += 1;
    if (offset < skip || offset >= file.rows) continue;
    const found = splitRowLine(text);
    const table = file.tables.find(({ name }) => name === found?.table);
    if (!found || !table || crc32(text) !== marks[offset])
      throw new UserError("The file changed while it was being restored. Restore a whole export into this board.");
    if (chunk?.table !== table || chars + found.row.length > CHUNK_CHARS) {
      if (chunk) yield chunk;
      chunk = { offset, table, rows: [] };
      chars = 0;
    }
    chunk.rows.push(found.row);
    chars += found.row.length;
  }
  if (chunk) yield chunk;
}

/**
 * Checks a whole export, then loads it into an empty board. Run again after an interruption, it goes on
 * from where the board is. `already` says that the board had all of this file before.
 */
export async function restoreBoard(
  board: Methods,
  source: Source,
  onProgress?: (loaded: number, of: number) => void,
): Promise<Checked & { already: boolean }> {
  const marks: number[] = [];
  const file = await checkExport(source, ({ line }) => marks.push(crc32(line)));
  const { format, schema, tables, sha256: checksum, rows } = file;
  const started = await board.startRestore({ format, schema, tables, checksum });
  if (started.complete) return { ...file, already: true };
  for await (const chunk of chunksOf(source, file, marks, started.loaded)) {
    const { loaded } = await board.loadRestore({ checksum, ...chunk });
    onProgress?.(loaded, rows);
  }
  for (let complete = false; !complete; ) ({ complete } = await board.finishRestore({ checksum, rows }));
  return { ...file, already: false };
}
