import * as z from "zod";
import { id, key, nextPage, paging, project, taskId, text, words } from "../common.ts";
import { LIMITS } from "../limits.ts";
import { OPERATORS, type Operation, OVERSEERS, READERS } from "../operation.ts";
import { planEntry, source, status, task, taskInput } from "../tasks.ts";

export const importStatus = z.enum(["proposed", "queued", "done", "cancelled"]);
export type ImportStatus = z.infer<typeof importStatus>;

const criteria = words(LIMITS.outcome).optional().describe("Acceptance criteria, which add a review check.");
const list = key.optional().describe("Names the file or query, where one system has several.");
const inProject = project.optional().describe("Source ids count within a project.");

const importRecord = planEntry.omit({ ref: true, project: true }).extend({
  source,
  status: importStatus,
  listedAs: importStatus.optional().describe("The status in its list, where that is not `status`."),
  criteria,
  summary: text.optional().describe("The result of a record that is done."),
  hold: z
    .boolean()
    .optional()
    .describe("More of its children follow: a queued record stays proposed until it is sent again without this."),
});
export type ImportRecord = z.infer<typeof importRecord>;

const original = z.strictObject({
  source,
  part: z.int().min(0).max(1e6).describe("From 0."),
  text: z.string().max(LIMITS.outcome),
});
export type Original = z.infer<typeof original>;

/** What a task's list last said of it. A sync tells the list's edits from the board's by comparing both with this. */
export const listing = taskInput
  .pick({
    ...{ title: true, outcome: true, priority: true, labels: true, parent: true, dependsOn: true, notBefore: true },
    ...{ dueAt: true, constraints: true, checks: true, scope: true, protect: true, budget: true },
  } as const)
  .extend({
    status: importStatus,
    criteria,
    list,
    removed: z.boolean().optional().describe("The list no longer has it."),
    withdrawn: z.boolean().optional().describe("It was the list that cancelled the task."),
  });
export type Listing = z.infer<typeof listing>;

/** A closed record is never amended, so only what identifies it is kept. */
export function toListing(fields: Listing): Listing {
  const closed = fields.status === "done" || fields.status === "cancelled" || fields.removed;
  const names = closed ? ["title", "parent", "status", "list", "removed", "withdrawn"] : Object.keys(listing.shape);
  const kept = names.map((name) => [name, fields[name as keyof Listing]]);
  return Object.fromEntries(kept.filter(([, value]) => value !== undefined));
}

const importUpdate = z.strictObject({ taskId, sourceId: key.optional(), listing: listing.optional() });
export type ImportUpdate = z.infer<typeof importUpdate>;

const imported = z.object({
  sourceId: key,
  taskId: id,
  title: z.string(),
  status,
  held: z.boolean().describe("It was last sent with `hold`."),
  listing: listing.nullable().describe("What its list last said of it."),
});
export type Imported = z.infer<typeof imported>;

export const importOperations = {
  importTasks: {
    method: "POST",
    path: "/v1/imports",
    mcp: false,
    summary: "Add tasks from another tracker, all or none. A source that the board already has is left as it is.",
    roles: OPERATORS,
    input: z.strictObject({
      project: inProject,
      list,
      records: z
        .array(importRecord)
        .max(LIMITS.planTasks)
        .describe("`parent` and `dependsOn` take task ids, or source ids of the same system, sent now or earlier."),
      originals: z
        .array(original)
        .max(LIMITS.planTasks)
        .optional()
        .describe("Records as their tracker wrote them, in parts. A part is stored once."),
    }),
    output: z.object({
      created: z.int(),
      existing: z.int(),
      ids: z.array(id).describe("Each record's task, in the order given."),
    }),
  },
  listImports: {
    method: "GET",
    path: "/v1/imports",
    mcp: false,
    summary: "List the tasks imported from one system, with their source ids.",
    roles: READERS,
    input: z.strictObject({ system: source.shape.system, project: inProject, ...paging }),
    output: z.object({ imports: z.array(imported), nextPage }),
  },
  updateImports: {
    method: "PATCH",
    path: "/v1/imports",
    mcp: false,
    summary: "Record the source ids and listings that imported tasks have now, all or none.",
    roles: OPERATORS,
    input: z.strictObject({ project: inProject, updates: z.array(importUpdate).max(LIMITS.planTasks) }),
    output: z.object({ updated: z.int() }),
  },
  setImportStatus: {
    method: "POST",
    path: "/v1/tasks/{id}/import-status",
    mcp: false,
    summary: "Follow an imported task's list: finish it unverified, or take it off the queue until it is approved.",
    roles: OPERATORS,
    input: z.strictObject({ id: taskId, status: z.enum(["done", "proposed"]), summary: text.optional() }),
    output: z.object({ task }),
  },
  getOriginal: {
    method: "GET",
    path: "/v1/tasks/{id}/original",
    summary: "Show an imported task's record as its tracker wrote it, a part at a time.",
    roles: READERS,
    mcp: OVERSEERS,
    input: z.strictObject({ id: taskId, page: paging.page }),
    output: z.object({ text: z.string(), nextPage }),
  },
} satisfies Record<string, Operation>;
