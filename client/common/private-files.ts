import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import writeAtomically from "write-file-atomic";

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Writes a file that only this user can read, whole or not at all. */
export function writePrivate(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A hook writes on every tool call, and cannot wait for the disk.
  writeAtomically.sync(path, text, { mode: 0o600, fsync: false });
}
