import * as z from "zod";
import { allocationKind } from "./allocations.ts";
import { comment } from "./comments.ts";
import { id, json, jsonObject } from "./common.ts";
import { budget, check, checkResult, left } from "./contract.ts";
import { effect } from "./effects.ts";
import { failure, status } from "./tasks.ts";

export const related = z.object({
  id,
  title: z.string(),
  status,
  labels: z.array(z.string()).optional(),
  input: json.optional(),
  output: json.optional(),
  summary: z.string().nullable().optional(),
  reason: z.string().nullable().optional().describe("Why it was cancelled or rejected."),
  commit: z.string().nullable().describe("Its `state.commit`, if that is text of at most 200 characters."),
  omitted: z
    .string()
    .optional()
    .describe("Where to GET it. Present when the brief had no room for more than its id, title, status and commit."),
});
export type Related = z.infer<typeof related>;

export const brief = z.object({
  taskId: id,
  allocationId: id,
  kind: allocationKind,
  contractVersion: z.int(),
  title: z.string(),
  rules: z.string(),
  outcome: z.string(),
  input: json,
  labels: z.array(z.string()),
  parent: z.object({ id, title: z.string(), outcome: z.string(), input: json }).nullable(),
  constraints: z.array(z.string()).describe("Inherited ones first, each word for word."),
  checks: z.array(check),
  scope: z.array(z.string()),
  inheritedScopes: z.array(z.array(z.string())).describe("A target must lie in each of these too."),
  protect: z.array(z.string()).describe("Path globs that only an operator lets the work change, inherited ones too."),
  mayChange: z.array(z.string()).describe("Path globs of checks that the work may change."),
  watch: z.array(z.string()),
  budget,
  left,
  noopStreak: z.int(),
  rereadRequired: z.boolean(),
  warnings: z.array(z.string()),
  state: jsonObject,
  facts: z.record(z.string(), json),
  effects: z.array(effect),
  refusedEffects: z.array(effect).describe("The effects that held a once-only key when this task asked for it."),
  once: z.record(z.string(), z.string()).describe("The keys that are fixed for these targets, inherited ones too."),
  onceTargets: z.array(z.string()).describe("An effect on one of these needs a once-only key."),
  handoff: z.string().nullable(),
  failures: z.array(failure),
  guidance: z.string().nullable().describe("The latest. `decisions` has it all."),
  decisions: z
    .array(comment)
    .describe("Every answer and guidance, oldest first: also on the tasks that it inherits from, or that it replaces."),
  comments: z.array(comment).describe("The latest of its other comments, oldest first. A long one is cut."),
  submission: z.object({ summary: z.string().nullable(), output: json, checks: z.array(checkResult) }).nullable(),
  dependencies: z.array(related),
  children: z.array(related),
  lookalikes: z.array(related),
  omitted: z
    .array(z.object({ field: z.string(), at: z.string() }))
    .describe("The lists that go on past this brief, and where to GET each whole."),
  text: z.string().describe("The same as Markdown, of at most 9,000 characters unless its decisions need more."),
});
export type Brief = z.infer<typeof brief>;
