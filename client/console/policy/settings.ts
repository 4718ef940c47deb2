import type { Policy } from "../../sdk/index.ts";

export type Setting = Exclude<keyof Policy, "paused" | "dailyBudget">;
export type Topic = "Admission" | "Allocation" | "Verification" | "Budgets" | "Limits" | "Mail" | "Webhook";

/** A topic, label and meaning for every field of the policy but `paused` and `dailyBudget`, which have controls of their own. */
export const SETTINGS: Record<Setting, [topic: Topic, label: string, hint?: string]> = {
  approval: ["Admission", "Approval", "Whose proposals wait for approval."],
  constraints: ["Admission", "House rules", "Every brief repeats them word for word."],
  allowedCommands: ["Admission", "Allowed commands", "Command checks that need no operator, matched whole."],
  deniedCommands: ["Admission", "Denied commands", "Commands that hooks deny."],
  maxActive: ["Allocation", "Most tasks active at once", "Blank for no cap."],
  allocationsPerAgent: ["Allocation", "Allocations per agent"],
  defaultChecks: ["Verification", "Default checks"],
  allowSelfAttested: ["Verification", "Allow self-attested contracts", "Those whose every check the worker controls."],
  verifySeconds: ["Verification", "Seconds to verify", "After this, a verification escalates."],
  httpHosts: ["Verification", "Hosts for http checks", "HOST, or HOST:PORT."],
  defaultBudget: ["Budgets", "Default budget"],
  maxBudget: ["Budgets", "Most that a non-operator may set"],
  onceTargets: ["Limits", "Once-only targets", "An effect on one of these needs a once-only key."],
  mutationsPerStep: ["Limits", "Mutations per step"],
  mutationsPerHour: ["Limits", "Mutations per agent per hour"],
  requestsPerMinute: ["Limits", "Requests per agent per minute"],
  maxDepth: ["Limits", "Depth of a task tree"],
  maxChildren: ["Limits", "Children of one task"],
  maxOpenProposals: ["Limits", "Open proposals per agent"],
  attachmentDays: ["Limits", "Days to keep transcripts and diffs"],
  mailDelivery: ["Mail", "Deliver agents' mail", "Off holds all of it."],
  replyOnlyWhenAsked: ["Mail", "Reply only when asked", "Refuses a reply to anything but an ask."],
  webhookKinds: ["Webhook", "Kinds to post", "Kinds of attention item, and done for finished tasks."],
  idleHops: ["Mail", "Idle hops", "How far a chain may go without moving work along."],
};
