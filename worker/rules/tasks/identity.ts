import type { Json } from "../../protocol/common.ts";
import { scopePrefix } from "../../protocol/scope.ts";
import type { TaskRow } from "../model.ts";
import { fingerprint, same, unique } from "../values.ts";
import { checkKey } from "../work/checks.ts";
import { type Wording, withoutRetryMark } from "./terms.ts";

function fold(text: string): string {
  // Upper case first, so that ß and SS fold alike.
  return text.normalize("NFC").toUpperCase().toLowerCase().replace(/\s+/g, " ").trim();
}

/** Adds what sets a task apart, if it has any of it. Stored keys of tasks that have none therefore stay right. */
function distinguish(value: unknown, ...marks: Json[]): unknown {
  return marks.some((mark) => mark !== null) ? { value, marks } : value;
}

type Titled = Pick<TaskRow, "title" | "project" | "input">;

function bareTitle(task: Titled): unknown {
  return distinguish(withoutRetryMark(fold(task.title)), task.project, task.input);
}

/** Equal for tasks with the same title, project and input, which are strong look-alikes. So is "TITLE (try 2)". */
export function titleKey(task: Titled): string {
  return fingerprint(bareTitle(task));
}

/** Whether their `titleKey`s are equal, without the cost of hashing. */
export function sameTitle(one: Titled, other: Titled): boolean {
  return same(bareTitle(one), bareTitle(other));
}

export function sameWording(one: Wording, other: Wording): boolean {
  return fold(one.title) === fold(other.title) && fold(one.outcome) === fold(other.outcome);
}

/** Equal for twins. */
export function twinKey(task: TaskRow): string {
  if (task.dedupKey !== null) return fingerprint(distinguish({ dedupKey: task.dedupKey }, task.project));
  const sets = [task.constraints, task.checks.map(checkKey), task.scope, task.dependsOn].map((list) =>
    [...list].sort(),
  );
  return fingerprint(distinguish([fold(task.title), fold(task.outcome), task.parent, sets], task.project, task.input));
}

/** What the scope gate compares. A path is its project's own, and a resource is the whole board's. */
export function scopePrefixes({ scope, project }: Pick<TaskRow, "scope" | "project">): string[] {
  const prefixes = unique(scope.map(scopePrefix));
  return project === null ? prefixes : prefixes.map((prefix) => prefix.replace(/^path\//, `path@${project}/`));
}
