import { hash } from "node:crypto";
import { canonical } from "../protocol/canonical.ts";

const utf8 = new TextEncoder();

/** Such a value is the same as nothing but itself. */
function isPlain(value: unknown): boolean {
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  return !isPlain(a) && !isPlain(b) && canonical(a) === canonical(b);
}

export function sha256(text: string): string {
  return hash("sha256", text, "base64url");
}

/** 132 bits of a value's hash: enough to stand for it, and small in an index. */
export function fingerprint(value: unknown): string {
  return sha256(canonical(value)).slice(0, 22);
}

/** An own property: users' keys may be called `constructor`. */
export function own<Value>(record: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).toWellFormed()}…`;
}

export function byteLength(value: unknown): number {
  return utf8.encode(JSON.stringify(value)).length;
}

export function iso(ms: number): string;
export function iso(ms: number | null): string | null;
export function iso(ms: number | null): string | null {
  return ms === null ? null : new Date(ms).toISOString();
}

/** The first of the times that are present. */
export function earliest(...times: (number | null | undefined)[]): number | null {
  const present = times.filter((time) => typeof time === "number");
  return present.length > 0 ? Math.min(...present) : null;
}
