import type { CheckInput } from "../../worker/protocol/contract.ts";
import type { Project } from "../../worker/protocol/projects.ts";
import { type Client, isRefusal, type Task, type TaskInput } from "../sdk/index.ts";
import { allPages } from "../sdk/pages.ts";
import { nightBudget } from "./budget.ts";
import type { Config } from "./config/find.ts";
import { harnessesOf, listOf } from "./roles.ts";

type Defaults = Pick<Project, "defaultChecks" | "defaultBudget" | "protect">;

function defaultsOf(config: Config): Defaults {
  const commands = listOf(config.check).map((run): CheckInput => ({ kind: "command", run }));
  return {
    defaultChecks: harnessesOf(config).review.length > 0 ? [...commands, { kind: "review" }] : commands,
    defaultBudget: nightBudget(config.budget).task,
    // A change to a protected path waits for `muster accept`, which is what approving each task means.
    protect: config.approve ? ["**"] : listOf(config.protect),
  };
}

/** `items`, with those of `before` replaced by `after`. */
function replaced<Item>(items: Item[], before: Item[], after: Item[], key: (item: Item) => string = String): Item[] {
  const [dropped, wanted] = [new Set(before.map(key)), new Set(after.map(key))];
  const kept = items.filter((item) => wanted.has(key(item)) || !dropped.has(key(item)));
  const present = new Set([...kept, ...before].map(key));
  return [...kept, ...after.filter((item) => !present.has(key(item)))];
}

const checkKey = ({ id: _id, ...check }: CheckInput): string => JSON.stringify(Object.entries(check).sort());

/** What an open task needs to follow a change of the defaults. What was set for the task itself stays. */
function amendmentOf({ contract }: Task, before: Defaults, after: Defaults): Partial<TaskInput> {
  const checks = replaced<CheckInput>(contract.checks, before.defaultChecks ?? [], after.defaultChecks ?? [], checkKey);
  const protect = replaced(contract.protect, before.protect, after.protect);
  const budget = (["usd", "tokens"] as const).flatMap((measure) => {
    const [own, old, next] = [contract.budget, before.defaultBudget, after.defaultBudget].map((caps) => caps[measure]);
    return own === old && next !== undefined && next !== own ? [[measure, next]] : [];
  });
  return {
    ...(checks.length > 0 && checks.map(checkKey).join() !== contract.checks.map(checkKey).join() && { checks }),
    ...(protect.join("\0") !== contract.protect.join("\0") && { protect }),
    ...(budget.length > 0 && { budget: Object.fromEntries(budget) }),
  };
}

async function currentSettings(board: Client, name: string): Promise<Project> {
  const found = await board.getProject({ name }).catch((error: unknown) => {
    if (!isRefusal(error, "not_found")) throw error;
  });
  return (found ?? (await board.putProject({ name }))).project;
}

/**
 * Puts muster.yaml's checks, budget and rules on the board, for new tasks and for the open ones. Lessons, and rules
 * that were set on the board, stay. Returns how many tasks were amended.
 */
export async function applyConfig(board: Client, config: Config, earlierRules: string[]): Promise<number> {
  const name = config.project;
  const [current, { policy }] = await Promise.all([currentSettings(board, name), board.getPolicy()]);
  const before = { ...current, defaultChecks: current.defaultChecks ?? policy.defaultChecks };
  const after = defaultsOf(config);
  let amended = 0;
  // The tasks come first: after a crash, the project's old defaults still tell which ones are left to do.
  for (const { tasks } of await allPages((paging) => board.listTasks({ project: name, open: true, ...paging }))) {
    for (const task of tasks.filter(({ lesson }) => !lesson)) {
      const amendment = amendmentOf(task, before, after);
      if (Object.keys(amendment).length === 0) continue;
      await board.amend({ id: task.id, reason: "muster.yaml has changed.", ...amendment });
      amended += 1;
    }
  }
  const others = current.constraints.filter((rule) => !earlierRules.includes(rule));
  await board.putProject({ name, ...after, constraints: [...new Set([...listOf(config.constraints), ...others])] });
  return amended;
}
