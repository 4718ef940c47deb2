import type { Budget } from "../../protocol/contract.ts";
import { narrowsScope } from "../../protocol/scope.ts";
import type { TaskInput } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { presentSpent } from "../present.ts";
import { own, same } from "../values.ts";
import { checkKey } from "../work/checks.ts";
import { moneyBudgets } from "./budget.ts";
import { sameWording } from "./identity.ts";

/** What a merge must know of a task beyond its fields. */
export interface MergeFacts {
  id: number;
  twinKey: string;
  started: boolean;
  /** The last task id there was when it was done. */
  twinHorizon: number | null;
  proposerRole: string | null;
  /** A task that is an operator's, or that needs one, was merged into it. */
  standsForOperator: boolean;
  /** An open task depends on it, or on a task that was merged into it. */
  awaited: boolean;
  /** The tasks of its lineage, itself included, that have an answer or guidance. */
  decided: number[];
  /** Its own and its ancestors' dependencies, each as the task that now stands for it. */
  dependencies: { id: number; done: boolean }[];
  /** The tasks that it is kept apart from. */
  apartFrom: { id: number; duplicateOf: number | null; twinKey: string; open: boolean }[];
}

/** One task of a merge, with all that it inherits. */
export interface MergeSide {
  task: LoadedTask;
  facts: MergeFacts;
  ancestry: LoadedTask[];
  lineage: LoadedTask[];
}

export function mergeSide(draft: Draft, facts: MergeFacts): MergeSide {
  const task = draft.task(facts.id);
  return { task, facts, ancestry: draft.ancestry(task), lineage: draft.lineage(task) };
}

export function writtenByOperator({ task, facts }: MergeSide): boolean {
  return task.operatorOwned && facts.proposerRole === "operator";
}

function isOperators({ task, facts }: MergeSide): boolean {
  return task.operatorOwned || task.needsOperator || facts.standsForOperator;
}

/** Whether the survivor keeps one of the terms of the task that it would replace. */
type Keeps = (survivor: MergeSide, replaced: MergeSide) => boolean;

function hasAll(items: (side: MergeSide) => string[]): Keeps {
  return (survivor, replaced) => {
    const kept = new Set(items(survivor));
    return items(replaced).every((item) => kept.has(item));
  };
}

function hasOwnAndInherited(items: (task: LoadedTask) => string[]): Keeps {
  const tests = [hasAll(({ task }) => items(task)), hasAll(({ lineage }) => lineage.flatMap(items))];
  return (survivor, replaced) => tests.every((keeps) => keeps(survivor, replaced));
}

/** For a term that says how the work is to be done, which no longer matters once it is done. */
function untilDone(keeps: Keeps): Keeps {
  return (survivor, replaced) => survivor.task.status === "done" || keeps(survivor, replaced);
}

/**
 * Other words may name the same work, but only a `dedupKey` or a coordinator says so. Their word is enough for a task
 * that concerns nobody else. A key that an operator gave to both is that operator's word.
 */
const keepsOutcome: Keeps = (survivor, replaced) => {
  if (sameWording(survivor.task, replaced.task)) return true;
  if (!isOperators(replaced) && !replaced.facts.awaited) return true;
  const { dedupKey } = replaced.task;
  return dedupKey !== null && dedupKey === survivor.task.dedupKey && [survivor, replaced].every(writtenByOperator);
};

const keepsOwnBudget: Keeps = ({ task: survivor }, { task: replaced }) => {
  const spentBy = (task: LoadedTask, measure: string): number => own(presentSpent(task), measure) ?? 0;
  return (Object.entries(replaced.budget) as [keyof Budget, number][]).every(([measure, cap]) => {
    if (survivor.status === "done") return spentBy(survivor, measure) <= cap;
    const theirs = survivor.budget[measure] ?? Infinity;
    return theirs <= cap && theirs - spentBy(survivor, measure) <= cap - spentBy(replaced, measure);
  });
};

