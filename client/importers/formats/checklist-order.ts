import { isOpen, LIMITS } from "../../sdk/index.ts";
import type { Entry } from "../backlog.ts";
import { boardStatus } from "../status.ts";

/** An item of a list, with the headings that it stands under. */
export interface Listed {
  entry: Entry;
  section: string[];
}

// spec-kit numbers its tasks T001, and Kiro 1., 1.1 and so on.
const SPEC_KIT = /^[*_[]*(T-?\d+[a-z]?(?:\.\d+)*)\b/;
const KIRO = /^(?:\\\* )?[*_]*(\d+(?:\.\d+)+|\d+(?=\.[*_]*\s))\.?[*_]*\s/;
const PARALLEL = /^\S+\s+(?:\[[^\]]*\]\s*)*?[*`]*[[(]P[\])]/;
const STATED =
  /\b(?:depends on|dependenc(?:y|ies)|requires|blocked by|after)\b[\s:*_]*((?:(?:tasks? )?T?-?\d[\w.]*(?:\s*(?:[,&–-]|and\b))*\s*)+)/gi;

/** A step of many parallel tasks is split, since each task of the next step depends on them all. */
const STEP_TASKS = LIMITS.dependencies / 2;

function statusIn(entry: Entry): ReturnType<typeof boardStatus> {
  return boardStatus(entry, "", {}, []);
}

/** Tasks run in the order of the file. Neighbours that are marked [P] under one heading run side by side. */
function chain(siblings: Listed[]): void {
  const steps: Listed[][] = [];
  for (const item of siblings.filter(({ entry }) => statusIn(entry) !== "cancelled")) {
    const step = steps.at(-1) ?? [];
    const joins = [step[0], item].every(
      (one) => one && PARALLEL.test(one.entry.title) && one.section.join() === item.section.join(),
    );
    if (joins && step.length < STEP_TASKS) step.push(item);
    else steps.push([item]);
  }
  let before: Entry[] = [];
  for (const step of steps.map((items) => items.map(({ entry }) => entry))) {
    for (const entry of step) entry.dependsOn.push(...before);
    // A step that was ticked out of turn must not let the next one pass those that are still open.
    const stillOpen = (entry: Entry): boolean => isOpen(statusIn(entry));
    before = step.some(stillOpen) ? step : [...step, ...before.filter(stillOpen)];
  }
}

/** "(depends on T001, T003-T005)". A bare number counts only after a word that cannot mean a quantity. */
function addStated(numbered: Map<string, Listed>): void {
  const all = [...numbered.values()];
  const places = new Map([...numbered.keys()].map((number, place) => [number, place]));
  for (const { entry } of all) {
    for (const [phrase, list = ""] of entry.original.matchAll(STATED)) {
      if (/^(after|requires)\W*\d/i.test(phrase)) continue;
      for (const [, from = "", to = from] of list.matchAll(
        /(T?-?\d(?:[\w.]*\w)?)(?:\s*[–-]\s*(T?\d(?:[\w.]*\w)?))?/g,
      )) {
        const [first, last = first] = [places.get(from), places.get(to)];
        if (first === undefined || last === undefined) continue;
        for (const other of all.slice(first, Math.min(last + 1, first + STEP_TASKS))) entry.dependsOn.push(other.entry);
      }
    }
  }
}

function readKiroTree(numbered: Map<string, Listed>, items: Listed[]): void {
  for (const [number, { entry }] of numbered) {
    // Kiro writes [-] for the task that it is running, and does not always indent 2.1 under 2.
    if (entry.status === "cancelled") entry.status = "in progress";
    const parent = numbered.get(number.replace(/\.?(?<!\d)\d+$/, ""));
    if (parent && entry.parents.length === 0) entry.parents.push(parent.entry);
  }
  // A numbered task is no more than its subtasks, and Kiro often leaves its own box empty.
  const children = Map.groupBy(items, ({ entry }) => entry.parents[0]);
  for (const { entry } of items.toReversed()) {
    const statuses = (children.get(entry) ?? []).map((child) => statusIn(child.entry));
    if (statuses.includes("done") && !statuses.some(isOpen)) entry.parked ??= "done";
  }
}

/** Gives a spec-kit or Kiro plan its order. Any other list is left as it is. */
export function orderNumberedPlan(items: Listed[]): void {
  const top = items.filter(({ entry }) => entry.parents.length === 0);
  const style = [SPEC_KIT, KIRO].find((pattern) => {
    const count = top.filter(({ entry }) => pattern.test(entry.title)).length;
    // A plan may end in a long checklist of its own, but a list of versions such as 2.0 and 2.1 is no plan.
    const opens = pattern === SPEC_KIT || top.some(({ entry }) => /^\W*(\d+\.|1\.1)\W*\s/.test(entry.title));
    return opens && (count * 2 > top.length || (count > 2 && pattern.test(top[0]?.entry.title ?? "")));
  });
  if (!style) return;
  const steps = items.filter(({ entry }) => style.test(entry.title));
  const numbered = new Map(steps.map((item) => [style.exec(item.entry.title)?.[1] as string, item]));
  if (style === KIRO) readKiroTree(numbered, items);
  for (const siblings of Map.groupBy(steps, ({ entry }) => entry.parents[0]).values()) chain(siblings);
  addStated(numbered);
  for (const { entry } of top.filter(({ entry }) => !style.test(entry.title)))
    entry.doubt = "it has no number, so it has no place in the plan's order";
}
