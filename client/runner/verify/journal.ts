// A branch and the board cannot change in one step. So a landing is written down before the branch moves, and struck
// out once the two agree: the task is done, or its commit is off the branch again. Any runner can finish that.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isOpen, type Landed, type Task } from "../../../worker/protocol/tasks.ts";
import { listPaths } from "../../common/excerpt.ts";
import { tryLock, withLock } from "../../common/locks.ts";
import { readIfPresent, writePrivate } from "../../common/private-files.ts";
import { taskBranch } from "../../git/branches.ts";
import { git, isAncestor } from "../../git/exec.ts";
import { revertCommit } from "../../git/merge.ts";
import { besideCheckout, closeCheckout } from "../../git/own-checkout.ts";
import { checkedOutAt, type Repository, taskLock, tipOf } from "../../git/repository.ts";
import { allTaskRefs } from "../../git/task-refs.ts";
import { isRefusal } from "../../sdk/errors.ts";
import { say } from "../log.ts";
import type { Slot } from "../slot.ts";
import { Postponed, type Verdict, WAIT } from "./context.ts";
import { tellHooks } from "./hooks.ts";
import { landingObstacle } from "./landing-branch.ts";

export interface Landing extends Landed {
  task: Pick<Task, "id" | "createdAt">;
  submittedAt: string | undefined;
  /** The commit that the worker submitted. */
  submitted: string;
  verdict: Verdict;
  /** Other work may have started from it, so the branch cannot simply be put back. */
  seen?: true;
}

/** Longer than a lease, after which any verifier can take the task. Its project may have no verifier left. */
const PATIENCE_MS = 15 * 60_000;

const folderOf = ({ shared }: Repository): string => join(shared, "landings");
const fileOf = (repository: Repository, taskId: number): string => join(folderOf(repository), `${taskId}.json`);

function write(repository: Repository, landing: Landing): void {
  writePrivate(fileOf(repository, landing.task.id), JSON.stringify(landing));
}

function read(repository: Repository, taskId: number): Landing | undefined {
  const text = readIfPresent(fileOf(repository, taskId));
  return text === undefined ? undefined : JSON.parse(text);
}

function locked<Value>(repository: Repository, work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return withLock(join(repository.shared, "landings.lock"), work, signal);
}

async function tidyUp(slot: Slot, repository: Repository, { submitted }: Landing, task: Task): Promise<void> {
  const branch = taskBranch(task.id);
  // A worker that was killed just after its submit has left its checkout.
  const dir = join(slot.folder, `task-${task.id}`);
  const unlock = existsSync(besideCheckout(dir)) && tryLock(taskLock(repository, task.id));
  if (unlock) await closeCheckout(repository, dir).finally(unlock);
  if (!(await checkedOutAt(repository, branch))) await repository.branches.remove(branch, submitted);
  const input = allTaskRefs(task.id).map((ref) => `delete ${ref}\n`);
  await git(repository.root, ["update-ref", "--stdin"], { input: input.join("") });
  if (task.result?.landed) await tellHooks(slot, (hooks) => hooks.landed?.({ slot, task }));
}

/** Takes a commit off the branch. Returns false if that must wait. */
async function withdraw(slot: Slot, repository: Repository, landing: Landing, task: Task): Promise<boolean> {
  const { branch, base, commit, seen } = landing;
  const tip = await tipOf(repository, branch);
  const onTop = tip === commit && !seen;
  // A revert would also undo the work of a task that goes on, when its branch next catches up.
  if ((!onTop && isOpen(task.status)) || (await landingObstacle(repository, branch))) return false;
  const message = `Take out task ${task.id}, which was ${task.status} as it landed\n\nMuster-Reverts: ${task.id}`;
  const scratch = join(slot.folder, "withdraw");
  const undone = onTop ? undefined : await revertCommit(repository, landing, { scratch, onto: tip, message });
  const to = undone ? undone.commit : base;
  if (!to) {
    const why = `Task ${task.id} is ${task.status}, but later work on ${branch} builds on it`;
    slot.runner.warnOnce(`${why} in ${listPaths(undone?.conflicts ?? [])}. Revert ${commit} there yourself.`);
    return true;
  }
  if (!(await repository.branches.move(branch, { from: tip, to }))) return false;
  say(slot.name, `task ${task.id}: it is ${task.status}, so it was taken off ${branch} again`);
  return true;
}

