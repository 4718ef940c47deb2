import { join } from "node:path";
import type { Spend } from "../../worker/protocol/contract.ts";
import { musterHome } from "../common/paths.ts";
import { readIfPresent, writePrivate } from "../common/private-files.ts";
import { tryGit } from "../git/exec.ts";

/** What `muster up` remembers of a project between its starts. */
export interface NightRecord {
  /** The repository's first commit and the folder within it, which all clones share. */
  home: string;
  /** The house rules that came from muster.yaml, as against lessons and rules that were set on the board. */
  constraints: string[];
  /** The night that is under way, or that was cut off. */
  night?: { startedAt: string; spent: Required<Spend> };
}

/** A night that was cut off longer ago than this is over, and the next has a budget of its own. */
const LONGEST_NIGHT_MS = 18 * 3_600_000;

export function recordPath(project: string): string {
  return join(musterHome(), "nights", `${project}.json`);
}

export function readRecord(project: string): NightRecord | undefined {
  const text = readIfPresent(recordPath(project));
  return text === undefined ? undefined : JSON.parse(text);
}

export function saveRecord(project: string, record: NightRecord): void {
  writePrivate(recordPath(project), `${JSON.stringify(record)}\n`);
}

export function unfinishedNight(record: NightRecord | undefined, now = Date.now()): NightRecord["night"] {
  return record?.night && now - Date.parse(record.night.startedAt) < LONGEST_NIGHT_MS ? record.night : undefined;
}

export async function homeOf(dir: string): Promise<string> {
  const [first, prefix] = await Promise.all([
    tryGit(dir, ["rev-list", "--max-parents=0", "--first-parent", "HEAD"]),
    tryGit(dir, ["rev-parse", "--show-prefix"]),
  ]);
  return `${first.stdout.trim()}:${prefix.stdout.trim()}`;
}

/** Two repositories in folders of one name must not share a project: each would take the other's tasks. */
export async function isAnotherRepositorys(project: string, dir: string): Promise<boolean> {
  const home = readRecord(project)?.home;
  return home !== undefined && home !== (await homeOf(dir));
}
