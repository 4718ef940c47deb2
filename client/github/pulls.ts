import { PULL_BRANCH } from "../git/branches.ts";
import { isAncestor } from "../git/exec.ts";
import { hasCommit, tipOf } from "../git/repository.ts";
import { isOpen, type Task } from "../sdk/index.ts";
import { type Bridge, write } from "./bridge.ts";
import { lastCarrier, pullsFrom } from "./carriers.ts";
import { bringBackFeedback } from "./feedback.ts";
import { issueOf } from "./issues.ts";
import { tellOperator } from "./notices.ts";
import type { ProjectView } from "./project-view.ts";
import { carried, mergedUnder, ownBranch, restack, stackedOn } from "./pull-branches.ts";
import type { Pull } from "./replies.ts";
import { pullBody, pullMark, pullTitle } from "./texts.ts";

/** The done tasks that landed on one branch and are not merged, in the order in which they landed. */
export interface Delivery {
  branch: string;
  tasks: Task[];
}

const PULL = "/pulls/{pull_number}";

export function deliveriesOf({ settings }: Bridge, view: ProjectView): Delivery[] {
  const isOurs = (branch = ""): boolean =>
    branch.startsWith(PULL_BRANCH) || (settings.pullRequests === "night" && branch === settings.land);
  const tasks = [...view.tasks.values()]
    .filter((task) => isOurs(task.result?.landed?.branch) && !view.isMerged(task))
    .sort((a, b) => Date.parse(a.finishedAt ?? "") - Date.parse(b.finishedAt ?? ""));
  return [...Map.groupBy(tasks, ({ result }) => result?.landed?.branch as string)].map(([branch, tasks]) => ({
    branch,
    tasks,
  }));
}

/** The issues whose work stands in these tasks. */
function closedBy({ github }: Bridge, view: ProjectView, tasks: Task[]): number[] {
  const latest = new Map(tasks.map((task) => [view.originalOf(task), task]));
  const standing = [...latest].flatMap(([original, last]) => (last.reverts ? [] : original));
  return standing.flatMap((task) => issueOf(github, task) ?? []);
}

/** The branch that a delivery asks to be merged into. If it was stacked on work that is now merged, it catches up. */
async function settleBase(bridge: Bridge, { branch, tasks }: Delivery): Promise<string> {
  const { trunk } = bridge.repository.remote;
  const [first] = tasks as [Task];
  if (!branch.startsWith(PULL_BRANCH)) return trunk;
  const under = (await stackedOn(bridge, first)).filter((other) => other.branch !== branch);
  if (under.length === 1 && under[0]) return under[0].branch;
  for (const merged of await mergedUnder(bridge, first)) await restack(bridge, branch, merged);
  return trunk;
}

/** Leaves out what reached the default branch with no pull request. */
async function stillToMerge(bridge: Bridge, view: ProjectView, tasks: Task[]): Promise<Task[]> {
  const { repository } = bridge;
  const trunk = await tipOf(repository);
  const left: Task[] = [];
  for (const task of tasks) {
    const commit = task.result?.landed?.commit as string;
    if ((await hasCommit(repository, commit)) && (await isAncestor(repository.root, commit, trunk)))
      await view.markMerged(task, null);
    else left.push(task);
  }
  return left;
}

/** Follows the pull requests of one project. */
export class PullSync {
  readonly #bridge: Bridge;
  readonly #view: ProjectView;
  /** The branches that are known to stand on the default branch, and to need no more catching up. */
  readonly #unstacked = new Set<string>();

  /** The closed tasks whose branches have been looked for. */
  readonly #tidied = new Set<Task["id"]>();

  constructor(bridge: Bridge, view: ProjectView) {
    this.#bridge = bridge;
    this.#view = view;
  }

