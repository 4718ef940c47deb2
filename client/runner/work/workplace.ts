import { existsSync } from "node:fs";
import { join } from "node:path";
import { excerpt, listPaths } from "../../common/excerpt.ts";
import { withLock } from "../../common/locks.ts";
import { UserError } from "../../common/user-error.ts";
import { taskBranch } from "../../git/branches.ts";
import { beginWork, type Checkout, saveWork } from "../../git/checkout.ts";
import { unresolvedFiles } from "../../git/merge.ts";
import { asText } from "../../git/objects.ts";
import { besideCheckout, closeCheckout, furnish, openFiles, reopenCheckout } from "../../git/own-checkout.ts";
import { checkedOutAt, type Repository, taskLock } from "../../git/repository.ts";
import { recordPrepared } from "../../git/staging.ts";
import { savePatch, submoduleEdits } from "../../git/submodules.ts";
import { changedPaths, hashWorkingTree } from "../../git/tree.ts";
import type { HeldJob } from "../held-job.ts";
import { describeExit, runSetup } from "../shell.ts";
import type { Slot } from "../slot.ts";
import { settledTip } from "../verify/journal.ts";
import { archiveEarlierBranch, catchUp, noteBase, openTaskBranch, upstreams } from "./task-branch.ts";

/** Where one allocation's runs take place. */
export interface Workplace {
  checkout: Checkout;
  /** Where the agent runs: the checkout, or the subfolder in which the runner was started. */
  cwd: string;
  /** What the agent must know of the state that it finds. */
  notices: string[];
  /** Call it after each run, before the step. It says why the task must be escalated, if work cannot be committed. */
  settle: () => Promise<string | undefined>;
}

type InRepository = Slot & { repository: Repository };
type OnBranch = Checkout & { branch: string };

const SETUP_OUTPUT_CHARS = 2_000;

/** Saves the edits in submodules, other than `known` ones, as patches. Returns what to tell of them. */
async function keepSubmoduleEdits(
  slot: InRepository,
  { dir, task }: OnBranch,
  known = new Map<string, string>(),
): Promise<string | undefined> {
  const kept: string[] = [];
  for (const [path, patch] of await submoduleEdits(slot.repository.root, dir, await hashWorkingTree(dir))) {
    if (known.get(path) === patch) continue;
    const file = join(slot.folder, "patches", `task-${task.taskId}-${encodeURIComponent(path)}-${Date.now()}.patch`);
    await savePatch(file, patch);
    kept.push(`The edits in the submodule ${path} are saved as ${file}.`);
  }
  const why = "A submodule is another repository, so edits in it cannot land from here.";
  const remedy = "Apply them there with `git apply`, commit the submodule's new version, and retry.";
  return kept.length > 0 ? [why, ...kept, remedy].join(" ") : undefined;
}

/** A runner that was killed leaves its checkout behind, with work in it. Returns what could not be committed. */
async function rescue(slot: InRepository, checkout: OnBranch): Promise<string | undefined> {
  const { repository } = slot;
  const { dir, branch } = checkout;
  let notice: string | undefined;
  if (await reopenCheckout(repository, dir)) {
    await saveWork(checkout);
    notice = await keepSubmoduleEdits(slot, checkout);
  } else if (existsSync(join(dir, ".git")) && (await checkedOutAt(repository, branch)) === dir) {
    // Release 0.1 worked in linked worktrees.
    await saveWork(checkout);
  }
  await closeCheckout(repository, dir);
  return notice;
}

/** Brings the branch up to date and sets it up. */
async function prepare(slot: InRepository, held: HeldJob, checkout: OnBranch): Promise<Omit<Workplace, "settle">> {
  const { repository } = slot;
  const { brief } = held.job;
  const { dir, branch } = checkout;
  const notices: string[] = [];
  const base = await settledTip(slot, repository, held.signal);
  const start = await openTaskBranch(repository, brief, base);
  await openFiles(repository, dir, { branch });
  const conflicts = await catchUp(checkout, await upstreams(slot, brief, base, notices));
  await beginWork(checkout);
  await noteBase(repository, brief.taskId, { before: start, fresh: start === base });
  const tree = await hashWorkingTree(dir);
  const unresolved = [...new Set([...conflicts, ...(await unresolvedFiles(dir, tree, base))])];
  if (unresolved.length > 0)
    notices.push(
      `Merging newer work left conflicts in: ${listPaths(unresolved)}. Resolve them, keeping both sides' intent.`,
    );

  const cwd = await furnish(repository, dir, branch);
  const failed = await runSetup(slot, { cwd, signal: held.signal, log: held.log });
  if (failed && (await changedPaths(dir, base, tree)).length === 0)
    throw new UserError(describeExit("--setup", failed));
  if (failed) notices.push(`The set-up command ${failed.how}:\n${excerpt(failed.output, SETUP_OUTPUT_CHARS)}`);
  const { made } = await recordPrepared(repository, { dir, beside: besideCheckout(dir), before: tree });
  if (made.length > 0)
    notices.push(`These were made for this checkout, and are never committed: ${listPaths(made.map(asText), 10)}.`);
  return { checkout, cwd, notices };
}

async function onBranch(slot: InRepository, held: HeldJob, work: (place: Workplace) => Promise<void>): Promise<void> {
  const { repository } = slot;
  const { taskId } = held;
  const checkout = { dir: join(slot.folder, `task-${taskId}`), task: held.job.brief, branch: taskBranch(taskId) };
  const { dir } = checkout;
  const rescued = await rescue(slot, checkout);
  await archiveEarlierBranch(slot, taskId);
  // If this throws, nothing but merges and set-up is lost.
  const place = await prepare(slot, held, checkout).catch(async (error: unknown) => {
    await closeCheckout(repository, dir);
    throw error;
  });
  if (rescued) place.notices.push(rescued);
  const found = await hashWorkingTree(dir);
  const fromSetup = await submoduleEdits(repository.root, dir, found);
  try {
    await work({ ...place, settle: () => keepSubmoduleEdits(slot, checkout, fromSetup) });
  } finally {
    // An open conflict that nobody touched is better made again than committed.
    if ((await hashWorkingTree(dir)) !== found) await saveWork(checkout);
    await closeCheckout(repository, dir);
  }
}

/** Runs `work` in the task's checkout, or else in the user's. Whatever happens, its changes are committed. */
export async function inWorkplace(slot: Slot, held: HeldJob, work: (place: Workplace) => Promise<void>): Promise<void> {
  const placed = slot as InRepository;
  const { repository } = placed;
  if (slot.options.worktree)
    return withLock(taskLock(repository, held.taskId), () => onBranch(placed, held, work), held.signal);
  const checkout = { dir: repository.root, task: held.job.brief };
  await archiveEarlierBranch(placed, held.taskId);
  await beginWork(checkout);
  await noteBase(repository, held.taskId, { fresh: held.job.brief.state.commit === undefined });
  const place = { checkout, cwd: slot.options.repo, notices: [], settle: async () => undefined };
  await work(place).finally(() => saveWork(checkout));
}
