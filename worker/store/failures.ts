import { Refusal } from "../rules/refusal.ts";

/** What a decision relied on changed before its commit. Nothing was written: load and decide again. */
export class Conflict extends Error {}

/** D1 failed in a way that may pass. A write that got this may still have committed. */
export class Transient extends Error {}

const CONFLICT = /guard_failed|UNIQUE constraint failed/;
/** The texts after which Cloudflare advises another try. */
const TRANSIENT = new RegExp(
  [
    "Network connection lost",
    "caused object to be reset",
    "reset because its code was updated",
    "transient issue on remote node",
    "exceeded its (memory|CPU time) limit and was reset",
    "client disconnected",
    "Replica disconnected from primary",
    "internal error; reference =",
  ].join("|"),
  "i",
);

/** Sorts D1's errors, which are only text. */
export function classify(error: unknown): unknown {
  const text =
    error instanceof Error ? `${error.message} ${error.cause instanceof Error ? error.cause.message : ""}` : "";
  if (CONFLICT.test(text)) return new Conflict();
  if (/overloaded/i.test(text))
    return new Refusal("unavailable", "The database is overloaded.", { retryAfterSeconds: 5 });
  if (TRANSIENT.test(text)) return new Transient();
  if (/free tier daily row/i.test(text)) {
    return new Refusal("unavailable", "The database has used its daily quota, which resets at midnight UTC.", {
      retryAfterSeconds: 900,
    });
  }
  if (/Exceeded maximum DB size|SQLITE_FULL/i.test(text)) {
    const hint = "An operator must run `muster prune --before DATE`, or free some of a local board's disk.";
    return new Refusal("unavailable", "The database is full.", { hint, retryAfterSeconds: 900 });
  }
  if (/SQLITE_CORRUPT|SQLITE_NOTADB/.test(text)) {
    const hint = "An operator must restore an export into a new board.";
    return new Refusal("unavailable", "The database is damaged.", { hint, retryAfterSeconds: 900 });
  }
  if (/SQLITE_TOOBIG/.test(text)) return new Refusal("too_large", "This change is too large to store at once.");
  return error;
}
