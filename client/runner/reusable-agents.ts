// A scheduled workflow starts on a fresh disk, without the tokens of the agents that its last run made.
import type { Client } from "../sdk/index.ts";
import { allPages } from "../sdk/pages.ts";
import type { RunnerOptions, RunnerRole } from "./options.ts";

/** A runner that is alive asks for work far more often than this. */
const SILENT_MS = 15 * 60_000;

/** Such runs have agents with names of their own, so that they never take over those of a laptop that is asleep. */
export function isOnFreshDisk({ remote }: RunnerOptions): boolean {
  return remote !== undefined && process.env.GITHUB_ACTIONS === "true";
}

/** The agents of a role and a project that no runner has used of late. */
export async function unusedAgents(
  operator: Client,
  { role, project }: { role: RunnerRole; project?: string },
): Promise<Set<string>> {
  const pages = await allPages((paging) => operator.listAgents({ role, ...paging }));
  const unused = pages
    .flatMap(({ agents }) => agents)
    .filter(({ status, projects }) => status === "active" && projects.join() === (project ?? ""))
    .filter(({ lastSeenAt, createdAt }) => Date.now() - Date.parse(lastSeenAt ?? createdAt) > SILENT_MS);
  return new Set(unused.map(({ name }) => name));
}
