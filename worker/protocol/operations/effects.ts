import * as z from "zod";
import { unread } from "../allocations.ts";
import { id, ifMatch, json, key, nextPage, paging, project, words } from "../common.ts";
import { effect } from "../effects.ts";
import type { Operation } from "../operation.ts";
import { OVERSEERS, READERS, WORKERS } from "../operation.ts";
import { onAllocation } from "./work.ts";

export const effectOperations = {
  requestEffect: {
    method: "POST",
    path: "/v1/allocations/{id}/effects",
    summary: "Ask before changing something outside the board. Act only if `allowed`.",
    roles: WORKERS,
    input: onAllocation.extend({
      target: words(4_096).describe("A path, or a resource name with a colon."),
      onceKey: key
        .optional()
        .describe("Allowed once on the whole board; must then be settled. The contract may fix it."),
    }),
    output: z.object({
      effect,
      allowed: z.boolean(),
      reason: z.string().optional().describe("Why not, and what to do."),
      unread,
    }),
  },
  settleEffect: {
    method: "POST",
    path: "/v1/effects/{id}/settle",
    summary: "Say whether an effect happened.",
    roles: ["worker", "reporter", "operator"],
    input: z.strictObject({ id: id.describe("Effect id."), happened: z.boolean(), result: json.optional(), ifMatch }),
    output: z.object({ effect }),
  },
  listEffects: {
    method: "GET",
    path: "/v1/effects",
    summary: "List effects, oldest first.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({
      project: project.optional().describe("Only this project's."),
      taskId: id.optional(),
      onceKey: key.optional(),
      unsettled: z.boolean().optional(),
      ...paging,
    }),
    output: z.object({ effects: z.array(effect), nextPage }),
  },
} satisfies Record<string, Operation>;
