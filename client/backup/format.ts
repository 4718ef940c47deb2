// An export is JSON Lines: a header, one line for each row, and a trailer that proves the rest whole.
import type { Manifest } from "../../worker/protocol/operations/backup.ts";

export const MARK = "muster-export";

export interface Header extends Manifest {
  file: typeof MARK;
  exportedAt: string;
}

export interface Trailer {
  rows: number;
  /** Of every line before this one, each with a line feed. */
  sha256: string;
}

/** Rows stay as the text that the board wrote, so nothing in them is respelt on the way. */
export function rowLine(table: string, row: string): string {
  return `{"table":"${table}","row":${row}}`;
}

export function splitRowLine(line: string): { table: string; row: string } | undefined {
  const [start, table] = /^\{"table":"(\w+)","row":(?=\{)/.exec(line) ?? [];
  return start && table && line.endsWith("}}") ? { table, row: line.slice(start.length, -1) } : undefined;
}

/** Splits at line feeds alone: `readline` also splits at U+2028, which JSON strings may hold. */
export async function* linesOf(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    for (const line of lines) if (line.trim()) yield line.trim();
  }
  if (rest.trim()) yield rest.trim();
}
