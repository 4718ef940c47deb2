import * as z from "zod";
import { etag, id, json, jsonObject, key, labels, name, project, skills, time, words } from "./common.ts";
import { budgetInput, checkResult, checksInput, contract, spend, spent } from "./contract.ts";
import { LIMITS } from "./limits.ts";

export const OPEN_STATUSES = ["proposed", "queued", "active", "verifying", "escalated"] as const;
export const FINAL_STATUSES = ["done", "rejected", "duplicate", "cancelled"] as const;
export const status = z.enum([...OPEN_STATUSES, ...FINAL_STATUSES]);
export type Status = z.infer<typeof status>;

export function isOpen(value: Status): boolean {
  return (OPEN_STATUSES as readonly Status[]).includes(value);
}

export const constraints = z.array(words(LIMITS.constraintChars)).max(LIMITS.constraints);

export const taskInput = z.strictObject({
  title: words(LIMITS.title),
  outcome: words(LIMITS.outcome).optional().describe("What is true when it is done; the title by default."),
  constraints: constraints.optional(),
  checks: checksInput.optional(),
  budget: budgetInput.optional(),
  scope: z.array(key).max(LIMITS.scope).optional().describe("Path globs, or resource names with a colon."),
  watch: z.array(key).max(50).optional().describe("State keys, or fact:KEY, whose new values are progress."),
  protect: z.array(key).max(LIMITS.scope).optional().describe("Path globs that only an operator lets the work change."),
  mayChange: z
    .array(key)
    .max(LIMITS.scope)
    .optional()
    .describe("Path globs of checks that the work may change. It needs an operator."),
  input: json.optional().describe("JSON for the worker."),
  once: z.record(key, key).optional().describe("Maps an effect's target to its once-only key."),
  project: project.nullable().optional(),
  requires: skills.optional().describe("Skills that its worker must have."),
  dueAt: time.nullable().optional(),
  priority: z.int().min(0).max(4).optional().describe("0 is first, 4 last; 2 by default."),
  labels: labels.optional(),
  assignee: name.nullable().optional(),
  parent: id.nullable().optional(),
  dependsOn: z.array(id).max(LIMITS.dependencies).optional(),
  notBefore: time.nullable().optional(),
  dedupKey: key.nullable().optional(),
  needsOperator: z.boolean().optional(),
  lesson: z.boolean().optional().describe("The title is a line for the house rules, not work."),
});
export type TaskInput = z.infer<typeof taskInput>;

const idOrRef = z.union([id, key]);
export const planEntry = taskInput.extend({
  ref: key.optional().describe("A name by which other tasks of this plan refer to this one."),
  parent: idOrRef.nullable().optional(),
  dependsOn: z.array(idOrRef).max(LIMITS.dependencies).optional(),
});
export type PlanEntry = z.infer<typeof planEntry>;

export const ALLOCATION_GATES = [
  "approval",
  "dependency",
  "children",
  "effect",
  "time",
  "assignee",
  "scope",
  "lookalike",
  "budget",
  "paused",
  "capacity",
] as const;
export type AllocationGate = (typeof ALLOCATION_GATES)[number];
export const gate = z.enum([...ALLOCATION_GATES, "project", "skills", "daily_budget", "verification", "escalation"]);
export type Gate = z.infer<typeof gate>;

export const wait = z.object({
  gate,
  detail: z.string(),
  who: z.string().describe("The role that can act, or `board` when time alone does."),
  taskId: id.optional(),
});
export type Wait = z.infer<typeof wait>;

export const question = z.strictObject({
  text: words(4_000),
  options: z.array(words(500)).max(10).optional(),
  recommendation: words(1_000).optional(),
});
export type Question = z.infer<typeof question>;

export const tracedStep = z.object({
  step: z.int(),
  at: time,
  agent: z.string(),
  progress: z.boolean(),
  set: z.record(z.string(), z.string()).describe("Each key written, with the start of its JSON."),
  changed: z.array(z.string()),
  note: z.string().optional(),
  spent: spend.optional(),
});
export type TracedStep = z.infer<typeof tracedStep>;

export const failure = z.object({ at: time, detail: z.string() });
export type Failure = z.infer<typeof failure>;

/** The reasons for which a verifier holds work that has passed its checks. An operator may accept it as it is. */
export const HOLDS = ["changed_checks", "no_change"] as const;

export function isHold(reason: string | undefined): boolean {
  return HOLDS.some((hold) => hold === reason);
}

