import type { Budget } from "../../protocol/contract.ts";
import type { Policy } from "../../protocol/policy.ts";
import { narrowsScope } from "../../protocol/scope.ts";
import type { Input } from "../../protocol/table.ts";
import { isOpen, OPEN_STATUSES, type TaskInput } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask, TaskRow } from "../model.ts";
import { policyIn } from "../projects/settings.ts";
import { refuse, refuseField } from "../refusal.ts";
import { same } from "../values.ts";
import { checkKey, unvettedCommands } from "../work/checks.ts";
import { renew } from "../work/leases.ts";
import { type MoneyBudget, moneyBudgets } from "./budget.ts";
import { allConstraints, constraintExcess } from "./constraints.ts";
import { applyFields, expectNamed, expectNoCycle, expectRoom, type NamedRecords } from "./fields.ts";
import { endHolder, enqueue, escalate, expectStatus } from "./lifecycle.ts";

export type Amendment = Omit<Input<"amend">, "id" | "ifVersion">;

export interface AmendmentFacts extends NamedRecords {
  /** An operator's task was merged into this one or depends on it, so this one answers for it. */
  standsForOperator: boolean;
}

function keepsAll<Item>(before: readonly Item[], after: readonly Item[]): boolean {
  return before.every((item) => after.includes(item));
}

function raisesOnly(draft: Draft, before: Budget, after: Budget): boolean {
  return (Object.keys(after) as (keyof Budget)[]).every((measure) => {
    const [old = Infinity, next = Infinity] = [before[measure], after[measure]];
    return next === old || (next > old && draft.policy.maxBudget[measure] !== undefined);
  });
}

type Field = keyof TaskInput;

interface FieldRule {
  /** A change leaves a verification judging the wrong thing. */
  judged: boolean;
  /** Which changes a coordinator may make to an operator's task: any, none, or those that pass this test. */
  coordinator: "any" | "none" | ((before: TaskRow, after: TaskRow, draft: Draft) => boolean);
}

const FIELD_RULES: Record<Field, FieldRule> = {
  title: { judged: true, coordinator: "none" },
  outcome: { judged: true, coordinator: "none" },
  input: { judged: true, coordinator: "none" },
  watch: { judged: true, coordinator: "none" },
  parent: { judged: true, coordinator: "none" },
  notBefore: { judged: false, coordinator: "none" },
  dueAt: { judged: false, coordinator: "none" },
  dedupKey: { judged: false, coordinator: "none" },
  project: { judged: true, coordinator: "none" },
  constraints: { judged: true, coordinator: (before, after) => keepsAll(before.constraints, after.constraints) },
  checks: {
    judged: true,
    coordinator: (before, after) => keepsAll(before.checks.map(checkKey), after.checks.map(checkKey)),
  },
  dependsOn: { judged: true, coordinator: (before, after) => keepsAll(before.dependsOn, after.dependsOn) },
  scope: { judged: true, coordinator: (before, after) => narrowsScope(before.scope, after.scope) },
  budget: { judged: true, coordinator: (before, after, draft) => raisesOnly(draft, before.budget, after.budget) },
  protect: { judged: true, coordinator: (before, after) => keepsAll(before.protect, after.protect) },
  mayChange: { judged: true, coordinator: (before, after) => keepsAll(after.mayChange, before.mayChange) },
  requires: { judged: false, coordinator: (before, after) => keepsAll(before.requires, after.requires) },
  // An added key could replace the one under which the effect has happened.
  once: { judged: false, coordinator: "none" },
  lesson: { judged: false, coordinator: "none" },
  priority: { judged: false, coordinator: "any" },
  labels: { judged: false, coordinator: "any" },
  assignee: { judged: false, coordinator: "any" },
  needsOperator: { judged: false, coordinator: "any" },
};

function changedFields(before: TaskRow, after: TaskRow): Field[] {
  return (Object.keys(FIELD_RULES) as Field[]).filter((field) => !same(before[field], after[field]));
}

/** Refuses what a coordinator may not do to a task that an operator wrote or approved. */
function expectNotWeakened(draft: Draft, before: TaskRow, after: TaskRow): void {
  const field = changedFields(before, after).find((name) => {
    const { coordinator } = FIELD_RULES[name];
    return typeof coordinator === "string" ? coordinator === "none" : !coordinator(before, after, draft);
  });
  if (!field) return;
  refuseField(
    "forbidden",
    field,
    `an operator wrote or approved task ${before.id}, or a task that relies on it, so only an operator may make this change.`,
    {
      hint: "You may add constraints, checks and dependencies, narrow the scope, raise the budget within maxBudget, and change priority, labels and assignee.",
    },
  );
}

/** What binds a task's heirs through it. */
export interface Inheritance {
  constraints: string[];
  dependsOn: number[];
  scopes: string[][];
  money: (MoneyBudget & { taskId: number })[];
}

export function inheritance(draft: Draft, task: LoadedTask): Inheritance {
  const ancestry = draft.ancestry(task);
  return {
    constraints: allConstraints(draft, task),
    dependsOn: ancestry.flatMap(({ dependsOn }) => dependsOn),
    scopes: ancestry.map(({ scope }) => scope),
    money: draft
      .lineage(task)
      .flatMap((member) => moneyBudgets(member).map((money) => ({ ...money, taskId: member.id }))),
  };
}

/** Whether each cap on money still binds. One may have risen where `maxBudget` caps it. */
function keepsMoney(before: Inheritance, after: Inheritance, { maxBudget }: Policy): boolean {
  return before.money.every(({ taskId, measure, cap }) => {
    const next = after.money.find((money) => money.taskId === taskId && money.measure === measure);
    return next !== undefined && (next.cap <= cap || maxBudget[measure] !== undefined);
  });
}

