import { appendFileSync } from "node:fs";
import { excerpt } from "../../common/excerpt.ts";
import { asText } from "../../harnesses/fields.ts";
import type { RunEvent } from "../../harnesses/harness.ts";

const ENTRY_CHARS = 4_000;

function entryOf(event: RunEvent): string | undefined {
  if (event.type === "text") return event.text;
  if (event.type === "call") return `[${event.tool}] ${asText(event.input)}`;
  if (event.type === "result") return `[${event.error ? "error" : "result"}] ${event.text}`;
  if (event.type === "denied") return `[denied] ${event.tool}`;
  if (event.type === "compacted") return "[compacted]";
  if (event.type === "ending") return `[${event.ending.kind}] ${"detail" in event.ending ? event.ending.detail : ""}`;
  return undefined;
}

/** Adds an event to a task's log in words. A protocol's own lines are mostly noise to a person. */
export function logEvent(path: string, event: RunEvent): void {
  const entry = entryOf(event);
  try {
    if (entry) appendFileSync(path, `${excerpt(entry, ENTRY_CHARS)}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not end the run.
  }
}
