import * as z from "zod";
import { etag, id, time } from "./common.ts";
import { question } from "./tasks.ts";

/** How long a verification may wait for a verifier before an operator hears of it. */
export const VERIFIER_GRACE_MS = 5 * 60_000;
/** How long work may be ready, with no worker asking for any, before an operator hears of it. */
export const UNATTENDED_MS = 30 * 60_000;

export const attentionKind = z.enum([
  "restore",
  "escalation",
  "question",
  "effect",
  "proposal",
  "verification",
  "stranded",
  "alarm",
  "late",
  "runner",
  "schedule",
  "budget",
  "storage",
]);
export type AttentionKind = z.infer<typeof attentionKind>;

export const attentionItem = z.object({
  key: z.string().describe("Stable for as long as this item needs attention."),
  kind: attentionKind,
  taskId: id.optional(),
  taskIds: z.array(id).optional().describe("Every task of an item that stands for several, such as a fan-out."),
  etags: z.array(etag).optional().describe("The etag of each of `taskIds`, in order."),
  effectId: id.optional(),
  etag: etag.optional().describe("Its effect's if it names one, and otherwise its task's."),
  alarmId: id.optional(),
  chainIds: z.array(id).optional().describe("The chains behind an alarm."),
  reason: z
    .string()
    .optional()
    .describe("An escalation's reason, an alarm's kind, or why a task, a schedule or a runner is stuck."),
  title: z.string(),
  detail: z.string(),
  question: question.optional().describe("What the agent asked, with its options and recommendation."),
  since: time,
});
export type AttentionItem = z.infer<typeof attentionItem>;
