import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, newEntry, type Ref } from "../backlog.ts";
import type { ColumnChoices } from "../columns.ts";
import { asText, Fields, isObject, plainName } from "../fields.ts";
import { notATask } from "../json-items.ts";
import { withOtherFields } from "./other-fields.ts";

export function isTaskMasterTask(value: unknown): boolean {
  const fields = new Fields(value);
  return fields.has("subtasks") || fields.has("testStrategy");
}

/** The lists of tasks by tag. Task Master moves a legacy file's tasks to `master`, so their ids will not change. */
export function taskLists(file: unknown): [tag: string, tasks: unknown[]][] {
  if (Array.isArray(file)) return file.some(isTaskMasterTask) ? [["master", file]] : [];
  const holders = Object.entries(isObject(file) ? file : {});
  return [["master", file] as const, ...holders].flatMap(([tag, holder]): [string, unknown[]][] => {
    const tasks = new Fields(holder).get("tasks");
    return Array.isArray(tasks) ? [[tag, tasks]] : [];
  });
}

interface Place {
  tag: string;
  labels: string[];
  parent?: Entry;
  columns: ColumnChoices;
  /** The ids of the tag's top-level tasks. */
  top: Set<string>;
}

const OWN_FIELDS = /^(status|previousstatus|dependencies|parent.*)$/;

/** A subtask's undotted id, whether its own or a dependency's, counts within its parent. */
function fullId(id: string, { tag, parent }: Place): string {
  return parent && !id.includes(".") ? `${parent.id}.${id}` : `${tag}:${id}`;
}

function readTask(value: Record<string, unknown>, index: number, place: Place): Entry {
  const task = new Fields(value);
  const own = Object.entries(value).filter(([key, item]) => plainName(key) !== "subtasks" || !Array.isArray(item));
  const entry = newEntry({
    id: fullId(task.text("id") || String(index + 1), place),
    title: task.text("title"),
    status: task.text("status"),
    priority: task.text("priority") || place.parent?.priority || "",
    labels: [...place.labels, ...task.texts("labels"), ...task.texts("tags")],
    description: task.text("description"),
    sections: [
      ["Details", task.text("details")],
      ["Notes", task.text("notes")],
    ],
    criteria: [task.text("acceptanceCriteria"), task.text("testStrategy")].filter(Boolean).join("\n\n"),
    parents: place.parent ? [place.parent] : [],
    dependsOn: task.texts("dependencies", "id"),
    original: JSON.stringify(Object.fromEntries(own)),
  });
  return withOtherFields(entry, value, OWN_FIELDS, place.columns);
}

function readTasks(values: unknown[], place: Place, backlog: Backlog): void {
  const siblings = new Map<string, Entry>();
  const entries: Entry[] = [];
  for (const [index, item] of values.entries()) {
    const value = typeof item === "string" && item.trim() ? { title: item } : item;
    if (!isObject(value)) {
      backlog.notes.push(notATask({ at: place.parent?.id ?? place.tag, value, original: asText(value) }));
      continue;
    }
    const entry = readTask(value, index, place);
    if (!siblings.has(entry.id)) siblings.set(entry.id, entry);
    entries.push(entry);
    backlog.entries.push(entry);
    const subtasks = new Fields(value).get("subtasks");
    if (Array.isArray(subtasks)) readTasks(subtasks, { ...place, parent: entry }, backlog);
  }
  // An undotted number is a sibling's, also when two parents share an id. Failing that, it is a top-level task's.
  const target = (entry: Entry, id: string): Ref => {
    const sibling = siblings.get(fullId(id, place));
    const isTop = place.parent !== undefined && place.top.has(id) && (sibling ?? entry) === entry;
    return isTop ? `${place.tag}:${id}` : (sibling ?? fullId(id, place));
  };
  for (const entry of entries) {
    entry.dependsOn = entry.dependsOn.map((id) => target(entry, id as string));
    entry.blocks = entry.blocks.map((id) => target(entry, id as string));
  }
}

export function readTaskMaster(file: unknown, columns: ColumnChoices = []): Backlog {
  const lists = taskLists(file);
  if (lists.length === 0) throw new UserError('It has no "tasks" list, neither at the top nor under a tag.');
  const backlog: Backlog = { format: "taskmaster", entries: [], notes: [] };
  for (const [tag, tasks] of lists) {
    const top = new Set(tasks.map((task) => new Fields(task).text("id")));
    readTasks(tasks, { tag, labels: lists.length > 1 ? [tag] : [], columns, top }, backlog);
  }
  return backlog;
}
