import { createHash } from "node:crypto";
import { EXPORT_FORMAT, manifest } from "../../worker/protocol/operations/backup.ts";
import { UserError } from "../common/user-error.ts";
import { type Header, linesOf, MARK, splitRowLine, type Trailer } from "./format.ts";

/** Opens an export's text from its start. A restore reads it twice. */
export type Source = () => AsyncIterable<string> | Iterable<string>;

export interface Checked extends Header, Trailer {
  /** Rows by table. */
  counts: Record<string, number>;
  /** The `seq` of its last event. */
  head: number;
}

export interface CheckedRow {
  line: string;
  table: string;
  row: Record<string, unknown>;
}

function reject(why: string): never {
  throw new UserError(`${why} Nothing was restored.`);
}

function parsed(line: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}

function readHeader(line: string): Header {
  const { file, exportedAt, ...rest } = parsed(line) ?? {};
  if (file !== MARK) {
    if (line.startsWith(`{"file":"${MARK}"`)) reject("The file is cut off or damaged in its first line.");
    if (line.includes("\0")) reject("The file is not UTF-8 text. If it is compressed or UTF-16, convert it first.");
    reject("The file is not a Muster export. To bring in another tracker's tasks, use `muster import`.");
  }
  if (Number(rest.format) > EXPORT_FORMAT)
    reject(`The file is in format ${rest.format}, and this release reads up to ${EXPORT_FORMAT}. Upgrade Muster.`);
  const described = manifest.safeParse(rest).data ?? reject("The file is damaged in its first line.");
  return { file, exportedAt: String(exportedAt), ...described };
}

/** Reads a whole export, and refuses one that is cut off, altered, or no export at all. */
export async function checkExport(source: Source, onRow?: (row: CheckedRow) => void): Promise<Checked> {
  const lines = linesOf(source());
  const { value: first = reject("The file is empty.") } = await lines.next();
  const header = readHeader(first);
  const hash = createHash("sha256").update(`${first}\n`);
  const counts = new Map(header.tables.map(({ name }) => [name, 0]));
  let rows = 0;
  let head = 0;
  let last: string | undefined;
  for await (const line of lines) {
    if (last !== undefined) reject(`The file is damaged at line ${rows + 2}.`);
    const { table = "", row: text = "" } = splitRowLine(line) ?? {};
    const row = parsed(text);
    const count = counts.get(table);
    if (count === undefined || !row) {
      last = line;
      continue;
    }
    hash.update(`${line}\n`);
    counts.set(table, count + 1);
    rows += 1;
    if (table === "events") head = Number(row.seq);
    onRow?.({ line, table, row });
  }
  const trailer = parsed(last ?? "");
  if (typeof trailer?.sha256 !== "string") reject(`The file is cut off after ${rows} rows.`);
  if (trailer.rows !== rows) reject(`The file holds ${rows} rows, and was written with ${trailer.rows}.`);
  if (trailer.sha256 !== hash.digest("hex"))
    reject("The file has changed since it was written: its checksum is wrong.");
  return { ...header, rows, sha256: trailer.sha256, counts: Object.fromEntries(counts), head };
}
