import * as z from "zod";
import { json, jsonObject, key, name, words } from "./common.ts";
import { LIMITS } from "./limits.ts";

export const op = z.enum(["eq", "ne", "gt", "gte", "lt", "lte", "in", "contains", "exists"]);
export type Op = z.infer<typeof op>;

const checkId = name.optional();
const comparison = { op: op.optional().describe("`eq` by default."), value: json.optional() };

export const checkInput = z.discriminatedUnion("kind", [
  z.strictObject({
    id: checkId,
    kind: z.literal("fact"),
    key,
    ...comparison,
    failOn: z.array(json).max(50).optional(),
  }),
  z.strictObject({
    id: checkId,
    kind: z.literal("http"),
    url: z.url({ protocol: /^https?$/ }).max(2_000),
    status: z.int().min(100).max(599).optional(),
    path: key.optional().describe("A dotted path into the JSON body."),
    ...comparison,
  }),
  z.strictObject({
    id: checkId,
    kind: z.literal("command"),
    run: words(4_000),
    timeoutSeconds: z.int().min(1).max(LIMITS.leaseSeconds).optional(),
  }),
  z.strictObject({ id: checkId, kind: z.literal("review"), criteria: words(LIMITS.outcome).optional() }),
  z.strictObject({ id: checkId, kind: z.literal("state"), key, ...comparison }),
  z.strictObject({ id: checkId, kind: z.literal("output"), schema: jsonObject }),
]);
export const checksInput = z.array(checkInput).min(1).max(LIMITS.checks);
export type CheckInput = z.infer<typeof checkInput>;
export type Check = CheckInput & { id: string };
export const check = checkInput as z.ZodType<Check>;

// Small enough that sums of micro-dollars and milliseconds stay exact in a double.
const count = z.int().min(1).max(1e12);
const usd = z.number().max(1e6);

export const budget = z.strictObject({
  steps: count,
  mutations: count,
  seconds: count,
  attempts: count,
  noops: count,
  repeats: count.optional().describe("Repeated tool calls in one run before it is warned, and then ended."),
  tokens: count.optional(),
  usd: usd.min(0.000001).optional(),
});
export const budgetInput = budget.partial();
export type Budget = z.infer<typeof budget>;
export type BudgetInput = z.infer<typeof budgetInput>;

export const spend = z.strictObject({ tokens: z.int().min(0).max(1e12).optional(), usd: usd.min(0).optional() });
export type Spend = z.infer<typeof spend>;

const counters = {
  steps: z.number(),
  mutations: z.number(),
  seconds: z.number(),
  attempts: z.number(),
  noops: z.number(),
};
export const spent = z.object({ ...counters, tokens: z.number(), usd: z.number() });
export const left = spent.partial({ tokens: true, usd: true });
export type Spent = z.infer<typeof spent>;
export type Left = z.infer<typeof left>;

export const contract = z.object({
  version: z.int(),
  outcome: z.string(),
  constraints: z.array(z.string()),
  checks: z.array(check),
  budget,
  scope: z.array(z.string()),
  watch: z.array(z.string()),
  protect: z.array(z.string()),
  mayChange: z.array(z.string()).describe("Path globs of checks that the work may change."),
  input: json,
  once: z.record(z.string(), z.string()),
});
export type Contract = z.infer<typeof contract>;

export const checkResult = z.object({
  id: z.string(),
  kind: z.enum(["fact", "http", "command", "review", "state", "output"]),
  result: z.enum(["pass", "fail", "pending", "unverified"]),
  evidence: z.string(),
  by: z.string().optional().describe("The verifier that judged it."),
});
export type CheckResult = z.infer<typeof checkResult>;
