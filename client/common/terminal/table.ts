import widthOf from "string-width";
import { type Line, type Styled, styled } from "./print.ts";
import { safeLine } from "./safe.ts";

export type Cell = string | number | Styled | null | undefined;

const GAP = "  ";
const NARROWEST_LAST_COLUMN = 24;
const graphemes = new Intl.Segmenter();

function cut(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  let kept = "";
  for (const { segment } of graphemes.segment(text)) {
    if (widthOf(kept + segment) >= columns) break;
    kept += segment;
  }
  return `${kept}…`;
}

function tidy(cell: Cell): Styled {
  const { text, style } = typeof cell === "object" && cell ? cell : styled(undefined, String(cell ?? "-"));
  return styled(style, safeLine(text));
}

/** Aligned columns. Put free text last: only that column is cut, and only to fit a terminal. */
export function table(headings: string[], rows: Cell[][], columns = process.stdout.columns || Infinity): Line[] {
  const cells = [headings.map((heading) => styled("dim", heading)), ...rows].map((row) => row.map(tidy));
  const widths = headings
    .slice(0, -1)
    .map((_, column) => cells.reduce((widest, row) => Math.max(widest, widthOf(row[column]?.text ?? "")), 0));
  const room = Math.max(NARROWEST_LAST_COLUMN, columns - widths.reduce((sum, width) => sum + width + GAP.length, 0));
  return cells.map((row) =>
    row.flatMap((cell, column) => {
      const width = widths[column];
      if (width === undefined) return [styled(cell.style, cut(cell.text, room))];
      return [cell, " ".repeat(width - widthOf(cell.text)) + GAP];
    }),
  );
}
