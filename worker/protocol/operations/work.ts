import * as z from "zod";
import { agent, cursor } from "../agents.ts";
import { allocation, directive, stepReply, unread } from "../allocations.ts";
import { upload } from "../attachments.ts";
import { attentionItem } from "../attention.ts";
import { brief } from "../brief.ts";
import {
  allocationId,
  id,
  json,
  key,
  labels,
  name,
  nextPage,
  paging,
  project,
  text,
  time,
  waitSeconds,
  words,
} from "../common.ts";
import { budget, checkResult, spend, spent } from "../contract.ts";
import { LIMITS, OVERVIEW_BOUNDS } from "../limits.ts";
import { message } from "../mail.ts";
import type { Operation } from "../operation.ts";
import { ACTORS, DECIDERS, OPERATORS, OVERSEERS, READERS, WORKERS } from "../operation.ts";
import { HOLDS, landed, planEntry, question, status, task, toolCalls, wait } from "../tasks.ts";

export const onAllocation = z.strictObject({
  id: allocationId,
  spent: spend.optional().describe("Cost since your last call."),
});
const calls = toolCalls.optional().describe("For runners: what an escalation should show.");
const withTask = z.object({ task });
const note = text.optional().describe("A handoff for whoever goes on.");
const asSupervisor = z.boolean().optional().describe("Only for a supervisor, never its agent.");
const deferred = z.literal(true).optional().describe("Your supervisor will do this when you exit. Exit now.");
const listed = allocation.extend({ task: z.object({ title: z.string(), status, budget, spent }) });

const planned = z.object({
  id,
  title: z.string(),
  status,
  parent: id.nullable(),
  dependsOn: z.array(id),
  holder: z.string().nullable(),
});
export type PlannedTask = z.infer<typeof planned>;

const stepFields = {
  set: z.record(key, json).optional().describe("State keys to write; null deletes."),
  baseline: z.record(key, json).optional().describe("Values that never count as progress."),
  changed: z.array(words(4_096)).optional().describe("Paths changed outside the board."),
  note: text.optional(),
};
const wanted = {
  labels: labels.optional().describe("Take only tasks with all of these."),
  anyLabels: labels.optional().describe("Take only tasks with one of these."),
};
const leaseSeconds = z.number().min(1).max(LIMITS.leaseSeconds).optional();

