import type { CheckInput } from "../../../worker/protocol/contract.ts";
import type { Task } from "../../../worker/protocol/tasks.ts";
import { isRefusal } from "../../sdk/errors.ts";
import type { Client } from "../../sdk/index.ts";
import type { Command } from "./trial.ts";

export function commandsOf(checks: CheckInput[]): Command[] {
  return checks.filter((check) => check.kind === "command");
}

/** The commands that a task of this project has unless it names its own. */
export async function defaultCommands(board: Client, project: string | null): Promise<Command[]> {
  const [{ policy }, settings] = await Promise.all([
    board.getPolicy(),
    project === null
      ? undefined
      : board.getProject({ name: project }).catch((error: unknown) => {
          if (!isRefusal(error, "not_found")) throw error;
        }),
  ]);
  return commandsOf(settings?.project.defaultChecks ?? policy.defaultChecks);
}

/** The task, and each task above it or that its proposer held, so that a worker cannot hand a forbidden edit down. */
export async function lineageOf(board: Client, task: Task): Promise<Task[]> {
  const above = task.parent ?? task.origin;
  return above === null ? [task] : [task, ...(await lineageOf(board, (await board.getTask({ id: above })).task))];
}
