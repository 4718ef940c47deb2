import { createHash } from "node:crypto";
import type { Methods } from "../sdk/methods.ts";
import { EarlyCopy, type Page, type ReadPage, type Shelf } from "./early-copy.ts";
import { type Header, MARK, type Trailer } from "./format.ts";

/** Each round before the freeze reads what changed during the one before, so they soon get short. */
const EARLY_ROUNDS = 4;
const FEW_PAGES = 20;

export interface ExportOptions {
  /** Hears of the rows read so far. One that changed meanwhile counts again. */
  onProgress?: (rows: number) => void;
  onFreeze?: () => void;
  onThaw?: () => void;
  /** Hears how many rows the export holds. */
  onEnd?: (rows: number) => void;
  /** Where pages wait until the thaw; in memory by default. */
  shelf?: Shelf;
  signal?: AbortSignal;
}

/**
 * The text of an export, a page at a time. The large tables are copied while the board is at work, and writes are
 * frozen only while what has changed since is read. The log is read after the thaw, up to where it stood.
 */
export async function* exportBoard(board: Methods, options: ExportOptions = {}): AsyncGenerator<string> {
  const { signal, shelf = (text) => () => text } = options;
  let fetched = 0;
  const copy = new EarlyCopy(shelf, (rows) => {
    fetched += rows;
    options.onProgress?.(fetched);
  });
  const survey: Methods["surveyExport"] = (input) => board.surveyExport(input, { signal });
  for (let round = 0; round < EARLY_ROUNDS; round += 1)
    if ((await copy.catchUp(survey, (input) => board.copyExport(input, { signal }))) <= FEW_PAGES) break;

  options.onFreeze?.();
  const { id, format, schema, exportedAt, prunings, tables } = await board.startExport({}, { signal });
  const read: ReadPage = (input) => board.readExport({ id, prunings, ...input }, { signal });
  try {
    await copy.catchUp(survey, read);
    // These come last, since only a read can tell that the freeze has held.
    for (const { name, last, appendOnly } of tables)
      if (!appendOnly && !copy.pages.has(name)) await copy.add(read, name, last);
  } finally {
    // If this fails, the freeze expires by itself.
    await board.thawExport({ id }).catch(() => undefined);
    options.onThaw?.();
  }

  const layout = tables.map(({ name, columns }) => ({ name, columns }));
  const header = `${JSON.stringify({ file: MARK, format, schema, exportedAt, tables: layout } satisfies Header)}\n`;
  const hash = createHash("sha256").update(header);
  yield header;
  let rows = 0;
  for (const { name, last } of tables) {
    const pages: Iterable<Page> | AsyncIterable<Page> = copy.pages.get(name) ?? copy.read(read, name, 0, last, false);
    for await (const page of pages) {
      const text = page.text();
      hash.update(text);
      rows += page.rows;
      yield text;
    }
  }
  options.onEnd?.(rows);
  yield `${JSON.stringify({ rows, sha256: hash.digest("hex") } satisfies Trailer)}\n`;
}
