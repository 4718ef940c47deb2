import type { Output } from "../../worker/protocol/table.ts";
import type { Methods } from "../sdk/methods.ts";
import { rowLine } from "./format.ts";

/** Puts a page's text aside, and returns a function that gets it back. */
export type Shelf = (text: string) => () => string;

export interface Page {
  /** The position of its last row. It begins where the page before it ends. */
  end: number;
  stamp: number;
  rows: number;
  text: () => string;
}

export type ReadPage = (input: { table: string; after: number; last: number }) => Promise<Output<"readExport">>;

/** A copy of some of a board's tables, which is brought up to date by reading only the pages that have changed. */
export class EarlyCopy {
  readonly pages = new Map<string, Page[]>();
  readonly #shelf: Shelf;
  readonly #onRows: (rows: number) => void;

  constructor(shelf: Shelf, onRows: (rows: number) => void) {
    this.#shelf = shelf;
    this.#onRows = onRows;
  }

  async *read(read: ReadPage, table: string, from: number, last: number, shelve = true): AsyncGenerator<Page> {
    for (let after = from; after < last; ) {
      const { rows, next, stamp } = await read({ table, after, last });
      this.#onRows(rows.length);
      const text = rows.map((row) => `${rowLine(table, row)}\n`).join("");
      yield { end: next, stamp, rows: rows.length, text: shelve ? this.#shelf(text) : () => text };
      after = next;
    }
  }

  async add(read: ReadPage, table: string, last: number): Promise<void> {
    const pages: Page[] = [];
    for await (const page of this.read(read, table, 0, last)) pages.push(page);
    this.pages.set(table, pages);
  }

  /** Returns how many pages it had to read. */
  async catchUp(survey: Methods["surveyExport"], read: ReadPage): Promise<number> {
    const ends = Object.fromEntries([...this.pages].map(([table, pages]) => [table, pages.map(({ end }) => end)]));
    let fetched = 0;
    for (const { name, last, stamps } of (await survey({ ends })).tables) {
      const fresh: Page[] = [];
      const fetchTo = async (end: number): Promise<void> => {
        for await (const page of this.read(read, name, fresh.at(-1)?.end ?? 0, end)) {
          fresh.push(page);
          fetched += 1;
        }
      };
      for (const [index, page] of (this.pages.get(name) ?? []).entries()) {
        if (page.stamp === stamps[index]) fresh.push(page);
        else await fetchTo(page.end);
      }
      await fetchTo(last);
      this.pages.set(name, fresh);
    }
    return fetched;
  }
}
