import type { Brief } from "../../../worker/protocol/brief.ts";
import type { Check, CheckResult, Spend } from "../../../worker/protocol/contract.ts";
import type { Input } from "../../../worker/protocol/table.ts";
import { excerpt, lastLine } from "../../common/excerpt.ts";
import type { Exit } from "../../common/process.ts";
import { runAgent } from "../agent.ts";
import type { HeldJob } from "../held-job.ts";
import { reviewPrompt } from "../prompts.ts";
import type { Slot } from "../slot.ts";

export type Result = Input<"verdict">["results"][number];
type Finding = Omit<Result, "checkId">;
type Judged = Extract<Check, { kind: "command" | "review" }>;

/** A checkout that is ready to be judged. */
export interface CheckContext {
  slot: Slot;
  held: HeldJob;
  dir: string;
  /** Says what is in it, for the evidence. */
  subject: string;
  diff: () => Promise<string>;
  /** Grows with each review, and goes with the call that ends the allocation. */
  spent: Required<Spend>;
}

/** The reviewing agent failed to run, which says nothing of the work. */
export class ReviewOutage extends Error {}

const REVIEW_SECONDS = 30 * 60;
/** The next worker's brief keeps 4,000 characters of a failure, and the end of the output must be among them. */
const EVIDENCE_CHARS = 3_000;
const COMMAND_CHARS = 300;
const SKIPPED: Finding = { result: "unverified", evidence: "Not reviewed, since another check failed." };

export function pendingChecks({ checks, submission }: Brief): Judged[] {
  const pending = submission?.checks.filter(({ result }) => result === "pending").map(({ id }) => id) ?? [];
  return checks.filter(
    (check): check is Judged => pending.includes(check.id) && (check.kind === "command" || check.kind === "review"),
  );
}

/** One finding for every pending check, when something in front of them all decides. */
export function judgeAll(brief: Brief, result: Result["result"], evidence: string): Result[] {
  // The brief shows each failed check's evidence, and once is enough.
  return pendingChecks(brief).map(({ id }, index, [first]) => ({
    checkId: id,
    result,
    evidence: index === 0 ? excerpt(evidence, EVIDENCE_CHARS) : `See ${first?.id}.`,
  }));
}

export function pendingCommands(brief: Brief): (Judged & { kind: "command" })[] {
  return pendingChecks(brief).filter((check) => check.kind === "command");
}

/** The results of the pending commands, from how each ended. */
export function commandResults(brief: Brief, exits: Exit[], subject: string): Result[] {
  return pendingCommands(brief).map(({ id, run }, index) => {
    const { ok, how, output } = exits[index] as Exit;
    const heading = `\`${excerpt(run, COMMAND_CHARS)}\` ${how} on ${subject}.`;
    return {
      checkId: id,
      result: ok ? "pass" : "fail",
      evidence: `${heading}\n${excerpt(output, EVIDENCE_CHARS)}`.trim(),
    };
  });
}

export function skippedReviews(brief: Brief): Result[] {
  return pendingChecks(brief).flatMap(({ id, kind }) => (kind === "review" ? { checkId: id, ...SKIPPED } : []));
}

export function hasReviewer({ harnesses }: Slot): boolean {
  return harnesses.all.length > 0;
}

/** Only the last line counts: earlier ones may quote the work. */
export function readVerdict(text: string): Result["result"] | undefined {
  const found = /^[\s*_`#]*verdict[*_`]*:[\s*_`]*(pass|fail|unverified)[\s*_`.]*$/i.exec(lastLine(text));
  return found?.[1]?.toLowerCase() as Result["result"] | undefined;
}

export async function review(
  context: CheckContext,
  check: Judged & { kind: "review" },
  passed: string[],
): Promise<Finding> {
  const { slot, held, dir, spent } = context;
  if (!hasReviewer(slot)) {
    slot.runner.warnOnce("A task has a review check, and no reviewing agent was named. It is escalated.");
    const evidence =
      "This verifier has no reviewing agent. Start `muster verify --harness claude`, or with another agent, and resolve with reverify.";
    return { result: "unverified", evidence };
  }
  const criteria = check.criteria ?? "Whether the work reaches the outcome, within every constraint.";
  const prompt = reviewPrompt(held.job.brief, { criteria, passed, diff: await context.diff() });
  const where = {
    cwd: dir,
    signal: held.signal,
    log: held.log,
    timeoutSeconds: REVIEW_SECONDS,
    held,
    booking: held.booking,
  };
  // With the verifier's token, it or the code under review could give the verdict.
  const run = await runAgent(slot, prompt, where, { MUSTER_TOKEN: "", MUSTER_TASK: String(held.taskId) });
  const unbooked = await held.booking.takeRest();
  spent.tokens += unbooked?.tokens ?? 0;
  spent.usd += unbooked?.usd ?? 0;
  const verdict = readVerdict(run.text);
  if (run.failure && verdict !== "fail") throw new ReviewOutage(run.failure);
  const cause = run.brake?.reason ?? (run.ending.kind === "capped" ? run.ending.detail : "");
  const heading = verdict
    ? `Reviewed ${context.subject}.`
    : `The reviewer did not end with a VERDICT line. ${cause}`.trim();
  return { result: verdict ?? "unverified", evidence: `${heading}\n${excerpt(run.text, EVIDENCE_CHARS)}`.trim() };
}

/** Pays for the reviews, until one fails. One that passed in `earlier` stands. It throws if it is interrupted. */
export async function runReviews(context: CheckContext, earlier: CheckResult[] = []): Promise<Result[]> {
  const { signal, job } = context.held;
  const passed = pendingCommands(job.brief).map(({ run }) => run);
  const results: Result[] = [];
  for (const check of pendingChecks(job.brief).filter((other) => other.kind === "review")) {
    signal.throwIfAborted();
    const before = earlier.find(({ id, result }) => id === check.id && result === "pass");
    if (before) results.push({ checkId: check.id, result: "pass", evidence: before.evidence });
    else if (results.some(({ result }) => result === "fail")) results.push({ checkId: check.id, ...SKIPPED });
    else results.push({ checkId: check.id, ...(await review(context, check, passed)) });
  }
  signal.throwIfAborted();
  return results;
}
