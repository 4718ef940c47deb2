import * as z from "zod";
import { id, ifMatch, name, nextPage, paging, project, taskId, text, time, words } from "../common.ts";
import { budgetInput, contract } from "../contract.ts";
import { LIMITS, OVERVIEW_BOUNDS } from "../limits.ts";
import type { Operation } from "../operation.ts";
import { DECIDERS, OVERSEERS, READERS } from "../operation.ts";
import { constraints, planEntry, similar, status, task, taskInput } from "../tasks.ts";

const graphTask = z.object({
  id,
  title: z.string(),
  status,
  parent: id.nullable(),
  dependsOn: z.array(id),
  inherited: z.array(id).describe("The dependencies of its ancestors, which it waits for too."),
  duplicateOf: id.nullable(),
});
export type GraphTask = z.infer<typeof graphTask>;

const withTask = z.object({ task });
const decision = z.strictObject({
  id: taskId,
  reason: text.optional(),
  ifMatch,
  ifVersion: id.optional().describe("Refuse unless the contract still has this version."),
});

function decide(verb: string, summary: string) {
  return {
    method: "POST" as const,
    path: `/v1/tasks/{id}/${verb}`,
    summary,
    roles: DECIDERS,
    input: decision,
    output: withTask,
  };
}

export const taskOperations = {
  propose: {
    method: "POST",
    path: "/v1/tasks",
    summary: "Propose a task. The reply lists similar ones.",
    roles: ["worker", ...DECIDERS],
    input: taskInput,
    output: withTask.extend({ similar: z.array(similar) }),
  },
  plan: {
    method: "POST",
    path: "/v1/plans",
    summary: "Propose several tasks, all or none. `parent` and `dependsOn` may name a `ref`.",
    roles: DECIDERS,
    input: z.strictObject({ tasks: z.array(planEntry).min(1).max(LIMITS.planTasks) }),
    output: z.object({
      tasks: z.array(task).describe("In the order given."),
      refs: z.record(z.string(), id),
      similar: z.array(z.array(similar)).describe("For each task, its look-alikes on the board and in this plan."),
    }),
  },
  listTasks: {
    method: "GET",
    path: "/v1/tasks",
    summary: "List tasks, oldest first.",
    roles: READERS,
    input: z.strictObject({
      status: z
        .union([status, z.array(status).min(1).max(20)])
        .optional()
        .describe("Only tasks with one of these statuses."),
      assignee: name.optional().describe("Only tasks assigned to this agent."),
      open: z.boolean().optional().describe("False for final ones."),
      label: words(200).optional(),
      parent: id.optional(),
      project: project.optional(),
      q: z
        .string()
        .max(LIMITS.title)
        .optional()
        .describe("Words that the title or the start of the outcome must hold."),
      order: z.enum(["oldest", "newest"]).optional(),
      ...paging,
    }),
    output: z.object({ tasks: z.array(task), nextPage }),
  },
  getTask: {
    method: "GET",
    path: "/v1/tasks/{id}",
    summary: "Show a task, and what it waits on.",
    roles: READERS,
    input: z.strictObject({ id: taskId }),
    output: withTask.extend({
      inheritedConstraints: z.array(z.string()),
      unfit: z.string().optional().describe("For a ready task: why no agent that asks for work will take it."),
    }),
  },
  listSimilar: {
    method: "GET",
    path: "/v1/tasks/{id}/similar",
    summary: "List the five open or recently done tasks that look most like this one.",
    mcp: OVERSEERS,
    roles: READERS,
    input: z.strictObject({ id: taskId }),
    output: z.object({ similar: z.array(similar) }),
  },
  listContracts: {
    method: "GET",
    path: "/v1/tasks/{id}/contracts",
    summary: "List every version of a task's contract.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ id: taskId, ...paging }),
    output: z.object({
      contracts: z.array(contract.extend({ author: z.string(), reason: z.string().nullable(), at: time })),
      nextPage,
    }),
  },
  approve: decide("approve", "Admit a proposed task."),
  reject: decide("reject", "Turn down a proposed task, and cancel its open descendants."),
  cancel: decide("cancel", "Cancel an open task and its open descendants."),
  amend: {
    ...decide("amend", "Add a version to a task's contract. Its holder must re-read."),
    input: decision.extend({
      ...taskInput.partial().shape,
      reason: words(LIMITS.text),
      addConstraints: constraints.optional(),
    }),
  },
  merge: {
    ...decide("merge", "Mark a task as a duplicate of another. Its dependents follow the survivor."),
    input: decision.extend({ into: id.describe("The survivor.") }),
    output: withTask.extend({
      waived: z.array(z.string()).describe("Its terms that the survivor lacks. Only an operator's merge has any."),
    }),
  },
  unmerge: decide("unmerge", "Reopen a duplicate. The board never merges that pair again."),
  resolve: {
    ...decide(
      "resolve",
      "Decide an escalation or answer a question. Only an operator may choose `done`, or `accept` held work.",
    ),
    input: decision.extend({
      action: z.enum(["retry", "reverify", "cancel", "done", "accept"]),
      guidance: words(LIMITS.guidance).optional().describe("Stays whole in every later brief."),
      budget: budgetInput.optional().describe("New totals."),
      effects: z
        .array(z.strictObject({ id, happened: z.boolean() }))
        .max(200)
        .optional(),
    }),
  },
  decide: {
    method: "POST",
    path: "/v1/decisions",
    summary: "Approve, reject, cancel or retry several tasks, all or none.",
    roles: DECIDERS,
    input: z.strictObject({
      action: z
        .enum(["approve", "reject", "cancel", "retry"])
        .describe("`retry` is for escalations that ask no question."),
      ids: z.array(id).min(1).max(LIMITS.planTasks).describe("The tasks."),
      ifMatch: z
        .array(ifMatch.unwrap())
        .max(LIMITS.planTasks)
        .optional()
        .describe("The `etag` that you read of each, in order."),
      reason: text.optional(),
    }),
    output: z.object({
      decided: z.array(z.object({ id, title: z.string(), status })).describe("Each task, as the decision left it."),
    }),
  },
  countTasks: {
    method: "GET",
    path: "/v1/task-counts",
    summary: "Count the tasks of each status, up to a cap.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ project: project.optional().describe("Only this project's.") }),
    output: z.object({ counts: z.record(status, z.int()), cap: z.int().describe("A count stops here.") }),
  },
  getGraph: {
    method: "GET",
    path: "/v1/tasks/{id}/graph",
    summary: "Show a goal's graph: its descendants, all that they depend on, and what depends on it.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ id: taskId }),
    output: z.object({
      tasks: z.array(graphTask),
      complete: z.boolean().describe(`False when it was cut to the nearest ${OVERVIEW_BOUNDS.graphTasks} tasks.`),
    }),
  },
} satisfies Record<string, Operation>;
