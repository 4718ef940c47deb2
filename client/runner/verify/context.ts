import type { Spend } from "../../../worker/protocol/contract.ts";
import type { Input } from "../../../worker/protocol/table.ts";
import type { Task } from "../../../worker/protocol/tasks.ts";
import type { Repository } from "../../git/repository.ts";
import type { HeldJob } from "../held-job.ts";
import type { Slot } from "../slot.ts";

export type Verdict = Omit<Input<"verdict">, "id" | "spent">;

/** One verification. */
export interface VerifyContext {
  slot: Slot;
  held: HeldJob;
  /** Grows with each review, and goes with the call that ends the allocation. */
  spent: Required<Spend>;
}

/** One verification of a commit. */
export interface CommitContext extends VerifyContext {
  repository: Repository;
  /** As it was when the verification began. */
  task: Task;
  /** The verifier's folder for one checkout at a time. */
  dir: string;
}

/** The verification is given back with no verdict, which costs the task nothing. */
export class Postponed extends Error {
  readonly terms: Pick<Input<"release">, "retryAfterSeconds" | "waitingFor">;

  constructor(note: string, terms: Postponed["terms"] = {}) {
    super(note);
    this.terms = terms;
  }
}

export const WAIT = { retryAfterSeconds: 30 };

export const short = (commit: string): string => commit.slice(0, 12);

export function passes({ results, hold }: Verdict): boolean {
  return !hold && results.every(({ result }) => result === "pass");
}

export function withNote(verdict: Verdict, note: string): Verdict {
  return {
    ...verdict,
    results: verdict.results.map((result) => ({ ...result, evidence: `${result.evidence}\n${note}` })),
  };
}
