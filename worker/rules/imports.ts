import {
  type ImportRecord,
  type ImportUpdate,
  type Listing,
  type Original,
  toListing,
} from "../protocol/operations/imports.ts";
import type { Input } from "../protocol/table.ts";
import { isOpen, type Source, type TaskInput } from "../protocol/tasks.ts";
import type { Draft } from "./draft.ts";
import type { LoadedTask } from "./model.ts";
import { presentRecord } from "./present.ts";
import { policyIn } from "./projects/settings.ts";
import { refuse, refuseField } from "./refusal.ts";
import { approve } from "./tasks/admission.ts";
import { constraintExcess } from "./tasks/constraints.ts";
import {
  expectNamed,
  expectNoCycle,
  inheritProject,
  type NamedRecords,
  newTask,
  TAKES_CHILDREN,
} from "./tasks/fields.ts";
import { expectStatus, finish, moveTo } from "./tasks/lifecycle.ts";
import { expectSettled } from "./work/submit.ts";

export interface ImportRow {
  taskId: number;
  system: string;
  sourceId: string;
  /** Empty for none. */
  project: string;
  held: boolean;
  listing: Listing | null;
}

export type KnownImport = Omit<ImportRow, "listing">;

/** Where a request's records come from, and go. */
type Origin = Pick<Input<"importTasks">, "project" | "list">;

export interface OriginalRow {
  taskId: number;
  part: number;
  text: string;
}

/** A record that the board has not seen, with its edges as task ids. */
export interface NewRecord {
  record: ImportRecord;
  id: number;
  parent: number | null;
  dependsOn: number[];
  /** The prefix of its fields in a refusal. */
  at: string;
}

/** One request, resolved against the sources that the board has. */
export interface ImportBatch {
  arrivals: NewRecord[];
  /** Held tasks whose records have come again without `hold`. */
  released: number[];
  originals: OriginalRow[];
  ids: number[];
}

const keyOf = ({ system, id }: Source): string => JSON.stringify([system, id]);

/** Every source that a request names, as a record, an edge or an original. */
export function namedSources(records: ImportRecord[], originals: Original[]): Source[] {
  const edges = records.flatMap(({ source, parent, dependsOn = [] }) =>
    [parent, ...dependsOn].flatMap((id) => (typeof id === "string" ? { system: source.system, id } : [])),
  );
  const all = [...[...records, ...originals].map(({ source }) => source), ...edges];
  return [...new Map(all.map((source) => [keyOf(source), source])).values()];
}

function expectDistinct(records: ImportRecord[]): void {
  const keys = records.map(({ source }) => keyOf(source));
  const again = keys.findIndex((key, index) => keys.indexOf(key) < index);
  if (again >= 0) refuseField("invalid", `records.${again}.source`, `${records[again]?.source.id} is used twice.`);
}

/** Numbers the new records from `firstId`, and turns source ids into task ids. */
export function importBatch(
  records: ImportRecord[],
  originals: Original[],
  known: KnownImport[],
  firstId: number,
): ImportBatch {
  expectDistinct(records);
  const ids = new Map(known.map(({ system, sourceId, taskId }) => [keyOf({ system, id: sourceId }), taskId]));
  const fresh = [...records.entries()].filter(([, { source }]) => !ids.has(keyOf(source)));
  for (const [offset, [, { source }]] of fresh.entries()) ids.set(keyOf(source), firstId + offset);
  const idOf = (source: Source, field = ""): number =>
    ids.get(keyOf(source)) ?? refuseField("not_found", field, `${source.system} has no imported record ${source.id}.`);

  const arrivals = fresh.map(([index, record]): NewRecord => {
    const at = `records.${index}.`;
    const resolve = (id: string | number, field: string): number =>
      typeof id === "number" ? id : idOf({ system: record.source.system, id }, at + field);
    const dependsOn = (record.dependsOn ?? []).map((target) => resolve(target, "dependsOn"));
    const parent = record.parent ? resolve(record.parent, "parent") : null;
    return { record, id: idOf(record.source), parent, dependsOn, at };
  });
  const complete = new Set(records.filter(({ hold }) => !hold).map(({ source }) => idOf(source)));
  return {
    arrivals,
    released: known.filter(({ held, taskId }) => held && complete.has(taskId)).map(({ taskId }) => taskId),
    originals: originals.map(({ source, part, text }, index) => ({
      taskId: idOf(source, `originals.${index}.source`),
      part,
      text,
    })),
    ids: records.map(({ source }) => idOf(source)),
  };
}

