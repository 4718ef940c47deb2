import { stripVTControlCharacters } from "node:util";
import { blanker } from "./secrets.ts";

const GAP = "\n[…]\n";
/** A program says most at its end, so the start gets only this share. */
const HEAD_SHARE = 0.2;

function cut(text: string, max: number): string {
  if (text.length <= max) return text;
  const head = Math.floor(max * HEAD_SHARE);
  return text.slice(0, head) + GAP + text.slice(head + GAP.length - max);
}

/** A program's output as the board may store it: no colours or secrets, and cut in the middle to `max` characters. */
export function excerpt(text: string, max: number): string {
  return cut(blanker()(stripVTControlCharacters(text)).replaceAll("\0", "").trim(), max).toWellFormed();
}

/** Keeps the start and the end of a stream of any length. */
export class Transcript {
  readonly #max: number;
  text = "";

  constructor(max = 64_000) {
    this.#max = max;
  }

  add(chunk: string): void {
    this.text += chunk;
    if (this.text.length > 2 * this.#max) this.text = cut(this.text, this.#max);
  }
}

export function lastLine(text: string): string {
  return text.trim().split("\n").at(-1) ?? "";
}

export function listPaths(paths: string[], max = 40): string {
  const more = paths.length > max ? ` and ${paths.length - max} more` : "";
  return paths.slice(0, max).join(", ") + more;
}
