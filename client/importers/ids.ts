import { createHash } from "node:crypto";

export function digest(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 8);
}

/** An id for a record that has none, the same on every run. */
export function madeUpId(title: string, context = ""): string {
  const words = title.normalize("NFC").toLowerCase().replace(/\s+/g, " ").trim();
  const slug = (words.match(/[\p{L}\p{N}]{1,20}/gu) ?? []).slice(0, 4);
  return [...slug, digest(words, context.toLowerCase())].join("-");
}

/** Whether an id is one that `madeUpId` gives, with or without a suffix. */
export function isMadeUp(id: string): boolean {
  return /^([\p{L}\p{N}]{1,20}-){0,4}[\da-f]{8}(~|$)/u.test(id) && !/^([A-Z]+-)?\d+$/.test(id);
}
