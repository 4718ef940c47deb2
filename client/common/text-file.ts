import { createReadStream } from "node:fs";
import { UserError } from "./user-error.ts";

export interface TextOptions {
  /** 16 by default. */
  maxMegabytes?: number;
  /** UTF-8 by default. */
  encoding?: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "you may not read it",
};

export function inputName(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** A file's text, or standard input's for `-`, without a byte order mark. A failure is a `UserError` with its `cause`. */
export async function readText(path: string, { maxMegabytes = 16, encoding }: TextOptions = {}): Promise<string> {
  try {
    if (path === "-" && process.stdin.readableEnded) throw new Error("only one value can come from it");
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      bytes += chunk.length;
      if (bytes > maxMegabytes * 2 ** 20) throw new Error(`it is over the limit of ${maxMegabytes} MB`);
      chunks.push(chunk);
    }
    return new TextDecoder(encoding, { fatal: true }).decode(Buffer.concat(chunks));
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    const invalid = code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    const why = invalid ? `it is not ${encoding ?? "UTF-8"} text. Save it as UTF-8` : (CAUSES[code] ?? message);
    throw new UserError(`Cannot read ${inputName(path)}: ${why}.`, { cause });
  }
}
