import { print, styled, warn } from "../common/terminal/print.ts";
import { safeLine } from "../common/terminal/safe.ts";

const LINE_CHARS = 300;

/** One line of the night's record, on standard output. */
export function say(who: string, text: string): void {
  const line = text.length > LINE_CHARS ? `${text.slice(0, LINE_CHARS).toWellFormed()}…` : text;
  print([styled("dim", new Date().toTimeString().slice(0, 9)), styled("bold", who), ` ${safeLine(line)}`]);
}

export function warning(text: string): void {
  warn([styled("yellow", "warning: "), safeLine(text)]);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
