import { canonical } from "../../worker/protocol/canonical.ts";
import type { TaskRecord } from "../../worker/protocol/tasks.ts";

export function folded(text: string): string {
  return text.normalize("NFC").toUpperCase().toLowerCase().trim().split(/\s+/).join(" ");
}

/** What each of a task's checks demands, whatever it is called. */
export function demands(task: TaskRecord): string[] {
  return task.contract.checks.map((check) => canonical({ ...check, id: undefined }));
}

/** Equal for twins. */
export function twinIdentity(task: TaskRecord): string {
  if (task.dedupKey !== null) return canonical([task.project, task.dedupKey]);
  const { outcome, constraints, scope } = task.contract;
  const sets = [constraints, demands(task), scope, task.dependsOn].map((items) => items.toSorted());
  return canonical([folded(task.title), folded(outcome), task.parent, sets, task.project, task.contract.input]);
}
