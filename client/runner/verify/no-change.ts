// Work that changes nothing passes any check that the base passes, so passing is not enough.
import type { Brief } from "../../../worker/protocol/brief.ts";
import type { Task } from "../../../worker/protocol/tasks.ts";
import { excerpt } from "../../common/excerpt.ts";
import { type CheckContext, hasReviewer, judgeAll, pendingCommands, type Result, review } from "./checks.ts";
import { type CommitContext, short, type Verdict, withNote } from "./context.ts";
import type { Submission } from "./submission.ts";
import { runTrialTwice } from "./trial.ts";

type Opinion = Omit<Result, "checkId">;

const REASON_CHARS = 1_500;
const QUESTION = "The work changes no file. Pass it only if the outcome holds already, so that no change is needed.";

function reasonOf({ submission }: Brief): string {
  const summary = excerpt(submission?.summary ?? "", REASON_CHARS);
  return summary ? `The agent said:\n${summary.replace(/^/gm, "> ")}` : "The agent gave no reason.";
}

/** Stands in for the diff that a reviewer reads. */
export function noChangeNote(brief: Brief): string {
  return `${QUESTION}\n${reasonOf(brief)}`;
}

/** Whether something other than a command speaks for the task: a reviewer, the world outside, or its children. */
function isVouchedFor({ checks, children }: Brief): boolean {
  return (
    checks.some(({ kind }) => kind !== "command" && kind !== "state") ||
    children.some(({ status }) => status === "done")
  );
}

/** Asks the verifier's reviewing agent, if it has one and nothing else speaks for the task. */
export async function reviewNoChange(context: CheckContext, task: Task): Promise<Opinion | undefined> {
  const { brief } = context.held.job;
  if (isVouchedFor(brief) || !hasReviewer(context.slot)) return undefined;
  const passed = task.contract.checks.flatMap((check) => (check.kind === "command" ? check.run : []));
  return review(context, { id: "no-change", kind: "review", criteria: QUESTION }, passed);
}

/** Judges a submission with no change, whose checks have passed. */
export async function judgeNoChange(
  context: CommitContext,
  { start, commit }: Submission,
  verdict: Verdict,
  opinion: Opinion | undefined,
): Promise<Verdict> {
  const { brief } = context.held.job;
  const reason = reasonOf(brief);
  if (isVouchedFor(brief)) return withNote(verdict, reason);
  if (opinion?.result === "pass")
    return withNote(verdict, `The reviewer agrees that no change is needed. ${opinion.evidence}\n${reason}`);
  if (opinion?.result === "fail")
    return {
      results: judgeAll(brief, "fail", `The work changes nothing, and a change is needed. ${opinion.evidence}`),
    };
  const from = start ?? commit;
  const before = await runTrialTwice(context, from, pendingCommands(brief));
  if (!before.ok && !before.setup) {
    const why = `No change is needed: the checks failed on ${short(from)}, where the task began, and pass now.`;
    return withNote(verdict, `${why}\n${reason}`);
  }
  const detail = `The work changes nothing, and its checks passed before it began. ${reason}`;
  return { ...verdict, hold: { reason: "no_change", detail } };
}
