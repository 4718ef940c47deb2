import type { Role } from "../../protocol/agents.ts";
import type { Json } from "../../protocol/common.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { normalizeTarget, scopeFault } from "../../protocol/scope.ts";
import type { TaskInput } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import { factKeyFault } from "../facts.ts";
import type { LoadedTask, TaskRow } from "../model.ts";
import { policyIn, settingsOf } from "../projects/settings.ts";
import { refuse, refuseField } from "../refusal.ts";
import { byteLength, unique } from "../values.ts";
import { admitChecks, checkKey } from "../work/checks.ts";
import { grantBudget, startingBudget } from "./budget.ts";
import { type Edges, findCycle } from "./cycles.ts";
import { expectContractFits } from "./size.ts";

export function admitScope(entries: string[], field: string): string[] {
  return unique(
    entries.map(normalizeTarget).map((entry, index) => {
      const fault = scopeFault(entry);
      return fault ? refuseField("invalid", `${field}.${index}`, `${entries[index]} ${fault}.`) : entry;
    }),
  );
}

/** One that the task already has may stay, so that an older task can still be amended. */
function admitLabels(labels: string[], task: TaskRow, field: string): string[] {
  const broken = labels.findIndex((label) => /[\p{Cc}\p{Zl}\p{Zp}]/u.test(label) && !task.labels.includes(label));
  if (broken >= 0) refuseField("invalid", `${field}.${broken}`, "use one line, with no control character.");
  return unique(labels);
}

function admitWatch(entries: string[], field: string): string[] {
  for (const [index, entry] of entries.entries()) {
    const fault = entry.startsWith("fact:") && factKeyFault(entry);
    if (fault) refuseField("invalid", `${field}.${index}`, fault);
  }
  return unique(entries);
}

function admitInput(input: Json, field: string): Json {
  if (byteLength(input) > LIMITS.inputBytes) refuseField("over_limit", field, `at most ${LIMITS.inputBytes} bytes.`);
  return input;
}

function admitOnce(once: Record<string, string>, field: string): Record<string, string> {
  const entries = Object.entries(once);
  if (entries.length > LIMITS.onceTargets) refuseField("over_limit", field, `at most ${LIMITS.onceTargets} targets.`);
  return Object.fromEntries(entries.map(([target, key]) => [normalizeTarget(target), key]));
}

function toMs(time: string | null | undefined): number | null | undefined {
  return typeof time === "string" ? Date.parse(time) : time;
}

/** Validates the given fields and writes them onto the task. `at` prefixes their names in a refusal. */
export function applyFields(draft: Draft, task: TaskRow, input: Partial<TaskInput>, at = ""): void {
  const { title, outcome, priority, assignee, parent, dedupKey, needsOperator, lesson, project } = input;
  const fields = {
    ...{ title, outcome, priority, assignee, parent, dedupKey, needsOperator, lesson, project },
    notBefore: toMs(input.notBefore),
    dueAt: toMs(input.dueAt),
    requires: input.requires && unique(input.requires).sort(),
    protect: input.protect && admitScope(input.protect, `${at}protect`),
    mayChange: input.mayChange && admitScope(input.mayChange, `${at}mayChange`),
    input: input.input && admitInput(input.input, `${at}input`),
    once: input.once && admitOnce(input.once, `${at}once`),
    constraints: input.constraints && unique(input.constraints),
    labels: input.labels && admitLabels(input.labels, task, `${at}labels`),
    dependsOn: input.dependsOn && unique(input.dependsOn),
    checks: input.checks && admitChecks(input.checks, draft.policy, `${at}checks`),
    budget: input.budget && grantBudget(draft, task.budget, input.budget, `${at}budget`),
    scope: input.scope && admitScope(input.scope, `${at}scope`),
    watch: input.watch && admitWatch(input.watch, `${at}watch`),
  } satisfies { [Field in keyof Required<TaskInput>]: TaskRow[Field] | undefined };
  const before = { ...task };
  Object.assign(task, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)));
  expectContractFits(before, task, at);
}

/** Writes the input onto a new task, with its project's defaults or the board's for all that it leaves out. */
function applyWithDefaults(draft: Draft, task: TaskRow, input: TaskInput, at: string): void {
  const project = input.project ?? null;
  const settings = settingsOf(draft, project);
  const named = input.checks ?? policyIn(draft, project).defaultChecks;
  // Or an agent's task would land without the project's tests.
  const kept = (draft.actor.role === "operator" ? [] : (settings.defaultChecks ?? [])).filter(
    (check) => check.kind === "command" && !named.some((own) => checkKey(own) === checkKey(check)),
  );
  const checks = [...named, ...kept.map((check) => ({ ...check, id: undefined }))];
  task.budget = startingBudget(draft, project);
  applyFields(draft, task, { ...input, checks, protect: [...settings.protect, ...(input.protect ?? [])] }, at);
  task.needsOperator ||= task.mayChange.length > 0 && draft.actor.role !== "operator";
}

