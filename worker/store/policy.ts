import type { SQL } from "drizzle-orm";
import { sql } from "drizzle-orm";
import type { Policy } from "../protocol/policy.ts";
import { build, run } from "./query.ts";
import { board } from "./schema/board.ts";

export function storePolicy(policy: Policy): SQL {
  return run(build.update(board).set({ rev: sql`rev + 1`, policy }));
}
