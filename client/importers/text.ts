import { UserError } from "../common/user-error.ts";

const BOMS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** A file's text, with plain line ends. */
export function decode(bytes: Buffer, encoding?: string): string {
  const label = encoding ?? BOMS[bytes.toString("hex", 0, 2)] ?? "utf-8";
  let text: string;
  try {
    text = new TextDecoder(label, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) throw new UserError(`There is no encoding called ${label}.`);
    throw new UserError(
      `It is not ${label} text. Save it as UTF-8 text, or name its encoding: --encoding windows-1252.`,
    );
  }
  if (text.includes("\0"))
    throw new UserError("It holds NUL bytes. Save it as UTF-8 text or, if it is UTF-16, pass --encoding utf-16le.");
  return text.replace(/\r\n?/g, "\n");
}
