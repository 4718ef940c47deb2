import type { TaskRow } from "../model.ts";
import { fingerprint } from "../values.ts";
import { checkKey } from "../work/checks.ts";

function fold(text: string): string {
  // Upper case first, so that ß and SS fold alike.
  return text.normalize("NFC").toUpperCase().toLowerCase().replace(/\s+/g, " ").trim();
}

/** Equal for tasks with the same title, which are strong look-alikes. */
export function titleKey(task: Pick<TaskRow, "title">): string {
  return fingerprint(fold(task.title));
}

/** Equal for twins. */
export function twinKey(task: TaskRow): string {
  if (task.dedupKey !== null) return fingerprint({ dedupKey: task.dedupKey });
  const sets = [task.constraints, task.checks.map(checkKey), task.scope, task.dependsOn].map((list) =>
    [...list].sort(),
  );
  return fingerprint([fold(task.title), fold(task.outcome), task.parent, sets]);
}
