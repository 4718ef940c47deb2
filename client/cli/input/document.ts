import { inputName, readText } from "../../common/text-file.ts";
import { UserError } from "../../common/user-error.ts";
import { finiteOnly } from "./values.ts";

/** One parser reads both JSON and YAML, and unlike `JSON.parse` it refuses a repeated key instead of losing one. */
export async function readDocument(path: string): Promise<unknown> {
  const [text, { parseDocument }] = await Promise.all([readText(path), import("yaml")]);
  try {
    const document = parseDocument(text, { merge: true, stringKeys: true });
    const [fault] = [...document.errors, ...document.warnings];
    if (fault) throw fault;
    return JSON.parse(JSON.stringify(document.toJS(), finiteOnly));
  } catch (error) {
    throw new UserError(`Cannot read ${inputName(path)} as JSON or YAML: ${(error as Error).message.trim()}`);
  }
}
