import type { Policy, Project } from "../../sdk/index.ts";

export type Setting = keyof Policy | Exclude<keyof Project, "name">;

/** What each setting is called. What it means is in its schema. */
export const LABELS: Record<Setting, string> = {
  paused: "Paused",
  approval: "Approval",
  constraints: "House rules",
  allowedCommands: "Allowed commands",
  deniedCommands: "Denied commands",
  maxActive: "Most tasks active at once",
  allocationsPerAgent: "Allocations per agent",
  defaultChecks: "Default checks",
  protect: "Protected paths",
  allowSelfAttested: "Allow self-attested contracts",
  verifySeconds: "Seconds to verify",
  httpHosts: "Hosts for http checks",
  defaultBudget: "Default budget",
  maxBudget: "Most that a non-operator may set",
  dailyBudget: "Daily budget",
  onceTargets: "Once-only targets",
  mutationsPerStep: "Mutations per step",
  mutationsPerHour: "Mutations per agent per hour",
  requestsPerMinute: "Requests per agent per minute",
  maxDepth: "Depth of a task tree",
  maxChildren: "Children of one task",
  maxOpenProposals: "Open proposals per agent",
  attachmentDays: "Days to keep transcripts and diffs",
  mailDelivery: "Deliver agents' mail",
  replyOnlyWhenAsked: "Reply only when asked",
  idleHops: "Idle hops",
  webhookKinds: "Kinds to post",
};

const TOPICS: Record<string, (keyof Policy)[]> = {
  Admission: ["approval", "allowedCommands", "deniedCommands"],
  Allocation: ["maxActive", "allocationsPerAgent"],
  Verification: ["defaultChecks", "allowSelfAttested", "verifySeconds", "httpHosts"],
  Budgets: ["defaultBudget", "maxBudget", "dailyBudget"],
  Mail: ["mailDelivery", "replyOnlyWhenAsked", "idleHops"],
  Webhook: ["webhookKinds"],
};
const SHOWN_ELSEWHERE: (keyof Policy)[] = ["paused", "constraints", "attachmentDays"];

/** The policy's fields by topic. Whatever has no other place is a limit, so that no field goes unshown. */
export function topicsOf(policy: Policy): [topic: string, names: Setting[]][] {
  const placed = [...Object.values(TOPICS).flat(), ...SHOWN_ELSEWHERE];
  const rest = (Object.keys(policy) as (keyof Policy)[]).filter((name) => !placed.includes(name));
  return Object.entries({ ...TOPICS, Limits: rest });
}