  /** Does what one branch needs next. It looks before each write, so it can be cut off anywhere. */
  async follow({ branch, tasks: all }: Delivery): Promise<void> {
    const [bridge, view] = [this.#bridge, this.#view];
    const pulls = await pullsFrom(bridge, branch);
    const open = pulls.find(({ state }) => state === "open");
    const tasks: Task[] = [];
    const dropped = new Map<Task, Pull>();
    for (const task of all) {
      const closed = new Map<Pull, Pull>();
      for (const pull of pulls) {
        const last =
          pull.state === "closed" && (await carried(bridge, pull, task)) && (await lastCarrier(bridge, pull));
        if (last) closed.set(pull, last);
      }
      const merged = [...closed.values()].find(({ merged_at }) => merged_at);
      if (merged) await view.markMerged(task, merged.html_url);
      if (merged || [...closed.values()].some(({ state }) => state === "open")) continue;
      tasks.push(task);
      const [newest] = closed.keys();
      if (newest) dropped.set(task, newest);
    }
    if (tasks.length === 0) return;
    if (open) return this.#update(open, { branch, tasks });
    for (const pull of new Set(dropped.values())) {
      const lost = tasks.filter((task) => dropped.get(task) === pull);
      const what = `Pull request #${pull.number} ${pull.merged_at ? "went into one that " : ""}was closed unmerged`;
      await tellOperator(bridge, view, { key: `${pull.html_url} closed`, what, tasks: lost });
    }
    // Work that was turned down is offered again only under newer work.
    if (dropped.size < tasks.length) await this.#open({ branch, tasks }, dropped);
  }

  /** A task's branch is made when its work begins. This deletes those of tasks that ended with nothing landed. */
  async removeUnusedBranches(): Promise<void> {
    const { remote } = this.#bridge.repository;
    const ended = [...this.#view.tasks.values()].filter(
      ({ id, status, result }) => !isOpen(status) && !result?.landed && !this.#tidied.has(id),
    );
    if (ended.length === 0) return;
    const refs = await remote.fetch([`refs/heads/${PULL_BRANCH}*`]);
    for (const task of ended) {
      const ref = `refs/heads/${ownBranch(task)}`;
      const from = refs.get(ref);
      if (from) await remote.push([{ ref, from, to: "" }]);
      this.#tidied.add(task.id);
    }
  }

  async #open({ branch, tasks: landed }: Delivery, dropped: Map<Task, Pull>): Promise<void> {
    const [bridge, view] = [this.#bridge, this.#view];
    const { repository } = bridge;
    const tip = await repository.branches.tip(branch);
    const tasks: Task[] = [];
    for (const task of await stillToMerge(bridge, view, landed)) {
      const commit = task.result?.landed?.commit as string;
      if (tip && (await hasCommit(repository, commit)) && (await isAncestor(repository.root, commit, tip)))
        tasks.push(task);
      else if (!dropped.has(task))
        await tellOperator(bridge, view, {
          key: commit,
          what: `${branch} no longer holds task ${task.id}`,
          tasks: [task],
        });
    }
    if (tasks.every((task) => dropped.has(task))) return;
    const pull = await write<Pull>(bridge, "POST", "/pulls", {
      head: branch,
      base: await settleBase(bridge, { branch, tasks }),
      title: pullTitle(
        branch.startsWith(PULL_BRANCH) ? (tasks[0] as Task).title : `The night's work on ${bridge.project}`,
      ),
      body: pullBody(tasks, closedBy(bridge, view, tasks)),
    });
    bridge.say(`opened ${pull.html_url}`);
  }

  async #update(pull: Pull, delivery: Delivery): Promise<void> {
    const [bridge, view] = [this.#bridge, this.#view];
    const { branch, tasks } = delivery;
    const changes: { body?: string; base?: string } = {};
    // A maintainer's edits of the text stand until more work lands, and for good if they took out the mark.
    if (!pull.body?.startsWith(pullMark(tasks)) && pull.body?.startsWith("<!-- muster:"))
      changes.body = pullBody(tasks, closedBy(bridge, view, tasks));
    if (!this.#unstacked.has(branch)) {
      const base = await settleBase(bridge, delivery);
      if (pull.base.ref.startsWith(PULL_BRANCH) && base !== pull.base.ref) changes.base = base;
      else if ((await stackedOn(bridge, tasks[0] as Task)).every((other) => other.branch === branch))
        this.#unstacked.add(branch);
    }
    if (Object.keys(changes).length > 0) await write(bridge, "PATCH", PULL, { pull_number: pull.number, ...changes });
    await bringBackFeedback(bridge, view, pull, tasks);
  }
}