/** A proposed task with the board's defaults for all that the input leaves out. */
export function newTask(draft: Draft, id: number, input: TaskInput, at = ""): LoadedTask {
  const task: LoadedTask = {
    ...{ id, rev: 0, title: input.title, status: "proposed", priority: 2, labels: [], assignee: null },
    ...{ parent: null, origin: null, dependsOn: [], notBefore: null, dedupKey: null, needsOperator: false },
    ...{ source: null, createdAt: draft.now, finishedAt: null, proposedBy: draft.actor.name, approvedBy: null },
    ...{ admitted: false, operatorOwned: draft.actor.role === "operator", unvettedCommand: false },
    ...{
      version: 1,
      outcome: input.title,
      constraints: [],
      checks: [],
      budget: draft.policy.defaultBudget,
      scope: [],
      watch: [],
    },
    ...{
      lesson: false,
      project: null,
      requires: [],
      dueAt: null,
      protect: [],
      mayChange: [],
      input: null,
      once: {},
      output: null,
    },
    ...{ state: {}, steps: 0, mutations: 0, heldMs: 0, attempts: 0, noops: 0, tokens: 0, microUsd: 0 },
    ...{
      outages: 0,
      retries: 0,
      answers: 0,
      recentSteps: [],
      calls: null,
      failures: [],
      handoff: null,
      guidance: null,
    },
    ...{ escalation: null, verification: null, judgeAt: null, probeAt: null, result: null },
    ...{ reworkOf: null, reverts: null, prunedAt: null },
    ...{ duplicateOf: null, distinctFrom: [], hasOpenChildren: false, unsettledEffects: 0, awaitedEffects: 0 },
  };
  applyWithDefaults(draft, task, input, at);
  if (task.lesson) task.needsOperator = true;
  return task;
}

/** What the store knows of the tasks and agents that a request names. */
export interface NamedRecords {
  /** The named dependencies that exist, and all that they wait for when a cycle is possible. */
  edges: Edges[];
  roles: ReadonlyMap<string, Role>;
  childCounts: ReadonlyMap<number, number>;
}

/** Refuses a parent, dependency or assignee that is not there to be named. */
export function expectNamed(draft: Draft, input: Partial<TaskInput>, known: NamedRecords, at = ""): void {
  const { assignee, parent, dependsOn = [] } = input;
  if (assignee && known.roles.get(assignee) !== "worker")
    refuseField("not_found", `${at}assignee`, `there is no worker called ${assignee}.`);
  const missing = dependsOn.find((id) => !draft.findTask(id) && !known.edges.some((edge) => edge.id === id));
  if (missing !== undefined) refuseField("not_found", `${at}dependsOn`, `there is no task ${missing}.`);
  if (parent === undefined || parent === null) return;
  const { status, lesson } =
    draft.findTask(parent) ?? refuseField("not_found", `${at}parent`, `there is no task ${parent}.`);
  // The parent could not finish until an operator had read the lesson.
  if (input.lesson) refuseField("invalid", `${at}parent`, "a lesson is no part of a task. Propose it with no parent.");
  if (lesson) refuseField("invalid", `${at}parent`, `task ${parent} is a lesson, and takes no children.`);
  if (!TAKES_CHILDREN.includes(status))
    refuseField("wrong_status", `${at}parent`, `task ${parent} is ${status}, and takes no more children.`);
}

/** A child or a follow-up is in the project of the task that it comes from. */
export function inheritProject(draft: Draft, task: LoadedTask, input: TaskInput, at = ""): void {
  const { parent, origin } = task;
  const source = draft.findTask(parent ?? origin);
  if (!source) return;
  // In a plan, a parent may come after its child, and have yet to inherit.
  const project = draft.lineage(source).find((member) => member.project !== null)?.project ?? null;
  if (input.project !== undefined && input.project !== project)
    refuseField("invalid", `${at}project`, `it comes from task ${source.id}, which is in ${project ?? "no project"}.`);
  if (project !== task.project) applyWithDefaults(draft, task, { ...input, project }, at);
  task.needsOperator ||= task.lesson;
}

export const TAKES_CHILDREN: readonly TaskRow["status"][] = ["proposed", "queued", "active", "escalated"];

/** Refuses a place in the tree that passes `maxDepth` or `maxChildren`. Operators have no such limits. */
export function expectRoom(draft: Draft, task: LoadedTask, siblings: number, at = ""): void {
  if (draft.actor.role === "operator") return;
  const { maxDepth, maxChildren } = draft.policy;
  // Origins count, or follow-ups of follow-ups would never end.
  if (draft.lineage(task).length > maxDepth)
    refuseField("over_limit", `${at}parent`, `maxDepth allows ${maxDepth} levels of tasks.`);
  if (task.parent !== null && siblings > maxChildren)
    refuseField("over_limit", `${at}parent`, `maxChildren allows ${maxChildren}.`);
}

export function expectNoCycle(draft: Draft, edges: Edges[], name: (id: number) => string | number = (id) => id): void {
  const cycle = findCycle([...edges, ...[...draft.tasks.values()].map(({ after }) => after)])?.map(name);
  if (cycle) refuse("cycle", `These tasks would wait on each other: ${cycle.join(" -> ")}.`, { cycle });
}
