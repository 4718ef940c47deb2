import type { SQL } from "drizzle-orm";
import { sql } from "drizzle-orm";
import type { Policy } from "../protocol/policy.ts";
import { asJson } from "./query.ts";

export function storePolicy(policy: Policy): SQL {
  return sql`update board set rev = rev + 1, policy = ${asJson(policy)}`;
}
