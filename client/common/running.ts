import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { musterHome } from "./paths.ts";
import { readIfPresent, writePrivate } from "./private-files.ts";

/** A board that `muster serve` is serving for this user. */
export interface RunningBoard {
  url: string;
  /** Kept from sandboxed programs. */
  dataDir?: string;
  pid: number;
  mark?: string;
  startedAt: number;
}

/** In /proc/PID/stat, counted from the field after the state. */
const START_TIME_FIELD = 18;

const folder = (): string => join(musterHome(), "running");

/** Tells this user's live process from a later one with its id, where the system says when it started. */
function processMark(pid: number): string | undefined {
  try {
    if (!(pid > 0 && process.kill(pid, 0))) return undefined;
    const [state, ...fields] = readIfPresent(`/proc/${pid}/stat`)?.split(") ").at(-1)?.split(" ") ?? [];
    return state === "Z" ? undefined : (fields[START_TIME_FIELD] ?? "alive");
  } catch {
    return undefined;
  }
}

/** Tells this user's other commands where this process serves a board, and returns the function that takes it back. */
export function announceBoard(url: string, dataDir: string): () => void {
  const path = join(folder(), `${new URL(url).port}.json`);
  const board: RunningBoard = { url, dataDir, pid: process.pid, mark: processMark(process.pid), startedAt: Date.now() };
  writePrivate(path, JSON.stringify(board));
  return () => rmSync(path, { force: true });
}

/** Newest first. A killed server leaves its record behind, and anything may listen on its port by now. */
export function runningBoards(): RunningBoard[] {
  const names = existsSync(folder()) ? readdirSync(folder()).filter((name) => name.endsWith(".json")) : [];
  return names
    .map((name): RunningBoard => JSON.parse(readIfPresent(join(folder(), name)) ?? "{}"))
    .filter(({ pid, mark }) => mark !== undefined && processMark(pid) === mark)
    .sort((a, b) => b.startedAt - a.startedAt);
}

export function isRunning(pid: number): boolean {
  return processMark(pid) !== undefined;
}
