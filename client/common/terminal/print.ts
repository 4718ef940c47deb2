import { styleText } from "node:util";
import { safeJson, safeText } from "./safe.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan";

/** Colour travels beside text and never inside it, so all text can be made safe at the moment it is written. */
export interface Styled {
  text: string;
  style?: Style;
}

/** One line or paragraph, whole or in pieces. */
export type Line = string | Styled | (string | Styled)[];

export function styled(style: Style | undefined, text: string): Styled {
  return { text, style };
}

export function render(line: Line, stream: NodeJS.WriteStream): string {
  if (Array.isArray(line)) return line.map((piece) => render(piece, stream)).join("");
  if (typeof line === "string") return safeText(line);
  const text = safeText(line.text);
  return line.style && stream.isTTY ? styleText(line.style, text, { stream }) : text;
}

// A reader that has had enough, such as `head`, is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

/** Something that stays at the foot of the terminal, and must make way for each write. */
export const footer: { clear?: () => void } = {};

function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  footer.clear?.();
  stream.write(lines.map((line) => `${render(line, stream)}\n`).join(""));
}

/**
 * Writes lines to standard output, made safe for a terminal.
 *
 * @example print([styled("green", "done"), " ", task.title], ...table(["ID", "TITLE"], rows));
 */
export function print(...lines: Line[]): void {
  write(process.stdout, lines);
}

/** The same for more lines than fit in a call's arguments. */
export function printLines(lines: Line[]): void {
  write(process.stdout, lines);
}

/** The same on standard error, for progress and warnings. */
export function warn(...lines: Line[]): void {
  write(process.stderr, lines);
}

/** Indented on a terminal and one line elsewhere. */
export function printJson(value: unknown): void {
  print(safeJson(value, process.stdout.isTTY ? 2 : undefined));
}
