import type { Command } from "commander";
import { connect } from "../../common/connect.ts";
import { wholeNumber } from "../../common/option-parsers.ts";
import { printJson, printLines } from "../../common/terminal/print.ts";
import type { Client, Role } from "../../sdk/index.ts";
import { defineCommand } from "../define.ts";
import { type Explanation, type Standing, showWhy } from "../views/why.ts";

const MOST_TASKS_READ = 12;

async function standingOf(board: Client, id: number): Promise<Standing> {
  const [{ task, unfit }, { allocations }] = await Promise.all([
    board.getTask({ id }),
    board.listAllocations({ taskId: id, limit: 1 }),
  ]);
  return { task, unfit, allocation: allocations[0] ?? null };
}

async function ifMissing(board: Client, role: Role): Promise<Role[]> {
  const { agents, nextPage } = await board.listAgents({ role, limit: 200 });
  return nextPage === null && !agents.some(({ status }) => status === "active") ? [role] : [];
}

async function explain(board: Client, id: number): Promise<Explanation> {
  const wanted = new Set([id]);
  const read: Standing[] = [];
  // A set's iterator reaches what is added on the way, which makes this a breadth-first walk.
  for (const next of wanted) {
    if (read.length === MOST_TASKS_READ) break;
    const standing = await standingOf(board, next);
    read.push(standing);
    const { waitingOn, duplicateOf } = standing.task;
    for (const cause of [duplicateOf, ...waitingOn.map(({ taskId }) => taskId)]) if (cause) wanted.add(cause);
  }
  const missingRoles = (await Promise.all([ifMissing(board, "worker"), ifMissing(board, "verifier")])).flat();
  return { ...(read[0] as Standing), causes: read.slice(1), complete: read.length === wanted.size, missingRoles };
}

export function whyCommand(program: Command): void {
  defineCommand(program, {
    usage: "why",
    summary: "Explain where a task stands, what holds it up, and who can act.",
    examples: ["muster why 12"],
  })
    .argument("<id>", "Task id.", wholeNumber(1))
    .option("--json", "Print the task and its causes as JSON.")
    .action(async (id: number, options: { json?: boolean }) => {
      const explanation = await explain(connect(), id);
      if (options.json) printJson(explanation);
      else printLines(showWhy(explanation));
    });
}