/** The field in which heirs are bound less than they were, if there is one. */
export function loosened(
  before: Inheritance,
  after: Inheritance,
  policy: Policy,
): "constraints" | "budget" | "dependsOn" | "scope" | undefined {
  if (!keepsAll(before.constraints, after.constraints)) return "constraints";
  if (!keepsMoney(before, after, policy)) return "budget";
  if (!keepsAll(before.dependsOn, after.dependsOn)) return "dependsOn";
  return before.scopes.every((old) => after.scopes.some((next) => narrowsScope(old, next))) ? undefined : "scope";
}

function expectCoordinatorMay(draft: Draft, before: LoadedTask, task: LoadedTask, standsForOperator: boolean): void {
  if (before.needsOperator && !task.needsOperator)
    refuseField("forbidden", "needsOperator", "only an operator clears it.");
  if (!keepsAll(task.mayChange, before.mayChange))
    refuseField("forbidden", "mayChange", "only an operator lets work change its checks.");
  if (before.operatorOwned || standsForOperator) expectNotWeakened(draft, before, task);
  const guardians = (member: LoadedTask): number[] =>
    draft
      .lineage(member)
      .filter(({ operatorOwned }) => operatorOwned)
      .map(({ id }) => id);
  if (!keepsAll(guardians(before), guardians(task))) {
    refuseField("forbidden", "parent", "only an operator may move a task out from under an operator's task.");
  }
  const [command] = unvettedCommands(task.checks, policyIn(draft, task.project), before.checks);
  if (command !== undefined && task.admitted)
    refuseField(
      "forbidden",
      "checks",
      `only an operator admits a command that allowedCommands does not list: ${command}`,
    );
  if (task.needsOperator && !before.needsOperator && task.admitted) {
    refuseField("forbidden", "needsOperator", "only an operator admits such a task, and this one is already admitted.");
  }
  task.unvettedCommand =
    command !== undefined ||
    (task.unvettedCommand && unvettedCommands(task.checks, policyIn(draft, task.project)).length > 0);
}

/** Adds a version to the contract, and nothing else: the caller says what follows from it. */
export function revise(draft: Draft, task: LoadedTask, input: Amendment, standsForOperator: boolean): LoadedTask {
  const before = { ...task };
  const { reason, addConstraints, ...fields } = input;
  const constraints = addConstraints
    ? [...(fields.constraints ?? task.constraints), ...addConstraints]
    : fields.constraints;
  applyFields(draft, task, { ...fields, constraints });
  if (draft.actor.role !== "operator") expectCoordinatorMay(draft, before, task, standsForOperator);
  else task.operatorOwned = true;
  task.version += 1;
  draft.log("task.amended", task, { reason });
  return before;
}

/** Amends a task. Returns whether what its descendants inherit has changed. */
export function amend(draft: Draft, task: LoadedTask, input: Amendment, known: AmendmentFacts): boolean {
  const named = Object.keys(input).filter((field) => field !== "reason");
  if (named.length === 0) refuse("invalid", "Name addConstraints, or a field to change.", { field: "addConstraints" });
  // A finished task still pays for its follow-ups, so an operator must be able to give it more.
  const refunds =
    draft.actor.role === "operator" &&
    same(named, ["budget"]) &&
    !isOpen(task.status) &&
    task.tokens + task.microUsd > 0;
  if (!refunds) expectStatus(task, OPEN_STATUSES, "amend it");

  const inherited = allConstraints(draft, task);
  const moved = input.parent !== undefined && input.parent !== task.parent;
  expectNamed(draft, { ...input, lesson: task.lesson, parent: moved ? input.parent : undefined }, known);
  if (input.lesson !== undefined && input.lesson !== task.lesson)
    refuseField("invalid", "lesson", "a task is a lesson, or work, from the start.");
  if (input.project !== undefined && input.project !== task.project)
    refuseField("invalid", "project", "a task stays in its project. Cancel it, and propose it in the other.");
  if (moved && input.parent && draft.task(input.parent).project !== task.project)
    refuseField("invalid", "parent", `task ${input.parent} is in another project.`);
  const before = revise(draft, task, input, known.standsForOperator);
  if (moved || input.dependsOn) expectNoCycle(draft, known.edges);
  if (moved) expectRoom(draft, task, (known.childCounts.get(task.parent ?? 0) ?? 0) + 1);
  const constrained = !same(inherited, allConstraints(draft, task));
  const excess = constrained && constraintExcess(draft, task);
  if (excess) refuseField("over_limit", "constraints", excess);

  if (task.status === "verifying" && changedFields(before, task).some((field) => FIELD_RULES[field].judged)) {
    endHolder(draft, task, "amended");
    enqueue(draft, task, "Its contract was amended during verification.");
  } else if (task.status === "queued") {
    enqueue(draft, task, "Its contract was amended.");
  }
  const holder = draft.holder(task);
  if (holder) {
    holder.rereadReason = `The contract was amended to version ${task.version}.`;
    if (task.budget.seconds < before.budget.seconds) renew(draft, holder);
  }
  return constrained || moved || !same(before.once, task.once) || !same(before.scope, task.scope);
}

/** Deals with descendants that now inherit more constraints than a brief can hold. */
export function expectHeirsWithinLimit(draft: Draft, heirs: LoadedTask[]): void {
  for (const heir of heirs) {
    const excess = constraintExcess(draft, heir);
    if (!excess) continue;
    if (draft.actor.role !== "operator") refuseField("over_limit", "constraints", `for task ${heir.id}, ${excess}`);
    // A proposed one meets the limit when it is approved.
    if (heir.status !== "proposed" && heir.status !== "escalated") escalate(draft, heir, "over_limit", excess);
  }
}