const escalationReason = z.enum([
  "noop_streak",
  "budget",
  "attempts",
  "unsettled_effect",
  "unverified",
  "gave_up",
  "over_limit",
  "question",
  ...HOLDS,
]);

export const CALLS_TRACED = 8;
const callLines = z.array(z.string().max(400)).max(CALLS_TRACED);
export const toolCalls = z.strictObject({
  last: callLines.describe("The agent's last tool calls with their results, one line each, oldest first."),
  denied: callLines.describe("The calls that its harness did not allow."),
});
export type ToolCalls = z.infer<typeof toolCalls>;

export const escalation = z.object({
  reason: escalationReason,
  cause: escalationReason.optional().describe("Under an unsettled effect: what it becomes once that is settled."),
  detail: z.string(),
  at: time,
  question: question.optional(),
  trace: z.object({
    steps: z.array(tracedStep),
    spent,
    calls: callLines.optional().describe("The agent's last tool calls, if its runner told of them."),
    failedChecks: z.array(checkResult),
    failures: z.array(failure),
  }),
});
export type Escalation = z.infer<typeof escalation>;

export const verification = z.object({
  submittedAt: time,
  deadline: time,
  summary: z.string().nullable(),
  checks: z.array(checkResult),
  accepted: z
    .object({ by: z.string(), checks: z.array(checkResult) })
    .optional()
    .describe("The operator who accepted this submission when it was held, and its results then."),
  lastAccepted: z
    .object({
      commit: z.string().nullable().describe("Its `state.commit`."),
      contractVersion: z.int().describe("The version under which it was accepted."),
    })
    .optional()
    .describe("The work that an operator last accepted. Later work may repeat its changes to the checks unasked."),
  waitingFor: z.string().optional().describe("What an operator must mend before its verifier can judge it."),
});
export type Verification = z.infer<typeof verification>;

/** Where a verifier put the work. The board stores these words, and does not read them. */
export const landed = z.strictObject({
  branch: words(500).describe("The branch that it is on."),
  commit: words(200).describe("The commit that brought it there."),
  base: words(200).describe("What the branch held before."),
});
export type Landed = z.infer<typeof landed>;

export const result = z.object({
  how: z.enum(["checks", "override", "imported"]).describe("Only `checks` means that the work was verified."),
  landed: landed.optional().describe("Where its verifier put the work."),
  summary: z.string().nullable(),
});
export type Result = z.infer<typeof result>;

export const source = z.strictObject({ system: words(100), id: key });
export type Source = z.infer<typeof source>;

/** What the board stores of a task, and what the event log can rebuild. */
export const taskRecord = z.object({
  id,
  title: z.string(),
  status,
  priority: z.int(),
  labels: z.array(z.string()),
  project: z.string().nullable(),
  requires: z.array(z.string()),
  dueAt: time.nullable(),
  assignee: z.string().nullable(),
  parent: id.nullable(),
  origin: id.nullable().describe("The task that its proposer held, whose constraints and money it shares."),
  dependsOn: z.array(id),
  notBefore: time.nullable(),
  dedupKey: z.string().nullable(),
  needsOperator: z.boolean(),
  lesson: z.boolean().describe("Approving it makes its title a house rule."),
  proposedBy: z.string(),
  approvedBy: z.string().nullable(),
  contract,
  state: jsonObject,
  output: json.describe("What its latest submit gave."),
  spent: spent.describe("Seconds count ended allocations. Tokens and usd include descendants."),
  duplicateOf: id.nullable(),
  reworkOf: id.optional().describe("The done task whose work it reworks or reverts."),
  reverts: z.array(id).optional().describe("The tasks whose work it takes out."),
  escalation: escalation.nullable(),
  verification: verification.nullable().describe("The latest submission and its checks."),
  result: result.nullable(),
  handoff: z.string().nullable(),
  guidance: z.string().nullable(),
  source: source.nullable(),
  createdAt: time,
  finishedAt: time.nullable(),
  prunedAt: time.optional().describe("When its events, comments and allocations were pruned."),
});
export type TaskRecord = z.infer<typeof taskRecord>;

export const task = taskRecord.extend({ etag, waitingOn: z.array(wait) });
export type Task = z.infer<typeof task>;

export const similar = z.object({
  id,
  title: z.string(),
  score: z.number().describe("From 0 to 1. A score never merges anything."),
  status,
  strong: z.boolean().describe("The two are kept from running together."),
});
export type Similar = z.infer<typeof similar>;
