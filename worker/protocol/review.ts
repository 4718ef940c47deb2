import * as z from "zod";
import { attentionItem } from "./attention.ts";
import { etag, id, time, words } from "./common.ts";
import { taskRecord } from "./tasks.ts";

export const REVIEW_LIMITS = {
  remarkChars: 1_500,
  lineComments: 50,
  /** The open dependents that one send-back or revert can hold up. */
  dependents: 200,
  /** Of the landed tasks, and of each kind of thing that waits. */
  listed: 200,
  /** A night begins after this long with no grant. A usage limit's pause is shorter, and a working day longer. */
  breakHours: 8,
  /** How far back that break is looked for. */
  allocations: 2_000,
} as const;

export const lineComment = z.strictObject({
  file: words(1_000),
  line: z.int().min(1),
  side: z.enum(["old", "new"]).optional().describe("`old` for a line that the change removed; `new` by default."),
  text: words(REVIEW_LIMITS.remarkChars),
});
export type LineComment = z.infer<typeof lineComment>;

const money = z.object({ tokens: z.number(), usd: z.number() });

export const nightTask = taskRecord
  .pick({ id: true, title: true, status: true, project: true, result: true, finishedAt: true })
  .extend({
    reworkOf: taskRecord.shape.reworkOf,
    reverts: taskRecord.shape.reverts,
    spent: money.describe("In all its life, with its descendants."),
    etag,
    followUp: z
      .object({ id, kind: z.enum(["rework", "revert"]), status: taskRecord.shape.status })
      .optional()
      .describe("The latest send-back or revert of it that was not cancelled."),
  });
export type NightTask = z.infer<typeof nightTask>;

export const night = z.object({
  since: time,
  spent: money.describe("By every role, since then."),
  landed: z.array(nightTask).describe("The tasks done since then, in that order. Imported ones are left out."),
  waiting: z
    .array(attentionItem.extend({ task: nightTask.optional() }))
    .describe("What needs a decision now, however old. A held task's status is `escalated`."),
  open: z.object({ queued: z.int(), active: z.int(), verifying: z.int() }).describe("Each counted up to 1,000."),
  complete: z.boolean().describe(`False when a list was cut at ${REVIEW_LIMITS.listed}.`),
});
export type Night = z.infer<typeof night>;

export const builtOn = z.object({
  id,
  title: z.string(),
  dependsOn: z.boolean().describe("It names the task as a dependency, or inherits that."),
  paths: z.array(z.string()).describe("Some of the targets that both changed."),
});
export type BuiltOn = z.infer<typeof builtOn>;
