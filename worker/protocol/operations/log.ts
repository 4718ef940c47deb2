import * as z from "zod";
import { cursor } from "../agents.ts";
import { id, name, project, seq, time, waitSeconds } from "../common.ts";
import { event } from "../events.ts";
import type { Operation } from "../operation.ts";
import { OVERSEERS, READERS } from "../operation.ts";
import { result } from "../tasks.ts";

const tally = z.object({
  proposed: z.int(),
  done: z.int(),
  escalated: z.int(),
  steps: z.int(),
  noops: z.int(),
  tokens: z.number(),
  usd: z.number(),
});
export type Tally = z.infer<typeof tally>;

const finishedTask = z.object({ id, title: z.string(), how: result.shape.how, usd: z.number(), at: time });
export type FinishedTask = z.infer<typeof finishedTask>;

export const logOperations = {
  listEvents: {
    method: "GET",
    path: "/v1/events",
    summary: "Read the event log in order. Pass `next` as `after`.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({
      project: project.optional().describe("Only this project's."),
      after: seq.optional().describe("Exclusive."),
      cursor: name.optional().describe("Start from this saved cursor; a new one starts where the log does."),
      remaining: z.boolean().optional().describe("Read what a prune has left, gaps and all."),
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
  getActivity: {
    method: "GET",
    path: "/v1/activity",
    summary: "Sum up a stretch of the log: what was done, and what it cost.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({
      project: project.optional().describe("Only this project's."),
      after: seq.optional().describe("Exclusive."),
      cursor: name.optional().describe("Start from this saved cursor."),
      since: time.optional().describe("Start from this time."),
      through: seq.optional().describe("Inclusive; the head by default."),
      bucketSeconds: z.int().min(60).max(604_800).optional().describe("3,600 by default."),
    }),
    output: z.object({
      after: seq.describe("Where the sums begin. Pass it as `through` for what came before."),
      through: seq.describe("Where they end. Pass it as `after` for what comes next."),
      complete: z.boolean().describe("False when the stretch was cut to its latest 20,000 events."),
      firstAt: time.nullable().describe("The time of the first event summed."),
      total: tally,
      buckets: z.array(tally.extend({ at: time })).describe("Oldest first; empty ones are left out."),
      agents: z.array(tally.extend({ agent: z.string() })).describe("By the events' actor."),
      finished: z.array(finishedTask).describe("The last ten tasks done, newest first."),
    }),
  },
} satisfies Record<string, Operation>;
