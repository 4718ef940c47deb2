import { UserError } from "../common/user-error.ts";
import type { Note } from "./backlog.ts";
import { Fields, isObject } from "./fields.ts";

/** One value of a JSON array, or one line of JSON Lines. */
export interface JsonItem {
  at: string;
  /** Undefined when the line is not JSON. */
  value: unknown;
  original: string;
}

export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`It is not valid JSON. ${(error as Error).message}.`);
  }
}

/** Whether it is JSON objects, one to a line. Other lines may be a title, a merge's markers or cut off. */
export function isJsonLines(text: string): boolean {
  const lines = text.split("\n").filter((line) => /^\s*[[{]/.test(line));
  // A damaged document can have whole objects on some of its lines too.
  const opensDocument = /^\s*\[|[[{]\s*$/.test(lines[0] ?? "");
  return !opensDocument && lines.some((line) => isObject(tryJson(line)));
}

/** Some commands and APIs put their list in an envelope, as in `{ "issues": […], "total": 3 }`. */
function unwrapped(whole: unknown): unknown {
  const fields = new Fields(whole);
  const list = fields.get("issues", "items", "data");
  return Array.isArray(list) && !fields.has("id") ? list : whole;
}

export function jsonItems(text: string): JsonItem[] {
  const whole = tryJson(text) ?? (isJsonLines(text) ? undefined : parseJson(text));
  if (whole !== undefined)
    return [unwrapped(whole)]
      .flat(2)
      .map((value, index) => ({ at: `item ${index + 1}`, value, original: JSON.stringify(value) }));
  return text
    .split("\n")
    .map((line, index) => ({ at: `line ${index + 1}`, value: tryJson(line), original: line.trim() }))
    .filter(({ original }) => original !== "");
}

export function notATask({ at, value, original }: JsonItem): Note {
  return { kind: "not_a_task", at, detail: `${value === undefined ? "not valid JSON: " : ""}${original.slice(0, 80)}` };
}
