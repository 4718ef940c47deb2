import type { HarnessChoice } from "../harnesses/choose.ts";
import type { LandingHooks } from "./verify/hooks.ts";

export type RunnerRole = "worker" | "verifier" | "coordinator";

/** When a runner ends. All its roles share these. */
export interface RunnerLimits {
  drain?: boolean;
  /** With `drain`, it also waits for tasks that are put off for a short while, or for an outage. */
  waitsForRetries?: boolean;
  maxUsd?: number;
  maxTokens?: number;
  until?: Date;
}

/** How one role works, named as the options of `muster run` and `muster verify` are. */
export interface RunnerOptions {
  /** The agent, or a verifier's reviewing agent, and those to go on with at a usage limit. Only a verifier can do without. */
  harnesses: HarnessChoice[];
  repo: string;
  role?: RunnerRole;
  name?: string;
  jobs: number;
  worktree?: boolean;
  /** False makes a verifier check `repo` as it stands. */
  checkout?: boolean;
  land?: string;
  /** Lands each task as one commit, in place of a merge. */
  squash?: boolean;
  landingHooks?: LandingHooks[];
  /** Names the branch that one task starts from and lands on, in place of `land`, or asks what must be settled first. */
  landingFor?: (taskId: number) => Promise<{ branch: string } | { question: string }>;
  /** The git remote through which workers and verifiers exchange their branches. */
  remote?: string;
  setup?: string;
  /** Ignored files and folders that each checkout gets a copy of. */
  copy?: string[];
  project?: string;
  /** Whether agents, checks and setup run in the sandbox. */
  sandbox: boolean;
  /** More folders that they may write. */
  allowWrite?: string[];
  labels?: string[];
  /** In seconds, as the next three are. */
  lease: number;
  backoff: number;
  grace: number;
  stall?: number;
}

/** The command line of `muster run` or `muster verify`. */
export type RunnerCommandLine = Omit<RunnerOptions, "harnesses"> &
  RunnerLimits & { harness?: string[]; command: string[] };

export const RUNNER_DEFAULTS = { repo: ".", jobs: 1, sandbox: true, lease: 300, backoff: 5, grace: 120 };
