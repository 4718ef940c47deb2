import { excerpt, lastLine } from "../../common/excerpt.ts";
import type { Exit } from "../../common/process.ts";
import { git } from "../../git/exec.ts";
import { asText, treeChanges } from "../../git/objects.ts";
import { describeExit } from "../shell.ts";
import { areShared, tryBase } from "./base.ts";
import { findChangedChecks } from "./changed-checks.ts";
import {
  commandResults,
  judgeAll,
  pendingChecks,
  pendingCommands,
  type Result,
  runReviews,
  skippedReviews,
} from "./checks.ts";
import { type CommitContext, Postponed, passes, short, type Verdict, type VerifyContext, withNote } from "./context.ts";
import { judgeNoChange, noChangeNote, reviewNoChange } from "./no-change.ts";
import { adviceToMend, triesToMend } from "./repair.ts";
import { diffForReview, withBaseInstructions } from "./review-material.ts";
import type { Submission } from "./submission.ts";
import { runTrialTwice, type Trial } from "./trial.ts";

/** `commit` is checked. `work` is its tree before any caller's edits, and `base` the same without the task's work. */
export interface Candidate {
  base: string;
  work: string;
  commit: string;
}

const CAUSE_CHARS = 300;

/** No task can pass on this machine, and each one tried would be blamed. */
export function stopForSetup({ slot }: VerifyContext, failed: Exit, where: string): never {
  const detail = describeExit(`--setup fails on ${where}, so the task is not at fault: it`, failed);
  slot.runner.giveUp(`${detail} Mend it, and start the verifier again`);
  throw new Postponed(detail);
}

/** Blames the work for a trial that failed twice, unless the base is at fault. */
async function judgeFailure(context: CommitContext, { base, work, commit }: Candidate, trial: Trial): Promise<Verdict> {
  const { slot, held, repository } = context;
  const { brief } = held.job;
  if (trial.setup) {
    const { setup } = await tryBase(context, base, []);
    if (setup) stopForSetup(context, setup, `the base (${short(base)}) too`);
    const evidence = `The set-up command ${trial.setup.how} on ${short(commit)}, and works without this change.`;
    return { results: judgeAll(brief, "fail", `${evidence}\n${trial.setup.output}`) };
  }
  const failing = pendingCommands(brief).filter((_, index) => !trial.exits[index]?.ok);
  const { failed } = (await areShared(context, failing)) ? await tryBase(context, base, failing) : { failed: [] };
  const [red] = failed;
  const results = [...commandResults(brief, trial.exits, `commit ${commit}`), ...skippedReviews(brief)];
  if (!red || failed.length < failing.length) return { results };

  const paths = (await treeChanges(repository.root, base, work)).map(({ path }) => asText(path));
  const advice =
    triesToMend(brief, paths, failed.map(({ exit }) => exit.output).join("\n")) &&
    adviceToMend(brief, await git(repository.root, ["rev-parse", `${work}^{tree}`]));
  if (advice) {
    const advised = (result: Result): Result =>
      result.result === "fail" ? { ...result, evidence: `${advice}\n${result.evidence}` } : result;
    return { results: results.map(advised), free: true };
  }
  const where = `${slot.options.land ?? "the base"} (${short(base)})`;
  const what = `\`${excerpt(red.run, CAUSE_CHARS)}\` already fails on ${where}, without any task's work.`;
  const waitingFor = `${what} Finished work waits, and uses no attempt. Commit a fix, or add a task that makes one.`;
  slot.runner.warnOnce(`${waitingFor} It ${red.exit.how}: ${excerpt(lastLine(red.exit.output), CAUSE_CHARS)}`);
  throw new Postponed(what, { waitingFor });
}

function reportFlaky({ slot, held }: CommitContext, verdict: Verdict, { setup, exits }: Trial): Verdict {
  const at = exits.findIndex(({ ok }) => !ok);
  const what = setup
    ? "The set-up command"
    : `\`${excerpt(pendingCommands(held.job.brief)[at]?.run ?? "", CAUSE_CHARS)}\``;
  const flaky = `${what} is flaky: it failed, and then passed on the same commit.`;
  slot.runner.warnOnce(flaky);
  return withNote(verdict, `${flaky} The first run ended:\n${excerpt((setup ?? exits[at])?.output ?? "", 1_000)}`);
}

/** Runs the task's checks on a commit, and then asks whether passing them means that the task is done. */
export async function examine(context: CommitContext, submission: Submission, candidate: Candidate): Promise<Verdict> {
  const { held, repository, task } = context;
  const { brief } = held.job;
  const { commit } = candidate;
  const accepted = task.verification?.accepted;
  const subject = `commit ${commit}${submission.changed ? "" : ", which adds no change"}`;
  const diff = async (): Promise<string> =>
    submission.changed ? diffForReview(repository.root, submission.base, submission.commit) : noChangeNote(brief);
  let reviews: Result[] = [];
  let opinion: Omit<Result, "checkId"> | undefined;
  const review = async (dir: string): Promise<void> => {
    const checkout = { ...context, dir, subject, diff };
    reviews = await runReviews(checkout, accepted?.checks);
    if (!submission.changed && !accepted) opinion = await reviewNoChange(checkout, task);
  };
  const isReviewed = pendingChecks(brief).some(({ kind }) => kind === "review");
  const apart = isReviewed && (await withBaseInstructions(repository.root, candidate.base, commit));
  const trial = await runTrialTwice(context, commit, pendingCommands(brief), apart ? undefined : review);
  if (!trial.ok) return judgeFailure(context, candidate, trial);
  const reviewed = apart ? await runTrialTwice(context, apart, [], review) : trial;
  if (!reviewed.ok) return judgeFailure(context, candidate, reviewed);

  const results = [...commandResults(brief, trial.exits, subject), ...reviews];
  const verdict = trial.flaky ? reportFlaky(context, { results }, trial.flaky) : { results };
  if (!passes(verdict)) return verdict;
  if (accepted) return withNote(verdict, `${accepted.by} accepted the work as it is.`);
  if (!submission.changed) return judgeNoChange(context, submission, verdict, opinion);
  const detail = await findChangedChecks(context, candidate, trial);
  return detail ? { ...verdict, hold: { reason: "changed_checks", detail } } : verdict;
}
