import { createReadStream } from "node:fs";
import { UserError } from "../../common/user-error.ts";
import { finiteOnly } from "./values.ts";

/** Well past the board's limit on a body, since YAML's comments and indents are not sent. */
const MAX_BYTES = 16 * 1024 * 1024;

function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** A file's text, or standard input's for `-`. */
export async function readText(path: string): Promise<string> {
  try {
    if (path === "-" && process.stdin.readableEnded) throw new Error("only one value can come from it");
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      bytes += chunk.length;
      if (bytes > MAX_BYTES) throw new Error("it is far more than the 1 MB that the board takes");
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw new UserError(`Cannot read ${nameOf(path)}: ${(error as Error).message}.`);
  }
}

/** One parser reads both JSON and YAML, and unlike `JSON.parse` it refuses a repeated key instead of losing one. */
export async function readDocument(path: string): Promise<unknown> {
  const [text, { parseDocument }] = await Promise.all([readText(path), import("yaml")]);
  try {
    const document = parseDocument(text, { merge: true, stringKeys: true });
    const [fault] = [...document.errors, ...document.warnings];
    if (fault) throw fault;
    return JSON.parse(JSON.stringify(document.toJS(), finiteOnly));
  } catch (error) {
    throw new UserError(`Cannot read ${nameOf(path)} as JSON or YAML: ${(error as Error).message.trim()}`);
  }
}