function isHeld({ status, hold }: ImportRecord): boolean {
  return status === "queued" && hold === true;
}

export function importRow({ id, record, parent, dependsOn }: NewRecord, { project = "", list }: Origin): ImportRow {
  const { source, listedAs: status = record.status } = record;
  const withdrawn = status === "cancelled" || undefined;
  const listing = toListing({ ...record, parent, dependsOn, status, list, withdrawn });
  return { taskId: id, system: source.system, sourceId: source.id, project, held: isHeld(record), listing };
}

function fieldsOf({ record, parent, dependsOn }: NewRecord, draft: Draft, project: string | null): TaskInput {
  const { criteria, checks = policyIn(draft, project).defaultChecks } = record;
  return {
    ...record,
    project,
    parent,
    dependsOn,
    checks: criteria ? [...checks, { kind: "review", criteria }] : checks,
  };
}

function importedTask(draft: Draft, arrival: NewRecord, project: string | null): LoadedTask {
  const { source, status, summary = null } = arrival.record;
  const task = newTask(draft, arrival.id, fieldsOf(arrival, draft, project), arrival.at);
  moveTo(draft, task, isHeld(arrival.record) ? "proposed" : status);
  task.source = source;
  task.admitted = task.status !== "proposed";
  // It never passes through `finish`, so it gets no twin horizon and is nobody's twin.
  if (status === "done") task.result = { how: "imported", summary };
  return task;
}

/** Creates the new records' tasks, and queues the held ones that are now complete. */
export function importTasks(
  draft: Draft,
  { arrivals, released }: ImportBatch,
  known: NamedRecords,
  project: string | null,
): void {
  for (const arrival of arrivals) draft.create(importedTask(draft, arrival, project));
  expectNoCycle(draft, known.edges, (id) => draft.findTask(id)?.source?.id ?? id);
  for (const arrival of arrivals) {
    const { id, parent, at } = arrival;
    const task = draft.task(id);
    if (parent !== null && !draft.findTask(parent))
      refuseField("not_found", `${at}parent`, `there is no task ${parent}.`);
    // A finished record holds nothing up, so its parent may have any status.
    const named = { assignee: task.assignee, dependsOn: task.dependsOn, parent: isOpen(task.status) ? parent : null };
    expectNamed(draft, named, known, at);
    inheritProject(draft, task, fieldsOf(arrival, draft, project), at);
    const excess = constraintExcess(draft, task);
    if (excess) refuseField("over_limit", `${at}constraints`, excess);
    draft.log("task.proposed", task, { task: presentRecord(task) });
  }
  for (const task of released.map((id) => draft.task(id))) {
    if (task.status === "proposed") approve(draft, task, "All its children are imported.");
  }
}

/** Gives tasks their new source ids. Returns the places that they take, which must be free. */
export function renameSources(draft: Draft, updates: ImportUpdate[], known: KnownImport[]): KnownImport[] {
  const rows = new Map(known.map((row) => [row.taskId, row]));
  const taken = new Set<string>();
  return updates.flatMap(({ taskId, sourceId }, index) => {
    const row = rows.get(taskId);
    if (!row)
      refuseField(
        "not_found",
        `updates.${index}.taskId`,
        `task ${taskId} was not imported into this project, or is named twice.`,
      );
    rows.delete(taskId);
    if (sourceId === undefined || sourceId === row.sourceId) return [];
    const place = JSON.stringify([row.project, row.system, sourceId]);
    if (taken.has(place)) refuseField("invalid", `updates.${index}.sourceId`, `${sourceId} is used twice.`);
    taken.add(place);
    draft.task(taskId).source = { system: row.system, id: sourceId };
    return { ...row, sourceId };
  });
}

export function setImportStatus(draft: Draft, task: LoadedTask, input: Input<"setImportStatus">): void {
  if (!task.source) refuse("invalid", `Task ${task.id} was not imported.`);
  if (input.status === "proposed") {
    expectStatus(task, ["queued"], "take it off the queue");
    moveTo(draft, task, "proposed");
    task.admitted = false;
    return;
  }
  // Work that was submitted is for its checks to judge, whoever ticked its box.
  expectStatus(task, TAKES_CHILDREN, "be done by its list");
  if (task.hasOpenChildren) refuse("wrong_status", `Task ${task.id} has open children.`);
  expectSettled(task, "Settle it first.");
  finish(draft, task, { how: "imported", summary: input.summary ?? null });
}
