import { LIMITS } from "../protocol/limits.ts";
import type { TaskRow } from "./model.ts";
import { own, unique } from "./values.ts";

const PLACEHOLDER = /\{(task|state\.[^{}]+)\}/g;
const ANCHORED = /^[^{}]*\{task\}\d*([^\d{]|$)|[^\d}]\d*\{task\}[^{}]*$/;

type Subject = Pick<TaskRow, "id" | "state">;

function segment(task: Subject, placeholder: string): string | undefined {
  if (placeholder === "task") return String(task.id);
  const value = own(task.state, placeholder.slice("state.".length));
  // One segment only: a slash would let a worker point at another task's fact.
  return (typeof value === "string" || typeof value === "number") && /^[^/]{1,200}$/.test(String(value))
    ? String(value)
    : undefined;
}

/** Fills in `{task}` and `{state.NAME}`. Undefined when the state holds no single segment for one. */
export function resolveFactKey(template: string, task: Subject): string | undefined {
  const names = [...template.matchAll(PLACEHOLDER)].map((match) => match[1] as string);
  if (names.some((name) => segment(task, name) === undefined)) return undefined;
  return template.replace(PLACEHOLDER, (_, name: string) => segment(task, name) as string);
}

export function factKeyFault(template: string): string | undefined {
  if (/[{}]/.test(template.replace(PLACEHOLDER, ""))) return "the only placeholders are {task} and {state.NAME}.";
  return undefined;
}

/** Whether the worker's state chooses the fact, with nothing that ties the choice to this task. */
export function workerChoosesFact(template: string): boolean {
  // State must not be able to move the id's digits: with {task}{state.n}, task 1 and "2" would read task 12's fact.
  // So the id needs fixed text to one end of its segment, and on its other side that end or a fixed non-digit.
  const anchored = template.split("/").some((part) => ANCHORED.test(part));
  return template.includes("{state.") && !anchored;
}

function resolveAll(templates: string[], task: Subject): string[] {
  const keys = templates.flatMap((template) => resolveFactKey(template, task) ?? []);
  // No fact has a longer key, and state could fill a template until it outgrew the task's row.
  return unique(keys.filter((key) => key.length <= LIMITS.key));
}

export function checkedFactKeys(task: TaskRow): string[] {
  return resolveAll(
    task.checks.flatMap((check) => (check.kind === "fact" ? check.key : [])),
    task,
  );
}

export function watchedFactKeys(task: TaskRow): string[] {
  return resolveAll(
    task.watch.flatMap((entry) => (entry.startsWith("fact:") ? entry.slice("fact:".length) : [])),
    task,
  );
}