const keepsBudget: Keeps = (survivor, replaced) => {
  // Doing finished work again saves nothing, unless an operator's cap is what the survivor got round.
  if (survivor.task.status === "done")
    return !isOperators(replaced) || writtenByOperator(survivor) || keepsOwnBudget(survivor, replaced);
  const funders = replaced.lineage.slice(1).filter((member) => moneyBudgets(member).length > 0);
  // A copy of work that has begun does not outrank the budget that an operator gave that work.
  const overruled = survivor.facts.started && survivor.task.operatorOwned && !isOperators(replaced);
  return (
    funders.every((funder) => survivor.lineage.includes(funder)) && (overruled || keepsOwnBudget(survivor, replaced))
  );
};

/** A dependency that is done counts only for a survivor that has yet to begin, since one that has may have come first. */
const keepsDependencies: Keeps = ({ facts }, replaced) =>
  replaced.facts.dependencies.every(
    ({ id, done }) => (done && !facts.started) || facts.dependencies.some((kept) => kept.id === id),
  );

const keepsDueDate: Keeps = ({ task: survivor }, { task: { dueAt, dedupKey } }) => {
  if (dueAt === null || survivor.dueAt === dueAt) return true;
  // Without a key, another date means another run of the job.
  return dedupKey !== null && (survivor.status === "done" || (survivor.dueAt ?? Infinity) < dueAt);
};

const keepsApproval: Keeps = (survivor, { task, ancestry }) =>
  (survivor.task.needsOperator || !task.needsOperator) &&
  ancestry.slice(1).every((ancestor) => ancestor.status !== "proposed" || survivor.ancestry.includes(ancestor));

/** Every field of a task, with its test, or null for one that binds nobody. A new field must be added here. */
const TERMS: Record<keyof TaskInput | "decisions", Keeps | null> = {
  outcome: keepsOutcome,
  input: (survivor, replaced) => same(survivor.task.input, replaced.task.input),
  project: (survivor, replaced) => survivor.task.project === replaced.task.project,
  lesson: (survivor, replaced) => survivor.task.lesson === replaced.task.lesson,
  checks: hasAll(({ task }) => task.checks.map(checkKey)),
  constraints: hasAll(({ lineage }) => lineage.flatMap(({ constraints }) => constraints)),
  protect: hasOwnAndInherited(({ protect }) => protect),
  once: hasOwnAndInherited(({ once }) => Object.entries(once).map((pair) => JSON.stringify(pair))),
  mayChange: (survivor, replaced) => survivor.task.mayChange.every((path) => replaced.task.mayChange.includes(path)),
  requires: hasAll(({ task }) => task.requires),
  budget: keepsBudget,
  watch: untilDone(
    ({ task: { watch } }, { task }) =>
      task.watch.length === 0 || (watch.length > 0 && watch.every((key) => task.watch.includes(key))),
  ),
  scope: (survivor, replaced) =>
    replaced.ancestry.every((old) => survivor.ancestry.some(({ scope }) => narrowsScope(old.scope, scope))),
  dependsOn: keepsDependencies,
  // The time of a survivor that has begun is past, or is only where a worker parked it.
  notBefore: ({ task, facts }, { task: { notBefore } }) =>
    task.notBefore === notBefore || (notBefore === null && facts.started),
  dueAt: keepsDueDate,
  needsOperator: keepsApproval,
  decisions: (survivor, replaced) => replaced.facts.decided.every((id) => survivor.facts.decided.includes(id)),
  // `outcome` judges these two, and the terms above judge what comes from a parent.
  title: null,
  dedupKey: null,
  parent: null,
  // Any coordinator may change these.
  priority: null,
  labels: null,
  assignee: null,
};

/** The terms of a task that would be lost if it were merged into the survivor. */
export function lostTerms(survivor: MergeSide, replaced: MergeSide): string[] {
  const lost = Object.entries(TERMS).flatMap(([term, keeps]) => (keeps && !keeps(survivor, replaced) ? term : []));
  // No check has passed on a record that was imported as done.
  return survivor.task.result?.how === "imported" && !lost.includes("checks") ? [...lost, "checks"] : lost;
}

/** Whether one depends on the other, or descends from it. */
export function areLinked(one: MergeSide, other: MergeSide): boolean {
  const reaches = ({ ancestry, facts }: MergeSide, { task }: MergeSide): boolean =>
    ancestry.includes(task) || facts.dependencies.some(({ id }) => id === task.id);
  return reaches(one, other) || reaches(other, one);
}
