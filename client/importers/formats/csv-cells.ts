import { UserError } from "../../common/user-error.ts";
import { type Column, NOTHING } from "../columns.ts";
import type { Row } from "./csv-table.ts";

/** One row's cells by field. It remembers which were read, so that the rest can be kept as text. */
export class Cells {
  readonly row: Row;
  readonly #header: string[];
  readonly #columns: Record<Column, number[]>;
  readonly #read = new Set<number>();

  constructor(row: Row, header: string[], columns: Record<Column, number[]>) {
    this.row = row;
    this.#header = header;
    this.#columns = columns;
  }

  peek(column: Column): string[] {
    return this.#columns[column]
      .map((place) => this.row.cells[place] ?? "")
      .filter((cell) => cell && !NOTHING.test(cell));
  }

  all(column: Column): string[] {
    for (const place of this.#columns[column]) this.#read.add(place);
    return this.peek(column);
  }

  /** From the best of the columns that may hold it. */
  one(column: Column): string {
    const place = this.#columns[column][0] ?? -1;
    this.#read.add(place);
    return this.row.cells[place] ?? "";
  }

  /** The headings and values of the cells that hold something. */
  filled(keep: (place: number) => boolean = () => true): [string, string][] {
    return this.row.cells.flatMap((cell, place): [string, string][] =>
      cell && keep(place) ? [[this.#header[place] || `Column ${place + 1}`, cell]] : [],
    );
  }

  /** The cells of a field, each with its heading. */
  headed(column: Column): [string, string][] {
    return this.#columns[column].map((place) => [this.#header[place] ?? "", this.row.cells[place] ?? ""]);
  }

  unread(): [string, string][] {
    return this.filled((place) => !this.#read.has(place));
  }

  refuse(column: Column, advice: string): never {
    throw new UserError(`Line ${this.row.line} has ${JSON.stringify(this.peek(column)[0])} for ${column}. ${advice}`);
  }
}
