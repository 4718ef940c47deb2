import * as z from "zod";
import { attentionKind } from "./attention.ts";
import { words } from "./common.ts";
import { budget, budgetInput, checksInput } from "./contract.ts";
import { targets } from "./effects.ts";
import { dailyBudget, houseRules } from "./projects.ts";

const cap = z.int().min(1).max(1e9);
const list = z.array(words(4_000)).max(200);

export const policy = z.strictObject({
  approval: z.enum(["workers", "all", "none"]).describe("Whose proposals wait for approval."),
  paused: z.boolean().describe("Grant no allocations."),
  maxActive: cap.nullable().describe("Most tasks active at once; null for no cap."),
  allocationsPerAgent: z.int().min(1).max(100).describe("Most allocations that one agent holds at once."),
  defaultChecks: checksInput.describe("The checks of a task that names none."),
  allowSelfAttested: z.boolean().describe("Allow contracts whose every check the worker controls."),
  verifySeconds: cap.describe("How long a verification may take before it escalates."),
  defaultBudget: budget.describe("The budget of a task that names none."),
  maxBudget: budget.describe("The most that anyone but an operator may grant."),
  dailyBudget: dailyBudget.nullable().describe("What the whole board may spend in a day; null for no cap."),
  constraints: houseRules.describe("House rules, which every brief repeats word for word."),
  mutationsPerStep: cap.describe("Most mutations in one step."),
  mutationsPerHour: cap.describe("Most mutations by one agent in an hour."),
  requestsPerMinute: cap.describe("Per agent, approximate; not for operators."),
  maxDepth: cap.describe("Most levels of tasks; not for operators."),
  maxChildren: cap.describe("Most children of one task; not for operators."),
  maxOpenProposals: cap.describe("Most proposals by one agent that await approval."),
  allowedCommands: list.describe("Command checks that need no operator, matched whole."),
  deniedCommands: list.describe("Commands that hooks deny."),
  httpHosts: list.describe("Hosts that http checks may read: HOST, or HOST:PORT."),
  onceTargets: targets.describe("Targets on which an effect needs a once-only key."),
  attachmentDays: z.int().min(1).max(3_650).describe("How long transcripts and diffs are kept."),
  mailDelivery: z.boolean().describe("False holds all agents' mail."),
  replyOnlyWhenAsked: z.boolean().describe("Refuse a reply to anything but an ask."),
  idleHops: cap.describe("Hops without progress after which a chain's mail is held."),
  webhookKinds: z
    .array(z.enum([...attentionKind.options, "done", "night"]))
    .max(50)
    .describe(
      "What the webhook posts: these kinds of attention item, finished tasks for `done`, and the summary for `night`.",
    ),
});
export type Policy = z.infer<typeof policy>;

const budgetChange = budgetInput.extend({
  tokens: budget.shape.tokens.nullable(),
  usd: budget.shape.usd.nullable(),
});
export const policyChange = policy.extend({ defaultBudget: budgetChange, maxBudget: budgetChange }).partial();
export type PolicyChange = z.infer<typeof policyChange>;

export const DEFAULT_POLICY: Policy = {
  approval: "workers",
  paused: false,
  maxActive: null,
  allocationsPerAgent: 1,
  defaultChecks: [{ kind: "review" }],
  allowSelfAttested: false,
  verifySeconds: 86_400,
  defaultBudget: { steps: 100, mutations: 500, seconds: 7_200, attempts: 3, noops: 3 },
  maxBudget: { steps: 1_000, mutations: 5_000, seconds: 72_000, attempts: 30, noops: 30 },
  dailyBudget: null,
  constraints: [],
  mutationsPerStep: 200,
  mutationsPerHour: 5_000,
  requestsPerMinute: 1_200,
  maxDepth: 6,
  maxChildren: 100,
  maxOpenProposals: 50,
  allowedCommands: [],
  deniedCommands: [],
  httpHosts: [],
  onceTargets: [],
  attachmentDays: 14,
  mailDelivery: true,
  replyOnlyWhenAsked: false,
  idleHops: 20,
  webhookKinds: [...attentionKind.options, "night"],
};
