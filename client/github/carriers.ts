import { PULL_BRANCH } from "../git/branches.ts";
import type { Bridge } from "./bridge.ts";
import type { Pull } from "./replies.ts";

/** The latest pull requests from a branch, newest first. */
export function pullsFrom({ github }: Bridge, branch: string): Promise<Pull[]> {
  return github.get("/pulls", { head: `${github.address.owner}:${branch}`, state: "all", per_page: 100 });
}

/**
 * The last pull request that has a pull request's work. A stacked one is merged into the branch below, whose pull
 * request must carry the work on. There is none if that had been closed by then, and the work has gone nowhere.
 */
export async function lastCarrier(bridge: Bridge, pull: Pull): Promise<Pull | undefined> {
  if (!pull.merged_at || !pull.base.ref.startsWith(PULL_BRANCH)) return pull;
  const carriers: Pull[] = [];
  for (const below of await pullsFrom(bridge, pull.base.ref)) {
    if (below.closed_at && Date.parse(below.merged_at ?? below.closed_at) <= Date.parse(pull.merged_at)) continue;
    const last = await lastCarrier(bridge, below);
    if (last) carriers.push(last);
  }
  return carriers.find(({ merged_at }) => merged_at) ?? carriers[0];
}
