import * as z from "zod";
import { agent, cursor } from "../agents.ts";
import { allocation, unread } from "../allocations.ts";
import { attentionItem } from "../attention.ts";
import { brief } from "../brief.ts";
import { id, name, nextPage, paging, seq, text, waitSeconds } from "../common.ts";
import { event } from "../events.ts";
import { message } from "../mail.ts";
import { ACTORS, OPERATORS, type Operation, OVERSEERS, READERS } from "../operation.ts";
import { status } from "../tasks.ts";

const planned = z.object({
  id,
  title: z.string(),
  status,
  parent: id.nullable(),
  dependsOn: z.array(id),
  holder: z.string().nullable(),
});
export type PlannedTask = z.infer<typeof planned>;

/** What the board remembers for agents and operators. */
export const memoryOperations = {
  resume: {
    method: "GET",
    path: "/v1/resume",
    summary: "Get back what you hold, your notes and your cursors. Call it first.",
    roles: READERS,
    input: z.strictObject({}),
    output: z.object({
      agent,
      allocations: z.array(z.object({ allocation, brief })),
      cursors: z.array(cursor),
      notes: z.string(),
      unread,
      mail: z.object({
        unhandled: z.int().describe("Waking mail that was read and never acknowledged. The inbox delivers it again."),
        asks: z.array(message).describe("The oldest asks that still need your reply."),
      }),
      plan: z
        .object({ tasks: z.array(planned), decisions: z.array(attentionItem), complete: z.boolean() })
        .optional()
        .describe("For coordinators and operators: the open tasks, and what waits on a decision."),
      text: z.string(),
    }),
  },
  saveNotes: {
    method: "PUT",
    path: "/v1/notes",
    summary: "Replace your notes, which resume returns.",
    roles: ACTORS,
    input: z.strictObject({ text }),
    output: z.object({ notes: z.string() }),
  },
  listEvents: {
    method: "GET",
    path: "/v1/events",
    summary: "Read the event log in order. Pass `next` as `after`.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({
      after: seq.optional().describe("Exclusive."),
      cursor: name.optional().describe("Start from this saved cursor; a new one starts at 0."),
      taskId: id.optional(),
      type: z.string().max(100).optional(),
      limit: z.int().min(1).max(500).optional(),
      waitSeconds,
    }),
    output: z.object({ events: z.array(event), next: seq, head: seq }),
  },
  saveCursor: {
    method: "PUT",
    path: "/v1/cursors/{name}",
    summary: "Save your place in the log. A cursor never moves backwards.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ name, seq }),
    output: z.object({ cursor }),
  },
  attention: {
    method: "GET",
    path: "/v1/attention",
    summary: "List what needs a decision.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject(paging),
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
  sweep: {
    method: "POST",
    path: "/v1/sweep",
    summary:
      "Run the sweep now: lapsed leases, time-outs, http checks, chain alarms, the webhook and old idempotency records.",
    roles: OPERATORS,
    mcp: false,
    input: z.strictObject({}),
    output: z.object({ settled: z.int(), probed: z.int(), forgotten: z.int() }),
  },
} satisfies Record<string, Operation>;
