import * as z from "zod";
import { id, time } from "./common.ts";
import { left } from "./contract.ts";
import { gate, question } from "./tasks.ts";

export const allocationKind = z.enum(["work", "verification"]);
export type AllocationKind = z.infer<typeof allocationKind>;

export const endReason = z.enum([
  "submitted",
  "verdict",
  "released",
  "escalated",
  "expired",
  "revoked",
  "cancelled",
  "amended",
  "decided",
]);
export type EndReason = z.infer<typeof endReason>;

export const why = z.object({
  summary: z.string(),
  rank: z.int().describe("Its place in the queue, from 1; places past 100 read as 101."),
  priority: z.int(),
  byId: z.boolean(),
  labels: z.array(z.string()).describe("The labels that the claim asked for."),
  gatesPassed: z.array(gate),
  twinsMerged: z.array(id),
});
export type Why = z.infer<typeof why>;

export const allocation = z.object({
  id,
  taskId: id,
  agent: z.string(),
  kind: allocationKind,
  contractVersion: z.int(),
  why,
  startedAt: time,
  expiresAt: time,
  endedAt: time.nullable(),
  endReason: endReason.nullable(),
});
export type Allocation = z.infer<typeof allocation>;

/** How an agent wants its run to end. Its supervisor acts on the last one, after it has recorded the run. */
export const intent = z.object({
  action: z.enum(["continue", "submit", "release", "escalate"]),
  note: z.string().optional().describe("The note, or a submit's summary."),
  question: z.union([question, z.string()]).optional(),
  retryAfterSeconds: z.number().optional(),
});
export type Intent = z.infer<typeof intent>;

export const directive = z.enum(["continue", "reread", "finish", "stop"]);
export type Directive = z.infer<typeof directive>;

export const unread = z.int().describe("The caller's waking mail that it has not read, counted up to 100.");

export const stepReply = z.object({
  directive,
  applied: z.boolean(),
  progress: z.boolean(),
  noopStreak: z.int(),
  left,
  unread,
  reason: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});
export type StepReply = z.infer<typeof stepReply>;
