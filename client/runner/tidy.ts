// What runners leave behind is removed after a month, unless it is work that nothing else holds.
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../../worker/protocol/tasks.ts";
import { readIfPresent } from "../common/private-files.ts";
import { taskBranch } from "../git/branches.ts";
import { taskRefs } from "../git/checkout.ts";
import { git, resolveRevision } from "../git/exec.ts";
import { checkedOutAt, type Repository } from "../git/repository.ts";
import { allTaskRefs } from "../git/task-refs.ts";
import { isRefusal } from "../sdk/errors.ts";
import type { Methods } from "../sdk/methods.ts";
import { sleep } from "../sdk/time.ts";
import { messageOf, say, warning } from "./log.ts";
import type { Slot } from "./slot.ts";

const DAY_MS = 86_400_000;
const KEPT_MS = 30 * DAY_MS;
const LOG_BYTES = 1e9;

/** Keeps the newest logs that fit the limit, and none that is old. */
export function tidyLogs(folder: string, now: number, limitBytes = LOG_BYTES): void {
  if (!statSync(folder, { throwIfNoEntry: false })) return;
  const files = readdirSync(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats?.isFile() ? { name, size: stats.size, writtenAt: stats.mtimeMs } : [];
  });
  let bytes = 0;
  for (const { name, size, writtenAt } of files.sort((a, b) => b.writtenAt - a.writtenAt)) {
    bytes += size;
    if (bytes > limitBytes || writtenAt < now - KEPT_MS) rmSync(join(folder, name), { force: true });
  }
}

/** The tasks whose branch and refs have had no commit since this time. */
async function idleTasks({ root }: Repository, since: number): Promise<number[]> {
  const format = "--format=%(committerdate:unix) %(refname)";
  const listed = await git(root, ["for-each-ref", format, "refs/heads/muster/task-*", "refs/muster/"]);
  const refs = [...listed.matchAll(/^(\d+) \S+[-/](\d+)$/gm)].map(([, at, id]) => ({
    at: Number(at) * 1000,
    id: Number(id),
  }));
  const busy = new Set(refs.filter(({ at }) => at >= since).map(({ id }) => id));
  return [...new Set(refs.map(({ id }) => id))].filter((id) => !busy.has(id));
}

/** Undefined when it was pruned, or when what the repository has under this id came from another board. */
async function ownTask(board: Methods, { shared }: Repository, id: number): Promise<Task | undefined> {
  const found = await board.getTask({ id }).catch((error: unknown) => {
    if (!isRefusal(error, "not_found") && !isRefusal(error, "forbidden")) throw error;
  });
  const born = readIfPresent(join(shared, "tasks", String(id)));
  return found && born === String(Date.parse(found.task.createdAt)) ? found.task : undefined;
}

async function isOnAnotherBranch({ root }: Repository, commit: string): Promise<boolean> {
  const holders = await git(root, ["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads"]);
  return holders.split("\n").some((ref) => ref !== "" && !ref.startsWith("refs/heads/muster/task-"));
}

/** Removes the branches and refs of tasks that closed long ago. A done task's stay until another branch has its work. */
export async function tidyBranches(board: Methods, repository: Repository, now: number): Promise<string[]> {
  const removed: string[] = [];
  for (const id of await idleTasks(repository, now - KEPT_MS)) {
    const task = await ownTask(board, repository, id);
    if (task && (task.finishedAt === null || Date.parse(task.finishedAt) >= now - KEPT_MS)) continue;
    const branch = taskBranch(id);
    const tip = await resolveRevision(repository.root, `refs/heads/${branch}`);
    const work = tip ?? (task ? undefined : await resolveRevision(repository.root, taskRefs(id).work));
    const abandoned = task !== undefined && task.status !== "done";
    if (work && !abandoned && !(await isOnAnotherBranch(repository, work))) continue;
    if (await checkedOutAt(repository, branch)) continue;
    const deletions = [...(tip ? [`refs/heads/${branch} ${tip}`] : []), ...allTaskRefs(id)];
    await git(repository.root, ["update-ref", "--stdin"], {
      input: deletions.map((ref) => `delete ${ref}\n`).join(""),
    });
    if (tip) removed.push(`${branch} (${tip.slice(0, 12)})`);
  }
  return removed;
}

/** Tidies now, and once a day until the runner stops. It never ends a run. */
export async function tidyDaily({ board, repository, folder, runner }: Slot): Promise<void> {
  while (!runner.stopped.aborted) {
    try {
      tidyLogs(join(folder, "logs"), Date.now());
      for (const branch of repository ? await tidyBranches(board, repository, Date.now()) : [])
        say("muster", `removed the old branch ${branch}`);
    } catch (error) {
      if (!runner.stopped.aborted) warning(`Old logs and branches could not be removed. ${messageOf(error)}`);
    }
    await sleep(DAY_MS, runner.stopped);
  }
}
