import type { Operation } from "../../../worker/protocol/operation.ts";
import { projectHere } from "../../night/config/find.ts";
import type { Fields } from "../input/values.ts";

/** For `--project`: the whole board in a list, and no project for a new task or a claim. */
export const NO_PROJECT = "-";

export async function chosenProject(named: string | undefined, folder?: string): Promise<string | undefined> {
  return named === NO_PROJECT ? undefined : (named ?? (await projectHere(folder)));
}

/** Inside a repository, a command is about the project of its muster.yaml, unless it names another, or a task. */
export async function fillProject(operation: Operation, input: Fields): Promise<void> {
  if (operation.path.includes("{")) return;
  const plannedTasks = operation.method === "POST" && Array.isArray(input.tasks) ? (input.tasks as Fields[]) : [];
  const namesTask = operation.method === "GET" && (input.taskId ?? input.parent) !== undefined;
  for (const fields of "project" in operation.input.shape ? [input] : plannedTasks) {
    // A child takes its parent's, and what is no object is for the board to refuse.
    if (typeof fields !== "object" || fields === null || fields.project === null) continue;
    if (fields.project === undefined && (namesTask || fields.parent)) continue;
    fields.project = await chosenProject(fields.project as string | undefined);
  }
}
