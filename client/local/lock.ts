import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { readIfPresent } from "../common/private-files.ts";
import { UserError } from "../common/user-error.ts";
import { openSqlite } from "./sqlite.ts";

const SQLITE_BUSY = 5;

/**
 * Takes a data folder for this process, and returns the function that gives it back. SQLite is here only as Node's
 * one way to an operating system's file lock, which ends with its process and so is never stale.
 */
export function lockFolder(folder: string): () => void {
  const pidPath = join(folder, "server.pid");
  let lock: DatabaseSync | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    lock = openSqlite(join(folder, "server.lock"));
    lock.exec("pragma journal_mode = memory; begin immediate");
    writeFileSync(pidPath, String(process.pid));
  } catch (error) {
    lock?.close();
    throw new UserError(
      (error as { errcode?: number }).errcode === SQLITE_BUSY
        ? `The data folder ${folder} is in use by process ${readIfPresent(pidPath) ?? "unknown"}. Stop that board, or pass another --data.`
        : `Cannot take the data folder ${folder}: ${(error as Error).message}`,
    );
  }
  return () => {
    if (lock.isOpen) lock.close();
  };
}
