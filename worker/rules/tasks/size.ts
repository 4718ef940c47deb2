// Every field of a task has a limit, and these keep their sum well under D1's 2 MB for a row.
import { LIMITS } from "../../protocol/limits.ts";
import type { Escalation, Verification } from "../../protocol/tasks.ts";
import type { TaskRow } from "../model.ts";
import { refuseField } from "../refusal.ts";
import { byteLength } from "../values.ts";

const CUT = "\n[… Cut short. The task's verdict.recorded event has all of the evidence. …]\n";

function termsOf(task: TaskRow): Record<string, unknown> {
  const { outcome, constraints, checks, scope, watch, protect, mayChange, input, once, labels } = task;
  // The row holds the scope a second time, as prefixes.
  return { outcome, constraints, checks, scope: [scope, scope], watch, protect, mayChange, input, once, labels };
}

/** Refuses a contract past the limit, unless it has not grown: one from before the limit can still be amended. */
export function expectContractFits(before: TaskRow, after: TaskRow, at: string): void {
  const bytes = byteLength(termsOf(after));
  if (bytes <= LIMITS.contractBytes || bytes <= byteLength(termsOf(before))) return;
  const sizes = Object.entries(termsOf(after)).map(([field, value]) => ({ field, bytes: byteLength(value) }));
  const largest = sizes.reduce((most, size) => (size.bytes > most.bytes ? size : most));
  refuseField(
    "over_limit",
    at + largest.field,
    `a task's contract may hold ${LIMITS.contractBytes} bytes in all, and this one would hold ${bytes}.`,
    { hint: "Split the task, or link to the long material." },
  );
}

/** Keeps both ends, since a command's output says at its end what failed. */
function shortened(text: string, bytes: number): string {
  let shown = text;
  for (let kept = text.length; byteLength(shown) > bytes && kept > 0; ) {
    kept = Math.floor(kept * Math.min(0.9, bytes / byteLength(shown)));
    const half = kept >> 1;
    shown = `${text.slice(0, half)}${CUT}${text.slice(text.length - half)}`.toWellFormed();
  }
  return shown;
}

/** The results, with the longest evidence cut until all of it fits the task's share. */
export function fitEvidence<Result extends { evidence: string }>(results: Result[]): Result[] {
  const sizes = results.map(({ evidence }) => byteLength(evidence)).sort((a, b) => a - b);
  let room = LIMITS.evidenceBytes;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(room / (sizes.length - index));
    if (size > share) return results.map((result) => ({ ...result, evidence: shortened(result.evidence, share) }));
    room -= size;
  }
  return results;
}

export function fitDetail(detail: string): string {
  return shortened(detail, LIMITS.evidenceBytes);
}

export function fitVerification(verification: Verification): Verification {
  const { checks, accepted } = verification;
  const fitted = accepted && { accepted: { ...accepted, checks: fitEvidence(accepted.checks) } };
  return { ...verification, checks: fitEvidence(checks), ...fitted };
}

export function fitEscalation(escalation: Escalation): Escalation {
  const { detail, trace } = escalation;
  return {
    ...escalation,
    detail: fitDetail(detail),
    trace: { ...trace, failedChecks: fitEvidence(trace.failedChecks) },
  };
}
