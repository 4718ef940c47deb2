import { BOARD } from "../../protocol/agents.ts";
import type { CheckResult } from "../../protocol/contract.ts";
import type { Input } from "../../protocol/table.ts";
import type { Verification } from "../../protocol/tasks.ts";
import { isAhead } from "../clock.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow, Facts, LoadedTask, TaskRow } from "../model.ts";
import { refuseField } from "../refusal.ts";
import {
  countAttempt,
  endAllocation,
  endHolder,
  enqueue,
  escalate,
  finish,
  moveTo,
  noteFailure,
} from "../tasks/lifecycle.ts";
import { fitEvidence } from "../tasks/size.ts";
import { iso, same } from "../values.ts";
import { describeResults, forVerifier, judgeCheck } from "./checks.ts";
import { FREE_OUTAGES } from "./leases.ts";

/** What a verdict may say beside its results. */
type Remarks = Pick<Input<"verdict">, "hold" | "free" | "landed">;

const FIRST_PROBE_MS = 5_000;
const LONGEST_PROBE_MS = 300_000;

export function pendingForVerifier(task: TaskRow): CheckResult[] {
  if (task.status !== "verifying") return [];
  return task.verification?.checks.filter((check) => check.result === "pending" && forVerifier(check)) ?? [];
}

/** Judges every check afresh, taking `news` for those that the board cannot judge from its own data. */
function rejudge(task: TaskRow, facts: Facts, news: CheckResult[], earlier: CheckResult[]): CheckResult[] {
  const results = task.checks.map((check) =>
    judgeCheck(
      check,
      task,
      facts,
      [...news, ...earlier].find(({ id }) => id === check.id),
    ),
  );
  return fitEvidence(results);
}

function keepWaiting(draft: Draft, task: LoadedTask, verification: Verification): void {
  task.judgeAt = Date.parse(verification.deadline);
  const probing = verification.checks.some(({ kind, result }) => kind === "http" && result === "pending");
  // The longer it has waited, the less often it is tried.
  const delayMs = Math.min(
    LONGEST_PROBE_MS,
    Math.max(FIRST_PROBE_MS, (draft.now - Date.parse(verification.submittedAt)) / 2),
  );
  task.probeAt = probing ? draft.now + Math.round(delayMs) : null;
}

/** The only way to `done` short of an operator's override: every check has passed. */
function conclude(
  draft: Draft,
  task: LoadedTask,
  verification: Verification,
  { hold, free, landed }: Remarks = {},
): void {
  const having = (wanted: CheckResult["result"]): CheckResult[] =>
    verification.checks.filter(({ result }) => result === wanted);
  if (having("fail").length > 0) {
    endHolder(draft, task, "decided");
    const detail = `Checks failed.\n${describeResults(having("fail"))}`;
    if (free && task.outages < FREE_OUTAGES) {
      task.outages += 1;
      noteFailure(draft, task, detail);
    } else countAttempt(draft, task, detail);
    enqueue(
      draft,
      task,
      `Check ${having("fail")
        .map(({ id }) => id)
        .join(", ")} failed.`,
    );
  } else if (having("unverified").length > 0) {
    escalate(draft, task, "unverified", `Checks could not be verified.\n${describeResults(having("unverified"))}`);
  } else if (hold) {
    // A retry's brief must say what was held against the work.
    noteFailure(draft, task, `The work was held, and not accepted. ${hold.detail}`);
    escalate(draft, task, hold.reason, hold.detail);
  } else if (having("pending").length === 0) {
    if (task.hasOpenChildren) enqueue(draft, task, "A child is open again.");
    else finish(draft, task, { how: "checks", summary: verification.summary, landed });
  } else if (draft.now >= Date.parse(verification.deadline)) {
    escalate(draft, task, "unverified", `verifySeconds ran out.\n${describeResults(having("pending"))}`);
  } else {
    keepWaiting(draft, task, verification);
  }
}

/** Names the work as it stands. An acceptance of it ends when the contract is amended. */
export function workOf({ state, version }: TaskRow): NonNullable<Verification["lastAccepted"]> {
  return { commit: typeof state.commit === "string" ? state.commit.slice(0, 200) : null, contractVersion: version };
}

/** Starts a verification of the task as it stands. `announce` logs the event that began it. */
export function beginVerification(
  draft: Draft,
  task: LoadedTask,
  known: { summary: string | null; facts: Facts; probes: CheckResult[]; accepted?: Verification["accepted"] },
  announce: (checks: CheckResult[]) => void,
): void {
  const checks = rejudge(task, known.facts, known.probes, []);
  const last = known.accepted ? workOf(task) : task.verification?.lastAccepted;
  moveTo(draft, task, "verifying");
  const deadline = iso(draft.now + draft.policy.verifySeconds * 1000);
  task.verification = {
    submittedAt: iso(draft.now),
    deadline,
    summary: known.summary,
    checks,
    accepted: known.accepted,
    lastAccepted: last?.contractVersion === task.version ? last : undefined,
  };
  announce(checks);
  conclude(draft, task, task.verification);
}

/** Goes on with a verification, in the light of today's facts, the time, and any new results. */
export function continueVerification(
  draft: Draft,
  task: LoadedTask,
  facts: Facts,
  news: CheckResult[] = [],
  remarks?: Remarks,
): void {
  if (task.status !== "verifying" || !task.verification) return;
  const checks = rejudge(task, facts, news, task.verification.checks);
  if (!same(checks, task.verification.checks)) {
    task.verification = { ...task.verification, checks };
    draft.log("task.checked", task, { checks }, BOARD);
  }
  conclude(draft, task, task.verification, remarks);
}

/** Starts the time of a verification afresh, if a clock that was far ahead began it. */
export function redateVerification(draft: Draft, task: LoadedTask): void {
  if (task.status !== "verifying" || !task.verification) return;
  if (!isAhead(Date.parse(task.verification.submittedAt), draft.now)) return;
  const deadline = iso(draft.now + draft.policy.verifySeconds * 1000);
  task.verification = { ...task.verification, submittedAt: iso(draft.now), deadline };
  keepWaiting(draft, task, task.verification);
}

export function giveVerdict(
  draft: Draft,
  allocation: AllocationRow,
  { results: given, ...remarks }: Remarks & Pick<Input<"verdict">, "results">,
  facts: Facts,
): void {
  const task = draft.task(allocation.taskId);
  const pending = pendingForVerifier(task);
  const ids = pending.map(({ id }) => id);
  if (!same(given.map(({ checkId }) => checkId).sort(), ids.toSorted())) {
    refuseField("invalid", "results", `give exactly one result for each pending check: ${ids.join(", ")}.`);
  }
  const results = pending.map((check): CheckResult => {
    const { result, evidence } = given.find(({ checkId }) => checkId === check.id) as (typeof given)[number];
    return { ...check, result, evidence, by: allocation.agent };
  });
  draft.log("verdict.recorded", task, { allocationId: allocation.id, results });
  endAllocation(draft, allocation, "verdict");
  if (task.verification?.waitingFor) task.verification = { ...task.verification, waitingFor: undefined };
  continueVerification(draft, task, facts, results, remarks);
}
