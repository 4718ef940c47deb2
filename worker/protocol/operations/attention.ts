import * as z from "zod";
import { attentionItem } from "../attention.ts";
import { nextPage, paging, project } from "../common.ts";
import type { Operation } from "../operation.ts";
import { OPERATORS, OVERSEERS, READERS } from "../operation.ts";

export const attentionOperations = {
  attention: {
    method: "GET",
    path: "/v1/attention",
    summary: "List what needs a decision.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ project: project.optional().describe("Only this project's."), ...paging }),
    output: z.object({ items: z.array(attentionItem), nextPage }),
  },
  testWebhook: {
    method: "POST",
    path: "/v1/webhook/test",
    summary: "Post a signed test to the webhook, and say how its receiver answered.",
    roles: OPERATORS,
    mcp: false,
    input: z.strictObject({}),
    output: z.object({ delivered: z.boolean(), status: z.int().nullable(), detail: z.string() }),
  },
} satisfies Record<string, Operation>;
