import { parseTime } from "../common/times.ts";
import { UserError } from "../common/user-error.ts";
import { IMPORT_LIMITS, type Note } from "./backlog.ts";
import { Fields, isObject } from "./fields.ts";

/** One value of a JSON array, or one line of JSON Lines. */
export interface JsonItem {
  at: string;
  /** Undefined when the line is not JSON. */
  value: unknown;
  original: string;
}

/** Readers walk a document by recursion, so its depth is checked on the text. */
function expectShallowJson(text: string): void {
  let depth = 0;
  let quoted = false;
  for (const [mark] of text.matchAll(/\\.|["[\]{}]/g)) {
    if (mark === '"') quoted = !quoted;
    else if (!quoted && mark.length === 1) depth += "[{".includes(mark) ? 1 : -1;
    if (depth > IMPORT_LIMITS.depth)
      throw new UserError(`It is nested deeper than the limit of ${IMPORT_LIMITS.depth} levels.`);
  }
}

/** Of several records with one id, the one that was changed last. A merge or an overlap of pages leaves such. */
export function newestOnly(items: JsonItem[], idOf: (value: unknown) => string): JsonItem[] {
  const changedAt = ({ value }: JsonItem): number => parseTime(new Fields(value).text("updated_at"))?.getTime() ?? 0;
  const newest = new Map<string | JsonItem, JsonItem>();
  for (const item of items) {
    const key = idOf(item.value) || item;
    const other = newest.get(key);
    if (!other || changedAt(item) >= changedAt(other)) newest.set(key, item);
  }
  return [...newest.values()];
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

export function listItems(values: unknown[]): JsonItem[] {
  return values.map((value, index) => ({ at: `item ${index + 1}`, value, original: JSON.stringify(value) }));
}

/** A file of JSON or JSON Lines, as one value and as a list of records. */
export interface JsonFile {
  whole: unknown;
  items: JsonItem[];
}

export function readJson(text: string): JsonFile {
  const whole = tryJson(text) ?? (isJsonLines(text) ? undefined : parseJson(text));
  if (whole !== undefined) {
    expectShallowJson(text);
    return { whole, items: listItems([unwrapped(whole)].flat(2)) };
  }
  const items = text
    .split("\n")
    .map((line, index) => ({ at: `line ${index + 1}`, value: tryJson(line), original: line.trim() }))
    .filter(({ original }) => original !== "");
  for (const { value, original } of items) if (value !== undefined) expectShallowJson(original);
  return { whole: items.flatMap(({ value }) => value ?? []), items };
}

export function notATask({ at, value, original }: JsonItem): Note {
  return { kind: "not_a_task", at, detail: `${value === undefined ? "not valid JSON: " : ""}${original.slice(0, 80)}` };
}
