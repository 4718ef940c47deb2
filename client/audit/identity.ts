import type { TaskRecord } from "../../worker/protocol/tasks.ts";

/** JSON whose text does not depend on the order of keys. */
export function stable(value: unknown): string {
  return JSON.stringify(value, (_key, item) =>
    item && typeof item === "object" && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

export function folded(text: string): string {
  return text.normalize("NFC").toUpperCase().toLowerCase().trim().split(/\s+/).join(" ");
}

/** What each of a task's checks demands, whatever it is called. */
export function demands(task: TaskRecord): string[] {
  return task.contract.checks.map((check) => stable({ ...check, id: undefined }));
}

/** Equal for twins. */
export function twinIdentity(task: TaskRecord): string {
  if (task.dedupKey !== null) return stable([task.project, task.dedupKey]);
  const { outcome, constraints, scope } = task.contract;
  const sets = [constraints, demands(task), scope, task.dependsOn].map((items) => items.toSorted());
  return stable([folded(task.title), folded(outcome), task.parent, sets, task.project, task.contract.input]);
}
