import { join } from "node:path";
import { taskBranch } from "../../git/branches.ts";
import { hasCommit, isCommitId, type Repository, tipOf } from "../../git/repository.ts";
import { isRefusal } from "../../sdk/errors.ts";
import { attachDiff } from "../attachments/diff.ts";
import type { RoleHandler } from "../claiming.ts";
import type { HeldJob } from "../held-job.ts";
import { runSetup } from "../shell.ts";
import type { Slot } from "../slot.ts";
import { baseIsRed } from "./base.ts";
import {
  commandResults,
  judgeAll,
  pendingChecks,
  pendingCommands,
  ReviewOutage,
  runReviews,
  skippedReviews,
} from "./checks.ts";
import { Postponed, type Verdict, type VerifyContext, WAIT } from "./context.ts";
import { examine, stopForSetup } from "./examine.ts";
import { settleLandings } from "./journal.ts";
import { land, tryOn } from "./landing.ts";
import { readSubmission } from "./submission.ts";
import { runCommands } from "./trial.ts";

async function checkInPlace(context: VerifyContext): Promise<Verdict> {
  const { slot, held } = context;
  const { brief } = held.job;
  const dir = slot.options.repo;
  const failed = await runSetup(slot, { cwd: dir, signal: held.signal, log: held.log });
  held.signal.throwIfAborted();
  if (failed) stopForSetup(context, failed, "the folder as it stands");
  const subject = "the verifier's folder";
  const exits = await runCommands(context, dir, pendingCommands(brief));
  const reviews = exits.every(({ ok }) => ok)
    ? await runReviews({ ...context, dir, subject, diff: async () => "" })
    : skippedReviews(brief);
  return { results: [...commandResults(brief, exits, subject), ...reviews] };
}

async function giveVerdict({ held, spent }: VerifyContext, verdict: Verdict): Promise<void> {
  const { results, hold } = verdict;
  const { task } = await held.job.verdict({ ...verdict, spent });
  const worst = results.find(({ result }) => result === "fail") ?? results.find(({ result }) => result !== "pass");
  const why = (hold?.detail ?? worst?.evidence)?.split("\n")[0] ?? "";
  held.say(`${hold ? "held" : (worst?.result ?? "pass")}, now ${task.status}. ${why}`.trim());
}

async function judgeCommit(verification: VerifyContext, repository: Repository): Promise<void> {
  const { slot, held } = verification;
  const { brief } = held.job;
  const { land: branch } = slot.options;
  const give = (verdict: Verdict): Promise<void> => giveVerdict(verification, verdict);
  const tip = await tipOf(repository, branch);
  // Work that is only reviewed need not be code.
  const onlyReviews = pendingChecks(brief).every(({ kind }) => kind === "review");
  const commit = brief.state.commit ?? (onlyReviews ? tip : undefined);
  if (!isCommitId(commit))
    return give({ results: judgeAll(brief, "fail", "Set state.commit to the full hex id of the commit to check.") });
  await repository.branches.obtain(taskBranch(held.taskId));
  if (!(await hasCommit(repository, commit))) {
    const evidence = `The verifier's repository has no commit ${commit}. Fetch it there, and reverify.`;
    return give({ results: judgeAll(brief, "unverified", evidence) });
  }
  const awaited = brief.submission?.checks.find(
    ({ kind, result }) => result === "pending" && ["fact", "http"].includes(kind),
  );
  if (awaited && branch !== undefined)
    throw new Postponed(`Check ${awaited.id} may yet fail, so nothing lands before it.`, WAIT);

  const { task } = await slot.board.getTask({ id: held.taskId });
  const context = { ...verification, repository, task, dir: join(slot.folder, `verify-${slot.name}`) };
  const submission = await readSubmission(context, commit, tip);
  const { base } = submission;
  await attachDiff(slot, held, { base, commit });
  if (branch !== undefined) return land(context, submission, { branch, give });
  // Work that began on a red base can pass only together with what has mended it.
  if (task.verification?.waitingFor) return give((await tryOn(context, submission, { branch: "HEAD", tip })).verdict);
  return give(await examine(context, submission, { base, work: commit, commit }));
}

async function verify(slot: Slot, held: HeldJob): Promise<void> {
  const context = { slot, held, spent: { tokens: 0, usd: 0 } };
  const { spent } = context;
  try {
    if (slot.repository) await judgeCommit(context, slot.repository);
    else await giveVerdict(context, await checkInPlace(context));
  } catch (error) {
    // These refusals come after the verdict's spend was counted.
    if (isRefusal(error, "reread_required")) return held.release("The task changed during its checks.");
    if (held.signal.aborted && !isRefusal(error)) return held.release("The verifier was stopped.", { spent });
    if (error instanceof ReviewOutage) return held.releaseForOutage(error.message, spent);
    if (!(error instanceof Postponed)) throw error;
    await held.release(error.message, { ...error.terms, spent });
  }
}

export const verifierHandler: RoleHandler = {
  status: "verifying",
  handle: verify,
  begin: settleLandings,
  leavesWaiting: baseIsRed,
};
