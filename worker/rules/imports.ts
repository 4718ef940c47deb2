import type { ImportRecord, Original } from "../protocol/operations/imports.ts";
import { isOpen, type Source, type TaskInput } from "../protocol/tasks.ts";
import type { Draft } from "./draft.ts";
import type { LoadedTask } from "./model.ts";
import { presentRecord } from "./present.ts";
import { refuseField } from "./refusal.ts";
import { approve } from "./tasks/admission.ts";
import { constraintExcess } from "./tasks/constraints.ts";
import { expectNamed, expectNoCycle, type NamedRecords, newTask } from "./tasks/fields.ts";
import { moveTo } from "./tasks/lifecycle.ts";

export interface ImportRow {
  taskId: number;
  system: string;
  sourceId: string;
  held: boolean;
}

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
  known: ImportRow[],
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

export function importRow({ id, record }: NewRecord): ImportRow {
  const held = record.status === "queued" && record.hold === true;
  return { taskId: id, system: record.source.system, sourceId: record.source.id, held };
}

function fieldsOf({ record, parent, dependsOn }: NewRecord, draft: Draft): TaskInput {
  const { criteria, checks = draft.policy.defaultChecks } = record;
  return { ...record, parent, dependsOn, checks: criteria ? [...checks, { kind: "review", criteria }] : checks };
}

function importedTask(draft: Draft, arrival: NewRecord): LoadedTask {
  const { source, status, summary = null } = arrival.record;
  const task = newTask(draft, arrival.id, fieldsOf(arrival, draft), arrival.at);
  moveTo(draft, task, importRow(arrival).held ? "proposed" : status);
  task.source = source;
  task.admitted = task.status !== "proposed";
  // It never passes through `finish`, so it gets no twin horizon and is nobody's twin.
  if (status === "done") task.result = { how: "imported", summary };
  return task;
}

/** Creates the new records' tasks, and queues the held ones that are now complete. */
export function importTasks(draft: Draft, { arrivals, released }: ImportBatch, known: NamedRecords): void {
  for (const arrival of arrivals) draft.create(importedTask(draft, arrival));
  expectNoCycle(draft, known.edges, (id) => draft.findTask(id)?.source?.id ?? id);
  for (const { id, parent, at } of arrivals) {
    const task = draft.task(id);
    if (parent !== null && !draft.findTask(parent))
      refuseField("not_found", `${at}parent`, `there is no task ${parent}.`);
    // A finished record holds nothing up, so its parent may have any status.
    const named = { assignee: task.assignee, dependsOn: task.dependsOn, parent: isOpen(task.status) ? parent : null };
    expectNamed(draft, named, known, at);
    const excess = constraintExcess(draft, task);
    if (excess) refuseField("over_limit", `${at}constraints`, excess);
    draft.log("task.proposed", task, { task: presentRecord(task) });
  }
  for (const task of released.map((id) => draft.task(id))) {
    if (task.status === "proposed") approve(draft, task, "All its children are imported.");
  }
}
