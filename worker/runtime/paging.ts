import { DEFAULT_PAGE_SIZE } from "../protocol/common.ts";
import { refuseField } from "../rules/refusal.ts";

/** A page is read with one row more than it shows, to learn whether another follows. */
export function rowsToRead(input: { limit?: number }): number {
  return (input.limit ?? DEFAULT_PAGE_SIZE) + 1;
}

export function pageOf<Row>(
  rows: Row[],
  input: { limit?: number },
  place: (row: Row) => string | number,
): { rows: Row[]; nextPage: string | null } {
  const shown = rows.slice(0, rowsToRead(input) - 1);
  return { rows: shown, nextPage: rows.length > shown.length ? String(place(shown.at(-1) as Row)) : null };
}

/** The numbers in a `page` that `pageOf` made from `parts` of them, joined by dots. */
export function placeIn(page: string | undefined, parts = 1): number[] {
  if (page === undefined) return [];
  const numbers = page.split(".");
  if (numbers.length !== parts || !numbers.every((part) => /^\d{1,15}$/.test(part))) {
    refuseField("invalid", "page", "pass the nextPage of the previous reply.");
  }
  return numbers.map(Number);
}
