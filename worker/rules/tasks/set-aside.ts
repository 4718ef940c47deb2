import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { endHolder, escalate } from "./lifecycle.ts";

/**
 * Escalates a task whose lapse or verdict could not be stored, and makes room for that in its row. What it drops is
 * in the task's events and comments.
 */
export function setAside(draft: Draft, task: LoadedTask, cause: string): void {
  Object.assign(task, { recentSteps: [], calls: null, failures: [], handoff: null, verification: null });
  endHolder(draft, task, "expired");
  const advice = "Make its contract smaller and retry it, or cancel it.";
  escalate(draft, task, "over_limit", `The board could not settle this task, and set it aside. ${cause} ${advice}`);
}
