import { diffArrays } from "diff";
import { excerpt } from "../../../common/excerpt.ts";
import { asText } from "../../../git/objects.ts";

/** A stretch of a file that the work changed, or left alone. `line` counts from 1 in the work's version. */
export interface Hunk {
  line: number;
  removed: string[];
  added: string[];
  /** The unchanged lines before it. */
  lead: string[];
}

/** A changed file. Its path and texts are bytes. */
export interface Edit {
  path: string;
  status: "added" | "removed" | "changed";
  before: string;
  after: string;
  hunks: Hunk[];
}

export interface Finding {
  path: string;
  /** Goes on from the path, as in "is removed". */
  what: string;
  hunks: Hunk[];
}

/** Past this many changed lines, a file counts as rewritten whole. Comparing costs their square. */
const MOST_EDITS = 2_000;
const SHOWN = { files: 8, lines: 12, lineChars: 160 };

export function findHunks(before: string, after: string): Hunk[] {
  const lines = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));
  const [old, now] = [lines(before), lines(after)];
  const parts = old.length > 0 && now.length > 0 && diffArrays(old, now, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ line: 1, removed: old, added: now, lead: [] }];
  const hunks: Hunk[] = [];
  let open: Hunk = { line: 1, removed: [], added: [], lead: [] };
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (hunks.at(-1) !== open) hunks.push(open);
      open[added ? "added" : "removed"] = value;
    } else open = { line: open.line + open.added.length + value.length, removed: [], added: [], lead: value };
  }
  return hunks;
}

export function describeFindings(findings: Finding[]): string {
  const shown = findings.slice(0, SHOWN.files).flatMap(({ path, what, hunks }) => {
    const lines = hunks.flatMap(({ removed, added }) => [
      ...removed.map((line) => `- ${line}`),
      ...added.map((line) => `+ ${line}`),
    ]);
    const rest = lines.length > SHOWN.lines ? [`and ${lines.length - SHOWN.lines} more lines`] : [];
    const quoted = lines.slice(0, SHOWN.lines).map((line) => excerpt(asText(line).slice(0, SHOWN.lineChars), 200));
    const name = asText(path)
      .replace(/\p{Cc}/gu, "?")
      .slice(-SHOWN.lineChars);
    return [
      `${name}${hunks[0] ? `:${hunks[0].line}` : ""} ${what}`,
      ...[...quoted, ...rest].map((line) => `  ${line}`),
    ];
  });
  const more = findings.length > SHOWN.files ? [`and ${findings.length - SHOWN.files} more`] : [];
  return [...shown, ...more].join("\n").slice(0, 12_000).toWellFormed();
}