/** Makes the branch agree with the board on one landing. Returns false while that is still open. */
async function agree(slot: Slot, repository: Repository, landing: Landing): Promise<boolean> {
  const found = await slot.board.getTask({ id: landing.task.id }).catch((error: unknown) => {
    if (!isRefusal(error, "not_found")) throw error;
  });
  const tip = await repository.branches.tip(landing.branch);
  // It is another board's, or the branch never moved.
  if (found?.task.createdAt !== landing.task.createdAt) return true;
  if (!tip || !(await isAncestor(repository.root, landing.commit, tip))) return true;
  const { task } = found;
  if (task.status === "done") return tidyUp(slot, repository, landing, task).then(() => true);
  if (task.status === "verifying" && task.verification?.submittedAt === landing.submittedAt) return false;
  return landing.commit === landing.base || withdraw(slot, repository, landing, task);
}

async function settle(slot: Slot, repository: Repository, landing: Landing): Promise<void> {
  if (await agree(slot, repository, landing)) rmSync(fileOf(repository, landing.task.id));
}

async function settleAll(slot: Slot, repository: Repository): Promise<Landing[]> {
  const all = (): Landing[] =>
    (existsSync(folderOf(repository)) ? readdirSync(folderOf(repository)) : [])
      .filter((name) => name.endsWith(".json"))
      .flatMap((name) => read(repository, Number.parseInt(name, 10)) ?? []);
  for (const landing of all()) await settle(slot, repository, landing);
  return all();
}

/** Finishes what a killed verifier left. */
export async function settleLandings(slot: Slot): Promise<void> {
  const { repository } = slot;
  if (repository) await locked(repository, () => settleAll(slot, repository), slot.runner.stopped);
}

/** The branch's tip, and the landing that made it if the board has not called that task done yet. */
async function readTip(slot: Slot, repository: Repository, branch: string): Promise<{ tip: string; open?: Landing }> {
  const landings = (await settleAll(slot, repository)).filter((landing) => landing.branch === branch);
  const tip = await tipOf(repository, branch);
  return { tip, open: landings.find(({ commit, base, seen }) => commit === tip && commit !== base && !seen) };
}

/** The commit from which work starts: the landing branch without what may yet be taken off it, or else the user's HEAD. */
export function settledTip(slot: Slot, repository: Repository, signal: AbortSignal): Promise<string> {
  const { land } = slot.options;
  if (land === undefined) return tipOf(repository);
  const settled = async (): Promise<string> => {
    const { tip, open } = await readTip(slot, repository, land);
    return open?.base ?? tip;
  };
  return locked(repository, settled, signal);
}

/** The commit to land on. It waits for a killed verifier's landing, which could not be put back from under another. */
export function tipToLandOn(slot: Slot, repository: Repository, branch: string, signal: AbortSignal): Promise<string> {
  const free = async (): Promise<string> => {
    const { tip, open } = await readTip(slot, repository, branch);
    if (!open) return tip;
    if (Date.now() - statSync(fileOf(repository, open.task.id)).mtimeMs < PATIENCE_MS)
      throw new Postponed(`The landing of task ${open.task.id} was interrupted, and is finished first.`, WAIT);
    write(repository, { ...open, seen: true });
    return tip;
  };
  return locked(repository, free, signal);
}

/** Gives the verdict for a submission that is on the branch already, if it is. */
export function finishLanding(
  slot: Slot,
  repository: Repository,
  task: Task,
  give: (verdict: Verdict) => Promise<void>,
): Promise<boolean> {
  return locked(repository, async () => {
    const landing = (await settleAll(slot, repository)).find((open) => open.task.id === task.id);
    if (!landing || landing.submittedAt !== task.verification?.submittedAt) return false;
    await give(landing.verdict).finally(() => settle(slot, repository, landing));
    return true;
  });
}

/** Moves the branch and gives the verdict. Returns false, having done neither, if the branch has moved meanwhile. */
export function recordLanding(
  slot: Slot,
  repository: Repository,
  landing: Landing,
  give: (verdict: Verdict) => Promise<void>,
): Promise<boolean> {
  return locked(repository, async () => {
    write(repository, landing);
    if (!(await repository.branches.move(landing.branch, { from: landing.base, to: landing.commit }))) {
      rmSync(fileOf(repository, landing.task.id));
      return false;
    }
    await give(landing.verdict).finally(() => settle(slot, repository, landing));
    return true;
  });
}
