import { createHash } from "node:crypto";
import { basename, join, resolve } from "node:path";
import { musterHome } from "../common/paths.ts";

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

/** Holds the worktrees and logs of one repository, outside it. */
export function workFolder(dir: string): string {
  return resolve(musterHome(), "runs", `${basename(dir)}-${shortHash(dir)}`);
}

/** Holds the tokens of the agents that runners have made on one board. */
export function agentsFolder(url: string): string {
  return join(musterHome(), "runners", shortHash(url));
}
