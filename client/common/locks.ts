import { linkSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { dirname } from "node:path";
import { sleep } from "../sdk/time.ts";
import { readIfPresent } from "./private-files.ts";
import { isRunning } from "./running.ts";

export type Unlock = () => void;

const POLL_MS = 50;

/** Creates the file with this process's id already in it, unless it exists. */
function create(path: string): boolean {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, String(process.pid));
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

function isAbandoned(path: string): boolean {
  const holder = readIfPresent(path);
  const madeAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (holder === undefined || madeAt === undefined) return false;
  // After a restart of the machine, the id may be another program's.
  return madeAt < Date.now() - uptime() * 1000 || !isRunning(Number(holder));
}

/** Takes a lock that the processes of this machine share, if it is free or its holder has died. */
export function tryLock(path: string): Unlock | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (isAbandoned(path)) {
    // Of two that find it abandoned, the slower must not remove the lock that the faster has just made.
    const unlock = tryLock(`${path}.clearing`);
    if (unlock && isAbandoned(path)) rmSync(path);
    unlock?.();
  }
  return create(path) ? () => rmSync(path, { force: true }) : undefined;
}

/** Waits for a lock, and holds it while `work` runs. It throws if the signal aborts first. */
export async function withLock<Value>(path: string, work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
  let unlock = tryLock(path);
  while (!unlock) {
    await sleep(POLL_MS, signal);
    signal?.throwIfAborted();
    unlock = tryLock(path);
  }
  return work().finally(unlock);
}
