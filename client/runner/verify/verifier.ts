import { join } from "node:path";
import type { Spend } from "../../../worker/protocol/contract.ts";
import { excerpt } from "../../common/excerpt.ts";
import { withLock } from "../../common/locks.ts";
import type { Exit } from "../../common/process.ts";
import { git, tryGit } from "../../git/exec.ts";
import { hasCommit, isCommitId, moveBranch, type Repository, tipOf, withCheckout } from "../../git/repository.ts";
import { isRefusal } from "../../sdk/errors.ts";
import type { RoleHandler } from "../claiming.ts";
import type { HeldJob } from "../held-job.ts";
import { describeExit, runSetup } from "../shell.ts";
import type { Slot } from "../slot.ts";
import { judgeAll, pendingChecks, type Result, ReviewOutage, runChecks } from "./checks.ts";
import { landingObstacle, mergeForLanding } from "./landing.ts";

interface VerifyContext {
  slot: Slot;
  held: HeldJob;
  spent: Required<Spend>;
}

/** The verification is given back with no verdict, which costs the task nothing. */
class Postponed extends Error {
  readonly retryAfterSeconds: number | undefined;

  constructor(note: string, retryAfterSeconds?: number) {
    super(note);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

const WAIT_SECONDS = 30;
const DIFF_CHARS = 60_000;

const short = (commit: string): string => commit.slice(0, 12);

async function setUp({ slot, held }: VerifyContext, cwd: string): Promise<Exit | undefined> {
  const failed = await runSetup(slot, { cwd, signal: held.signal, log: held.log });
  held.signal.throwIfAborted();
  return failed;
}

/** No task can pass on this machine, and each one tried would be blamed. */
function stopForSetup({ slot }: VerifyContext, failed: Exit, where: string): never {
  const detail = describeExit(`--setup fails on ${where}, so the task is not at fault: it`, failed);
  slot.runner.giveUp(`${detail} Mend it, and start the verifier again`);
  throw new Postponed(detail);
}

/** Sets up and checks what `dir` has checked out. `base` is what it is compared with. */
async function examine(context: VerifyContext, repository: Repository, dir: string, base: string): Promise<Result[]> {
  const commit = await git(dir, ["rev-parse", "HEAD"]);
  const failed = await setUp(context, dir);
  if (failed) {
    const baseDir = `${dir}-base`;
    const onBase = await withCheckout(repository, { dir: baseDir, commit: base }, () => setUp(context, baseDir));
    if (onBase) stopForSetup(context, onBase, `the base (${short(base)}) too`);
    const evidence = `The set-up command ${failed.how} on ${short(commit)}, and works without this change.`;
    return judgeAll(context.held.job.brief, "fail", `${evidence}\n${failed.output}`);
  }
  const range = `${base}...${commit}`;
  const diff = async (): Promise<string> =>
    excerpt(
      (await tryGit(dir, ["diff", "--no-ext-diff", "--no-color", "--stat", "--patch", range])).stdout,
      DIFF_CHARS,
    );
  const same = (await tryGit(dir, ["diff", "--quiet", range])).ok;
  return runChecks({ ...context, dir, diff, subject: `commit ${commit}${same ? ", which adds no change" : ""}` });
}

async function checkInPlace(context: VerifyContext): Promise<Result[]> {
  const dir = context.slot.options.repo;
  const failed = await setUp(context, dir);
  if (failed) stopForSetup(context, failed, "the folder as it stands");
  return runChecks({ ...context, dir, diff: async () => "", subject: "the verifier's folder" });
}

async function expectFree(context: VerifyContext, repository: Repository, branch: string): Promise<void> {
  const obstacle = await landingObstacle(repository, branch);
  if (!obstacle) return;
  context.slot.runner.warnOnce(`${obstacle} Nothing lands until it is free.`);
  throw new Postponed(obstacle, WAIT_SECONDS);
}

/**
 * Merges, checks and advances the branch. The branch moves in one step, and only to a commit that has passed.
 * After a crash before the verdict, the next verifier finds the commit merged, checks the tip, and passes.
 */
async function land(context: VerifyContext, repository: Repository, branch: string, commit: string): Promise<Result[]> {
  const { slot, held } = context;
  const { brief } = held.job;
  const dir = join(slot.folder, `verify-${slot.name}`);
  for (;;) {
    await expectFree(context, repository, branch);
    const tip = await tipOf(repository, branch);
    let merged = tip;
    const results = await withCheckout(repository, { dir, commit: tip }, async () => {
      const fault = await mergeForLanding(dir, { brief, commit, branch, tip });
      if (fault) return judgeAll(brief, "fail", fault);
      merged = await git(dir, ["rev-parse", "HEAD"]);
      return examine(context, repository, dir, tip);
    });
    if (results.some(({ result }) => result !== "pass")) return results;

    await expectFree(context, repository, branch);
    // The fence: nothing lands for a task that was cancelled or amended during its checks.
    const { allocation, rereadRequired } = await slot.board.heartbeat({ id: held.job.allocation.id });
    if (rereadRequired || allocation.endedAt) throw new Postponed("The task changed during its checks.");
    if (await moveBranch(repository, branch, { from: tip, to: merged })) {
      held.say(merged === tip ? `${branch} has all of it already` : `landed on ${branch} as ${short(merged)}`);
      return results.map((result) => ({
        ...result,
        evidence: `${result.evidence}\nLanded on ${branch} as ${merged}.`,
      }));
    }
    held.say(`${branch} moved during the checks, so they run again`);
  }
}

async function judge(context: VerifyContext): Promise<Result[]> {
  const { slot, held } = context;
  const { repository, options } = slot;
  if (!repository) return checkInPlace(context);
  const { brief } = held.job;
  const base = await tipOf(repository, options.land);
  // Work that is only reviewed need not be code.
  const onlyReviews = pendingChecks(brief).every(({ kind }) => kind === "review");
  const commit = brief.state.commit ?? (onlyReviews ? base : undefined);
  if (!isCommitId(commit))
    return judgeAll(brief, "fail", "Set state.commit to the full hex id of the commit to check.");
  if (!(await hasCommit(repository, commit)))
    return judgeAll(
      brief,
      "unverified",
      `The verifier's repository has no commit ${commit}. Fetch it there, and reverify.`,
    );

  const { land: branch } = options;
  if (branch === undefined) {
    const dir = join(slot.folder, `verify-${slot.name}`);
    return withCheckout(repository, { dir, commit }, () => examine(context, repository, dir, base));
  }
  const awaited = brief.submission?.checks.find(
    ({ kind, result }) => result === "pending" && ["fact", "http"].includes(kind),
  );
  if (awaited) throw new Postponed(`Check ${awaited.id} may yet fail, so nothing lands before it.`, WAIT_SECONDS);
  const lock = join(repository.shared, `land-${encodeURIComponent(branch)}.lock`);
  return withLock(lock, () => land(context, repository, branch, commit), held.signal);
}

async function verify(slot: Slot, held: HeldJob): Promise<void> {
  const spent = { tokens: 0, usd: 0 };
  try {
    const results = await judge({ slot, held, spent });
    const { task } = await held.job.verdict({ results, spent });
    slot.runner.outage.recover(slot.name);
    const worst = results.find(({ result }) => result === "fail") ?? results.find(({ result }) => result !== "pass");
    held.say(`${worst?.result ?? "pass"}, now ${task.status}. ${worst?.evidence.split("\n")[0] ?? ""}`.trim());
  } catch (error) {
    // These refusals come after the verdict's spend was counted.
    if (isRefusal(error, "reread_required")) return held.release("The task changed during its checks.");
    if (held.signal.aborted && !isRefusal(error)) return held.release("The verifier was stopped.", { spent });
    if (error instanceof ReviewOutage) return held.releaseForOutage(error.message, spent);
    if (!(error instanceof Postponed)) throw error;
    await held.release(error.message, { retryAfterSeconds: error.retryAfterSeconds, spent });
  }
}

export const verifierHandler: RoleHandler = { status: "verifying", handle: verify };
