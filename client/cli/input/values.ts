import type { Json } from "../../../worker/protocol/common.ts";
import { expectNoLongInteger, INEXACT } from "../../../worker/protocol/integers.ts";
import { UserError } from "../../common/user-error.ts";

export type Fields = Record<string, unknown>;

/** The most digits that a double always keeps. */
const EXACT_DIGITS = 15;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseNumber(text: string): number {
  if (/^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new UserError(`"${text}" is not a number.`);
}

/** JSON has no infinity, and `JSON.stringify` would send it as null, which deletes. */
export function finiteOnly(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${value} is not a finite number`);
  return value;
}

export function parseJson(text: string): Json {
  try {
    expectNoLongInteger(text);
    return JSON.parse(text, finiteOnly);
  } catch (error) {
    throw new UserError(`it is not JSON: ${(error as Error).message}.`);
  }
}

function opensJson(text: string): boolean {
  return /^\s*[[{]/.test(text);
}

/** A task's input or output. A program will read it, so broken JSON must not pass as text. */
export const DATA_READER = {
  value: "json",
  parse: (text: string): Json => (opensJson(text) ? parseJson(text) : parseLoose(text)),
};

/** JSON where it is that, and otherwise text. A commit such as 1234e56, or an id too long for a double, stays text. */
export function parseLoose(text: string): Json {
  try {
    const value = parseJson(text);
    const exact = /^-?[\d.]+$/.test(text) && text.replace(/^[-0.]+|\./g, "").length <= EXACT_DIGITS;
    return typeof value === "number" && !exact && String(value) !== text ? text : value;
  } catch (error) {
    // Taking all of it for text would hide the slip.
    if (opensJson(text) && (error as Error).message.includes(INEXACT)) throw error;
    return text;
  }
}

/** Splits `KEY=VALUE` at its first equals sign. */
export function splitPair(text: string, form = "KEY=VALUE"): [string, string] {
  const at = text.indexOf("=");
  if (at < 1) throw new UserError(`write ${form}, not "${text}".`);
  return [text.slice(0, at), text.slice(at + 1)];
}

/** Adds to a list, which a file or an earlier flag may have begun. */
export function append(input: Fields, field: string, ...items: unknown[]): void {
  input[field] = [input[field] ?? [], items].flat();
}

/** Adds keys to an object, which a file or an earlier flag may have begun. */
export function merge(input: Fields, field: string, keys: Fields): void {
  const before = input[field];
  input[field] = { ...(isFields(before) && before), ...keys };
}
