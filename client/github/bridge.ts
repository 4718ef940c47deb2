import type { Remote } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import type { Client } from "../sdk/index.ts";
import type { GitHub } from "./api.ts";
import type { Lease } from "./lease.ts";

/** `github` in muster.yaml, with its defaults filled in. */
export interface GitHubSettings {
  /** The label of the issues to work on. */
  issues?: string;
  pullRequests: "task" | "night" | false;
  /** The night's landing branch. */
  land: string;
}

/** What joins one project of a board to one repository on GitHub. */
export interface Bridge {
  /** An operator's. */
  board: Client;
  project: string;
  github: GitHub;
  repository: Repository & { remote: Remote };
  settings: GitHubSettings;
  lease: Lease;
  say: (text: string) => void;
  /** Says each text once. */
  warn: (text: string) => void;
}

/** Writes to GitHub, unless another machine has taken that job over. */
export async function write<Reply>({ lease, github }: Bridge, ...request: Parameters<GitHub["write"]>): Promise<Reply> {
  await lease.expectHeld();
  return github.write(...request);
}
