import * as z from "zod";
import { etag, id, json, key, time } from "./common.ts";
import { normalizeTarget, scopeFault } from "./scope.ts";

/** Names effects by their targets, as a scope does. */
export const targets = z
  .array(
    key.refine(
      (entry) => !scopeFault(normalizeTarget(entry)),
      "write it as an entry of a scope, such as payments:refunds",
    ),
  )
  .max(100);

export const effect = z.object({
  id,
  taskId: id,
  allocationId: id,
  agent: z.string(),
  target: z.string(),
  onceKey: z.string().nullable(),
  happened: z.boolean().nullable().describe("Null until it is settled. Only once-only effects must be."),
  result: json,
  createdAt: time,
  settledAt: time.nullable(),
  settledBy: z.string().nullable(),
  etag,
});
export type Effect = z.infer<typeof effect>;
