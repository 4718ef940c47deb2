import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, newEntry } from "../backlog.ts";
import type { ColumnChoices } from "../columns.ts";
import { asText, Fields, isObject, plainName, textOr } from "../fields.ts";
import { notATask } from "../json-items.ts";
import { flagOf, statusOf } from "../vocabulary.ts";
import { withOtherFields } from "./other-fields.ts";

/** The keys that hold a list of tasks, or of groups of tasks. */
const LISTS =
  /^(userstories|stories|features|featurelist|tasks|subtasks|todos|items|backlog|phases|epics|milestones|categories)$/;
const FLAGS = ["passes", "passed", "done", "completed", "complete", "isDone", "isComplete", "finished", "implemented"];
const TITLES = ["title", "name", "task", "feature", "story", "summary", "text", "content"];
const TEXTS =
  /^(id|status|priority|labels|tags|category|parent|parentid|description|acceptancecriteria|acceptance|criteria)$/;

export function hasDoneFlag(value: unknown): boolean {
  const fields = new Fields(value);
  return FLAGS.some((name) => fields.has(name));
}

/** The lists in an object, each with the name of its group. `features` may be a list, or lists by category. */
function listsIn(holder: unknown): [group: string, items: unknown[]][] {
  return Object.entries(isObject(holder) ? holder : {}).flatMap(([key, value]): [string, unknown[]][] => {
    const named = LISTS.test(plainName(key));
    if (Array.isArray(value)) return (named && value.some(isObject)) || value.some(hasDoneFlag) ? [["", value]] : [];
    if (!isObject(value) || !named) return [];
    const members = Object.entries(value);
    if (members.every(([, item]) => Array.isArray(item))) return members as [string, unknown[]][];
    return members.every(([, item]) => isObject(item))
      ? [["", members.map(([id, item]) => ({ id, ...(item as object) }))]]
      : [];
  });
}

/** The list may also be one level down, as in `{ "prd": { "userStories": […] } }`. */
export function storyLists(file: unknown): [group: string, items: unknown[]][] {
  if (Array.isArray(file)) return [["", file]];
  const own = listsIn(file);
  return own.length > 0 ? own : Object.values(isObject(file) ? file : {}).flatMap(listsIn);
}

/** Within a story, `steps` and the criteria say how to do and check it, even where each has a flag of its own. */
function childLists(story: Record<string, unknown>): [group: string, items: unknown[]][] {
  return listsIn(Object.fromEntries(Object.entries(story).filter(([key]) => LISTS.test(plainName(key)))));
}

function readStory(value: Record<string, unknown>, groups: string[], columns: ColumnChoices): Entry {
  const story = new Fields(value);
  const titleKey = TITLES.find((name) => story.text(name) !== "");
  const own = Object.entries(value).filter(([key, item]) => childLists({ [key]: item }).length === 0);
  const isProse = ([key, item]: [string, unknown]): boolean =>
    typeof item !== "boolean" &&
    !TEXTS.test(plainName(key)) &&
    plainName(key) !== titleKey &&
    !/depend|block/i.test(key);
  const entry = newEntry({
    id: story.text("id"),
    title: titleKey ? story.text(titleKey) : "",
    status: textOr(story.get("status"), "name"),
    priority: story.text("priority"),
    labels: [...groups, ...story.texts("category"), ...story.texts("labels"), ...story.texts("tags")],
    description: story.text("description"),
    sections: own.filter(isProse).map(([key, item]) => [key.charAt(0).toUpperCase() + key.slice(1), asText(item)]),
    criteria: story.text("acceptanceCriteria", "acceptance", "criteria"),
    parents: story.texts("parent", "id").concat(story.texts("parentId")),
    original: JSON.stringify(Object.fromEntries(own)),
  });
  if (story.has("passes") && flagOf(story.text("passes")) === false && statusOf(entry.status) === "done")
    Object.assign(entry, { status: "", doubt: `its status is ${entry.status}, but "passes" is not true` });
  return withOtherFields(entry, value, /^status$/, columns);
}

interface Reading {
  backlog: Backlog;
  columns: ColumnChoices;
}

/** A loop takes the lowest priority number first, and the board the oldest of equals. */
function byRank(items: unknown[]): unknown[] {
  const rankOf = (item: unknown): number => Number(new Fields(item).get("priority") ?? Number.NaN);
  const ranked = items.map((item) => ({ item, rank: Number.isFinite(rankOf(item)) ? rankOf(item) : Number.MAX_VALUE }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** A task that says nothing of itself is as finished as its phase. One that says it is open may be either. */
function placeUnder(parent: Entry, entry: Entry, value: unknown): void {
  entry.parents.unshift(parent);
  const status = parent.parked ?? statusOf(parent.status);
  if (status !== "done" && status !== "cancelled") return;
  if (entry.status === "" && !hasDoneFlag(value)) entry.parked ??= status;
  else entry.doubt ??= `the item above it is ${status}`;
}

/** Some loops keep the ids of finished stories in a list of their own, such as `completedTasks`. */
function finishedIds(file: unknown): Set<string> {
  const lists = Object.entries(isObject(file) ? file : {}).filter(([key]) =>
    /^(done|completed|finished)(tasks|stories|features|items|ids)?$/.test(plainName(key)),
  );
  return new Set(lists.flatMap(([, ids]) => (Array.isArray(ids) ? ids.map((id) => textOr(id, "id")) : [])));
}

function readList(items: unknown[], groups: string[], parent: Entry | undefined, reading: Reading): void {
  const { backlog, columns } = reading;
  for (const [index, value] of byRank(items).entries()) {
    const entry = isObject(value) ? readStory(value, groups, columns) : undefined;
    const lists = isObject(value) ? childLists(value) : [];
    // A phase or an epic that has no status of its own only groups its tasks.
    const isGroup = lists.length > 0 && !hasDoneFlag(value) && entry?.status === "";
    if (entry && !isGroup && (entry.title || entry.description || entry.id)) {
      if (parent) placeUnder(parent, entry, value);
      backlog.entries.push(entry);
    } else if (!isGroup) {
      backlog.notes.push(notATask({ at: `item ${index + 1}`, value, original: asText(value) }));
      continue;
    }
    for (const [group, children] of lists) {
      const names = [...groups, isGroup ? entry.title : "", group].filter(Boolean);
      readList(children, names, isGroup ? parent : entry, reading);
    }
  }
}

/** The task list of a Ralph-style loop: `prd.json`, `feature_list.json` and their like. */
export function readRalph(file: unknown, columns: ColumnChoices = []): Backlog {
  const lists = storyLists(file);
  if (lists.length === 0) throw new UserError('It has no list called "userStories", "features" or "tasks".');
  const backlog: Backlog = { format: "ralph", entries: [], notes: [] };
  for (const [group, items] of lists) readList(items, group ? [group] : [], undefined, { backlog, columns });
  const finished = finishedIds(file);
  for (const entry of backlog.entries) if (entry.id && finished.has(entry.id)) entry.parked = "done";
  return backlog;
}
