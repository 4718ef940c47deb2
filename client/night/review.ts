import type { Night } from "../../worker/protocol/review.ts";
import type { Input } from "../../worker/protocol/table.ts";
import { findRoot, isAncestor } from "../git/exec.ts";
import type { Client } from "../sdk/index.ts";

/** Where a branch's landed work is, seen from this folder. */
export interface Delivery {
  branch: string;
  state: "merged" | "here" | "elsewhere";
}

export interface Review extends Night {
  project: string | undefined;
  deliveries: Delivery[];
}

async function locate(root: string | undefined, branch: string, commit: string): Promise<Delivery["state"]> {
  if (!root || !/^[0-9a-f]{40,64}$/.test(commit)) return "elsewhere";
  if (await isAncestor(root, commit, "HEAD")) return "merged";
  return (await isAncestor(root, commit, `refs/heads/${branch}`)) ? "here" : "elsewhere";
}

/** The night's summary, and whether the repository around `cwd` has the work. */
export async function readNight(board: Client, which: Input<"getNight">, cwd = process.cwd()): Promise<Review> {
  const [night, root] = await Promise.all([board.getNight(which), findRoot(cwd).catch(() => undefined)]);
  const latest = new Map(
    night.landed.flatMap(({ result }) => (result?.landed ? [[result.landed.branch, result.landed.commit]] : [])),
  );
  const deliveries = await Promise.all(
    [...latest].map(async ([branch, commit]) => ({ branch, state: await locate(root, branch, commit) })),
  );
  return { ...night, project: which.project, deliveries };
}
