import * as z from "zod";
import { id, ifMatch, project, taskId, time, words } from "../common.ts";
import { budgetInput } from "../contract.ts";
import type { Operation } from "../operation.ts";
import { OPERATORS, OVERSEERS } from "../operation.ts";
import { builtOn, lineComment, night, REVIEW_LIMITS } from "../review.ts";
import { task } from "../tasks.ts";

const whichNight = z.strictObject({
  since: time
    .optional()
    .describe(`By default, the first grant after the last break of ${REVIEW_LIMITS.breakHours} hours.`),
  project: project.optional().describe("Without it, the whole board."),
});
const decision = z.strictObject({
  id: taskId,
  ifMatch,
  budget: budgetInput.optional().describe("New totals for a held task, or the new task's. The same by default."),
});
const followedUp = z.object({
  task: task.describe("The task that will do it: a held task itself, or a new one for a done task."),
  heldUp: z.array(id).describe("The open dependents that now wait for it."),
});

export const reviewOperations = {
  getNight: {
    method: "GET",
    path: "/v1/night",
    summary: "Sum up the night: what landed, what it cost, and what waits for a decision.",
    roles: OVERSEERS,
    input: whichNight,
    output: night,
  },
  postNight: {
    method: "POST",
    path: "/v1/webhook/night",
    summary: "Post the night's summary to the webhook, and say how its receiver answered.",
    roles: OPERATORS,
    mcp: false,
    input: whichNight,
    output: z.object({
      attempted: z.boolean().describe("False when the board has no webhook, or `webhookKinds` leaves out `night`."),
      delivered: z.boolean(),
      detail: z.string(),
    }),
  },
  sendBack: {
    method: "POST",
    path: "/v1/tasks/{id}/send-back",
    summary: "Have a done or held task reworked, with your remark in its brief. Done work gets a new task.",
    roles: OPERATORS,
    input: decision.extend({
      remark: words(REVIEW_LIMITS.remarkChars).optional().describe("What to change."),
      lines: z.array(lineComment).max(REVIEW_LIMITS.lineComments).optional().describe("Comments on lines of its diff."),
    }),
    output: followedUp,
  },
  revert: {
    method: "POST",
    path: "/v1/tasks/{id}/revert",
    summary: "File a task that takes a done task's work out again, with its reworks.",
    roles: OPERATORS,
    input: decision.extend({ reason: words(REVIEW_LIMITS.remarkChars).optional() }),
    output: followedUp.extend({ builtOn: z.array(builtOn).describe("Done tasks that built on it. They stay.") }),
  },
} satisfies Record<string, Operation>;