export const workOperations = {
  claim: {
    method: "POST",
    path: "/v1/claims",
    summary: "Get a task and its brief, or learn what the queue waits on.",
    roles: ACTORS,
    input: z.strictObject({
      taskId: id.optional(),
      ...wanted,
      project: project.optional().describe("Without it, only tasks in no project."),
      leaseSeconds,
      waitSeconds,
      wakeOnMail: z.boolean().optional().describe("False waits on though mail is unread."),
      confirm: z.boolean().optional().describe("Give the task back, at no cost, unless a call follows in 10 seconds."),
      peek: z.boolean().optional().describe("Take nothing: only end the wait when a claim could succeed."),
      supervised: z.boolean().optional().describe("For runners: their agent's submit, release or escalate only asks."),
    }),
    output: z.union([
      z.object({
        allocation,
        brief,
        unread,
      }),
      z.object({
        allocation: z.null(),
        brief: z.never().optional(),
        waitingOn: z.array(wait),
        ended: z.string().optional().describe("This is a replay, and what it granted has ended. Claim again."),
        claimable: z.literal(true).optional().describe("A peek found a task."),
        unread,
      }),
    ]),
  },
  step: {
    method: "POST",
    path: "/v1/allocations/{id}/steps",
    summary: "Record one iteration of work, then obey the reply's directive.",
    roles: WORKERS,
    input: onAllocation.extend({ ...stepFields, calls }),
    output: stepReply,
  },
  heartbeat: {
    method: "POST",
    path: "/v1/allocations/{id}/heartbeat",
    summary: "Renew the lease.",
    roles: ACTORS,
    input: onAllocation.extend({ calls, attach: upload.optional().describe("The next parts of a live transcript.") }),
    output: z.object({ allocation, unread, rereadRequired: z.boolean() }),
  },
  reread: {
    method: "POST",
    path: "/v1/allocations/{id}/reread",
    summary: "Read the brief again, which allows writes after a no-op or an amendment.",
    roles: ACTORS,
    input: onAllocation,
    output: z.object({ brief, unread }),
  },
  continue: {
    method: "POST",
    path: "/v1/allocations/{id}/continue",
    summary: "Ask your runner to start you again when you exit, and not to submit.",
    roles: WORKERS,
    input: onAllocation.extend({ note: text.optional().describe("What your next run should know.") }),
    output: z.object({ allocation, deferred, unread }),
  },
  submit: {
    method: "POST",
    path: "/v1/allocations/{id}/submit",
    summary: "Ask the board to check the work. Only the checks make a task done.",
    roles: WORKERS,
    input: onAllocation.extend({
      summary: text.optional(),
      output: json.optional().describe("The result, as JSON."),
      step: z
        .strictObject({ ...stepFields, note: stepFields.note.describe("What the step did.") })
        .optional()
        .describe("A last step, recorded before the checks."),
      next: z
        .union([z.boolean(), z.strictObject({ ...wanted, leaseSeconds: leaseSeconds.describe("The next lease.") })])
        .optional()
        .describe("Also claim the next task of the same project, if this one leaves your hands. It never waits."),
      asSupervisor,
    }),
    output: withTask.extend({
      checks: z.array(checkResult),
      directive: directive
        .optional()
        .describe("Present when a state or output check failed, or a brake ended the allocation."),
      next: z
        .object({ allocation, brief })
        .optional()
        .describe("The task that `next` got. Without it, claim as usual."),
      deferred,
      unread,
    }),
  },
  spawn: {
    method: "POST",
    path: "/v1/allocations/{id}/spawn",
    summary: "File children, all or none, and give the task back. It returns, with their outputs, when they close.",
    roles: WORKERS,
    input: onAllocation.extend({
      tasks: z
        .array(planEntry.omit({ parent: true, project: true }))
        .min(1)
        .max(LIMITS.planTasks),
      note,
      asSupervisor,
    }),
    output: withTask.extend({ children: z.array(z.object({ id, title: z.string(), status })), deferred, unread }),
  },
  release: {
    method: "POST",
    path: "/v1/allocations/{id}/release",
    summary: "Give the task back.",
    roles: ACTORS,
    input: onAllocation.extend({
      note,
      retryAfterSeconds: z
        .number()
        .min(0)
        .max(7 * 86_400)
        .optional()
        .describe("For an outage: uses no attempt."),
      waitingFor: words(1_000).optional().describe("For a verifier: what an operator must mend before it can judge."),
      outage: z
        .boolean()
        .optional()
        .describe("The program saw its model or a provider fail. It never uses an attempt, however often."),
      asSupervisor,
    }),
    output: withTask.extend({ deferred, unread }),
  },
  escalate: {
    method: "POST",
    path: "/v1/allocations/{id}/escalate",
    summary: "Give up, or ask a question. Either ends the allocation.",
    roles: ACTORS,
    input: onAllocation.extend({ note, question: z.union([question, words(4_000)]).optional(), calls, asSupervisor }),
    output: withTask.extend({ deferred, unread }),
  },
  verdict: {
    method: "POST",
    path: "/v1/allocations/{id}/verdict",
    summary: "Judge every pending review and command check, with evidence.",
    roles: ["verifier", ...DECIDERS],
    input: onAllocation.extend({
      results: z
        .array(
          z.strictObject({
            checkId: name,
            result: z.enum(["pass", "fail", "unverified"]),
            evidence: words(LIMITS.text).describe("What ran, what passed, what failed, what could not be verified."),
          }),
        )
        .min(1)
        .max(LIMITS.checks),
      hold: z
        .strictObject({ reason: z.enum(HOLDS), detail: words(LIMITS.text) })
        .optional()
        .describe("Every check passes, and yet someone must look at the work."),
      free: z.literal(true).optional().describe("The failure is no fault of the worker, and uses no attempt."),
      landed: landed.optional().describe("Kept in the task's result."),
    }),
    output: withTask.extend({ unread }),
  },
  revoke: {
    method: "POST",
    path: "/v1/allocations/{id}/revoke",
    summary: "End an allocation and fence its holder. It uses no attempt.",
    roles: OPERATORS,
    input: onAllocation.extend({ note }),
    output: withTask,
  },
  listAllocations: {
    method: "GET",
    path: "/v1/allocations",
    summary: "List who got what and why, newest first.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({
      project: project.optional().describe("Only this project's."),
      agent: name.optional(),
      taskId: id.optional(),
      live: z.boolean().optional(),
      ...paging,
    }),
    output: z.object({ allocations: z.array(listed), nextPage }),
  },
  getAllocation: {
    method: "GET",
    path: "/v1/allocations/{id}",
    summary: "Show one allocation.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ id: allocationId }),
    output: z.object({ allocation }),
  },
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
  getDemand: {
    method: "GET",
    path: "/v1/demand",
    summary: "Show whether work is ready, and whether any agent is asking for it.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ project: project.optional().describe("Only this project's.") }),
    output: z.object({
      ready: z
        .int()
        .describe(`How many of the first ${OVERVIEW_BOUNDS.readyTasks} tasks in the queue pass every gate.`),
      asking: z.array(z.string()).nullable().describe("Who has waited for work in the last minute; null if unknown."),
      lastGrantedAt: time.nullable(),
      unattended: z.boolean().describe("Work is ready, and nobody has asked for any in the last minute."),
    }),
  },
} satisfies Record<string, Operation>;
