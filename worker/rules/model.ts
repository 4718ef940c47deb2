import type { Agent } from "../protocol/agents.ts";
import type { AllocationKind, EndReason, Why } from "../protocol/allocations.ts";
import type { Json } from "../protocol/common.ts";
import type { Budget, Check } from "../protocol/contract.ts";
import type { ProjectSettings } from "../protocol/projects.ts";
import type {
  Escalation,
  Failure,
  Result,
  Source,
  Status,
  ToolCalls,
  TracedStep,
  Verification,
} from "../protocol/tasks.ts";

/** Who is acting. */
export type Actor = Pick<
  Agent,
  "name" | "role" | "status" | "autoApprove" | "factPrefixes" | "effectTargets" | "skills" | "projects"
>;

/** A task as the rules see it. Times are in milliseconds. Replace a nested value; never edit one. */
export interface TaskRow {
  id: number;
  rev: number;
  title: string;
  status: Status;
  priority: number;
  labels: string[];
  project: string | null;
  requires: string[];
  dueAt: number | null;
  assignee: string | null;
  parent: number | null;
  origin: number | null;
  dependsOn: number[];
  notBefore: number | null;
  dedupKey: string | null;
  needsOperator: boolean;
  lesson: boolean;
  source: Source | null;
  createdAt: number;
  finishedAt: number | null;
  prunedAt: number | null;

  proposedBy: string;
  approvedBy: string | null;
  admitted: boolean;
  /** An operator wrote or approved it, so coordinators cannot weaken it. */
  operatorOwned: boolean;
  /** It holds a command that only an operator may admit. */
  unvettedCommand: boolean;

  version: number;
  outcome: string;
  constraints: string[];
  checks: Check[];
  budget: Budget;
  scope: string[];
  watch: string[];
  protect: string[];
  mayChange: string[];
  input: Json;
  once: Record<string, string>;

  state: Record<string, Json>;
  output: Json;
  steps: number;
  mutations: number;
  heldMs: number;
  attempts: number;
  noops: number;
  tokens: number;
  microUsd: number;
  outages: number;
  retries: number;
  answers: number;
  recentSteps: TracedStep[];
  calls: ToolCalls | null;
  failures: Failure[];
  handoff: string | null;
  guidance: string | null;

  escalation: Escalation | null;
  verification: Verification | null;
  /** When the board must next judge its verification, and when it next tries its http checks. */
  judgeAt: number | null;
  probeAt: number | null;
  result: Result | null;

  reworkOf: number | null;
  reverts: number[] | null;

  duplicateOf: number | null;
  distinctFrom: number[];
}

/** A task with what rules need to know of its surroundings. */
export interface LoadedTask extends TaskRow {
  hasOpenChildren: boolean;
  /** It was loaded with no parent, child, duplicate or dependent. */
  standsAlone?: boolean;
  projectSettings?: ProjectSettings;
  unsettledEffects: number;
  /** Other tasks' unsettled effects, under whose keys it was refused. */
  awaitedEffects: number;
}

export interface AllocationRow {
  id: number;
  rev: number;
  taskId: number;
  agent: string;
  kind: AllocationKind;
  contractVersion: number;
  why: Why;
  leaseMs: number;
  startedAt: number;
  expiresAt: number;
  endedAt: number | null;
  endReason: EndReason | null;
  /** Why its holder must re-read before writing. */
  rereadReason: string | null;
  progressed: boolean;
  /** A runner holds it for an agent, and alone may end it. */
  supervised: boolean;
  /** It was granted after a wait, and its holder has made no call on it. The holder may have gone. */
  unseen: boolean;
  /** Its holder's calls that were refused in a row. */
  refusals: number;
  /** The time to which its release put the task off. */
  parkedUntil: number | null;
}

export interface EffectRow {
  id: number;
  taskId: number;
  allocationId: number;
  agent: string;
  target: string;
  onceKey: string | null;
  happened: boolean | null;
  result: Json;
  createdAt: number;
  settledAt: number | null;
  settledBy: string | null;
}

export type Facts = ReadonlyMap<string, Json>;
