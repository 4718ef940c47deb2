import * as z from "zod";
import { allocationKind } from "./allocations.ts";
import { id, json, jsonObject } from "./common.ts";
import { budget, check, checkResult, left } from "./contract.ts";
import { effect } from "./effects.ts";
import { failure, status } from "./tasks.ts";

export const related = z.object({
  id,
  title: z.string(),
  status,
  summary: z.string().nullable(),
  commit: z.string().nullable().describe("Its `state.commit`."),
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
  constraints: z.array(z.string()).describe("Inherited ones first, each word for word."),
  checks: z.array(check),
  scope: z.array(z.string()),
  inheritedScopes: z.array(z.array(z.string())).describe("A target must lie in each of these too."),
  watch: z.array(z.string()),
  budget,
  left,
  noopStreak: z.int(),
  rereadRequired: z.boolean(),
  warnings: z.array(z.string()),
  state: jsonObject,
  facts: z.record(z.string(), json),
  effects: z.array(effect),
  handoff: z.string().nullable(),
  failures: z.array(failure),
  guidance: z.string().nullable(),
  submission: z.object({ summary: z.string().nullable(), checks: z.array(checkResult) }).nullable(),
  dependencies: z.array(related),
  children: z.array(related),
  lookalikes: z.array(related),
  text: z.string().describe("The same as Markdown, of at most 9,000 characters."),
});
export type Brief = z.infer<typeof brief>;
