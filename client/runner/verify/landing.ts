import { join } from "node:path";
import type { Brief } from "../../../worker/protocol/brief.ts";
import type { Landed } from "../../../worker/protocol/tasks.ts";
import { withoutClosingKeywords } from "../../common/closing-keywords.ts";
import { excerpt, listPaths } from "../../common/excerpt.ts";
import { withLock } from "../../common/locks.ts";
import { commitSubject } from "../../git/checkout.ts";
import { commitTree } from "../../git/commit.ts";
import { git } from "../../git/exec.ts";
import { MergeRefused, mergeCommits, unresolvedFiles } from "../../git/merge.ts";
import { taskLock } from "../../git/repository.ts";
import { judgeAll } from "./checks.ts";
import { type CommitContext, Postponed, passes, short, type Verdict, WAIT, withNote } from "./context.ts";
import { examine } from "./examine.ts";
import { withHookEdits } from "./hooks.ts";
import { finishLanding, recordLanding, tipToLandOn } from "./journal.ts";
import { landingObstacle } from "./landing-branch.ts";
import type { Submission } from "./submission.ts";

const SUMMARY_CHARS = 4_000;

function commitMessage({ taskId, title, submission }: Brief, squash: boolean): string {
  const subject = squash ? commitSubject(title) : `Land task ${taskId}: ${commitSubject(title)}`;
  // The agent wrote the summary, and must not pose as another task.
  const summary = excerpt(submission?.summary ?? "", SUMMARY_CHARS).replace(/^(?=Muster-[\w-]+\s*:)/gim, "> ");
  return [subject, withoutClosingKeywords(summary), `Muster-Task: ${taskId}`].filter(Boolean).join("\n\n");
}

async function expectFree({ slot, repository }: CommitContext, branch: string): Promise<void> {
  const obstacle = await landingObstacle(repository, branch);
  if (!obstacle) return;
  slot.runner.warnOnce(`${obstacle} Nothing lands until it is free.`);
  throw new Postponed(obstacle, WAIT);
}

/** Merges the work onto `tip` and checks the result. `commit` is what would land. */
export async function tryOn(
  context: CommitContext,
  submission: Submission,
  { branch, tip }: { branch: string; tip: string },
): Promise<{ verdict: Verdict; commit?: string }> {
  const { slot, held, repository, dir } = context;
  const { root } = repository;
  const { brief } = held.job;
  const sendBack = (why: string, free?: true): { verdict: Verdict } => ({
    verdict: { results: judgeAll(brief, "fail", why), free },
  });
  const merged = await mergeCommits(repository, { scratch: dir, ours: tip, theirs: submission.commit }).catch(
    (error: unknown) => (error instanceof MergeRefused ? error : Promise.reject(error)),
  );
  if (merged instanceof MergeRefused) return sendBack(merged.message);
  if (!merged.tree) {
    const conflict = `Commit ${submission.commit} conflicts with ${branch} (${tip}) in: ${listPaths(merged.conflicts)}.`;
    const remedy = `Merge ${branch} into the work, and resolve them. \`muster run --land ${branch}\` starts that merge itself.`;
    return sendBack(`${conflict}\n${remedy}`, true);
  }
  const marked = await unresolvedFiles(root, merged.tree, tip);
  if (marked.length > 0) return sendBack(`Conflict markers are left in: ${listPaths(marked)}.`);

  const squash = slot.options.squash === true;
  const tree = await withHookEdits(slot, brief, root, merged.tree);
  const parents = squash || submission.commit === tip ? [tip] : [tip, submission.commit];
  const same = tree === (await git(root, ["rev-parse", `${tip}^{tree}`]));
  const commit = same ? tip : await commitTree(root, tree, parents, commitMessage(brief, squash));
  const verdict = await examine(context, submission, { base: tip, work: merged.tree, commit });
  if (merged.combined.length === 0 || !verdict.results.some(({ result }) => result === "fail"))
    return { verdict, commit };
  const note = `Newer work on ${branch} also added lines to ${listPaths(merged.combined)}, and both were kept.`;
  return { verdict: { ...withNote(verdict, note), free: true } };
}

/** A verifier on another machine may have pushed this task's commit, and died before it told the board. */
async function landedElsewhere(
  { repository, task }: CommitContext,
  { base, changed }: Submission,
  { branch, base: tip }: Landed,
): Promise<Landed | undefined> {
  if (!repository.remote || !changed) return undefined;
  const search = ["--first-parent", "--max-count=1", "--parents", `--grep=^Muster-Task: ${task.id}$`];
  const [commit, parent] = (await git(repository.root, ["rev-list", ...search, `${base}..${tip}`])).split(" ");
  return commit && parent ? { branch, commit, base: parent } : undefined;
}

/** Merges, checks, advances the branch and gives the verdict. The branch moves only to a commit that has passed. */
export async function land(
  context: CommitContext,
  submission: Submission,
  { branch, give }: { branch: string; give: (verdict: Verdict) => Promise<void> },
): Promise<void> {
  const { slot, held, repository, task } = context;
  const tryOnce = async (): Promise<boolean> => {
    await expectFree(context, branch);
    const tip = await tipToLandOn(slot, repository, branch, held.signal);
    const { verdict, commit } = await tryOn(context, submission, { branch, tip });
    if (!commit || !passes(verdict)) return give(verdict).then(() => true);

    await expectFree(context, branch);
    // The worker may still be closing its checkout, and would put back the branch that landing removes.
    await withLock(taskLock(repository, task.id), async () => {}, held.signal);
    const { allocation, rereadRequired } = await slot.board.heartbeat({ id: held.job.allocation.id });
    if (rereadRequired || allocation.endedAt) throw new Postponed("The task changed during its checks.");
    const landed = { branch, commit, base: tip };
    const made = commit === tip ? await landedElsewhere(context, submission, landed) : landed;
    const final = made ? { ...withNote(verdict, `Landed on ${branch} as ${made.commit}.`), landed: made } : verdict;
    const landing = {
      ...{ ...landed, verdict: final, submitted: submission.commit },
      // Another machine may build on it at once.
      ...(repository.remote && { seen: true as const }),
      ...{ task: { id: task.id, createdAt: task.createdAt }, submittedAt: task.verification?.submittedAt },
    };
    const announce = async (given: Verdict): Promise<void> => {
      await give(given);
      held.say(commit === tip ? `${branch} has all of it already` : `landed on ${branch} as ${short(commit)}`);
    };
    return recordLanding(slot, repository, landing, announce);
  };
  const lock = join(repository.shared, `land-${encodeURIComponent(branch)}.lock`);
  await withLock(
    lock,
    async () => {
      if (await finishLanding(slot, repository, task, give)) return;
      while (!(await tryOnce())) held.say(`${branch} moved during the checks, so they run again`);
    },
    held.signal,
  );
}
