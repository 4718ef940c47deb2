import { type Line, type Styled, styled } from "./print.ts";
import { safeText } from "./safe.ts";

export type Detail = [label: string, value: string | number | Styled | string[] | false | null | undefined];

/** Labels and values in two columns, leaving out what is empty. Every line is indented, so none can pose as a label. */
export function details(rows: Detail[]): Line[] {
  const filled = rows.flatMap(([label, value]) => {
    if (!value && value !== 0) return [];
    const joined = Array.isArray(value) ? value.join("\n") : value;
    const { text, style } = typeof joined === "object" ? joined : styled(undefined, String(joined));
    return text ? [{ label, lines: safeText(text).split("\n"), style }] : [];
  });
  const width = filled.reduce((widest, { label }) => Math.max(widest, label.length), 0) + 2;
  return filled.flatMap(({ label, lines, style }) =>
    lines.map((line, at) => [styled("dim", (at === 0 ? label : "").padEnd(width)), styled(style, line)]),
  );
}

/** The last line of a reply, which says what to do now. */
export function next(advice: string): Line {
  return [styled("bold", "next: "), advice];
}
