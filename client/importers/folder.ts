import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../common/user-error.ts";
import type { Format } from "./backlog.ts";
import { TASK_FOLDERS } from "./formats/backlog-md.ts";

export interface Found {
  format: Format;
  path: string;
  /** The task files are in the folder itself. */
  bare?: boolean;
}

// From a project's root, or from the tool's own folder.
const FILES: [Format, string[]][] = [
  ["beads", [".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl"]],
  ["taskmaster", [".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json"]],
];
const LISTS: [Format, string[]][] = [
  [
    "checklist",
    ["TODO.md", "TODO", "TODO.txt", "TODOS.md", "BACKLOG.md", "TASKS.md", "docs/TODO.md", "docs/BACKLOG.md"],
  ],
  [
    "checklist",
    ["specs/*/tasks.md", ".kiro/specs/*/tasks.md", "fix_plan.md", "@fix_plan.md", "IMPLEMENTATION_PLAN.md"],
  ],
  ["ralph", ["prd.json", "scripts/ralph/prd.json", ".ralph/prd.json", "feature_list.json", "features.json"]],
];
const BACKLOG_ROOTS = ["backlog", ".backlog", "."];

const byNumber = new Intl.Collator("en", { numeric: true }).compare;

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** With `task-2` before `task-10`. Hidden files are editors' and macOS's own. */
export function markdownFiles(folder: string): string[] {
  return (kindOf(folder) === "folder" ? readdirSync(folder) : [])
    .filter((name) => /^[^.].*\.md$/i.test(name))
    .sort(byNumber)
    .map((name) => join(folder, name))
    .filter((path) => kindOf(path) === "file");
}

/** The files at a path in any letter case, where `*` is any one folder. */
function filesAt(folder: string, pattern: string): string[] {
  const step = (parents: string[], part: string): string[] =>
    parents.flatMap((parent) =>
      (kindOf(parent) === "folder" ? readdirSync(parent).sort(byNumber) : [])
        .filter((name) => part === "*" || name.toLowerCase() === part.toLowerCase())
        .map((name) => join(parent, name)),
    );
  return pattern
    .split("/")
    .reduce(step, [folder])
    .filter((path) => kindOf(path) === "file");
}

function trackersIn(folder: string): Found[] {
  const files = FILES.map(([format, names]) => ({
    format,
    path: names.map((name) => join(folder, name)).find((path) => kindOf(path) === "file"),
  }));
  const root = BACKLOG_ROOTS.map((name) => join(folder, name)).find((path) =>
    TASK_FOLDERS.some(([name]) => markdownFiles(join(path, name)).length > 0),
  );
  return [...files, { format: "backlog-md", path: root }].filter((place): place is Found => place.path !== undefined);
}

function listsIn(folder: string): Found[] {
  return LISTS.flatMap(([format, patterns]) =>
    patterns.flatMap((pattern) => filesAt(folder, pattern)).map((path) => ({ format, path })),
  );
}

/** What a repository has in the places where backlogs are usually kept, likeliest first. Nothing is read yet. */
export function findBacklogs(folder: string): Found[] {
  return [...trackersIn(folder), ...listsIn(folder)];
}

/** The one backlog that a folder holds. A tracker's comes before any list. */
export function findInFolder(folder: string, wanted?: Format): Found {
  const fitting = (places: Found[]): Found[] => places.filter(({ format }) => (wanted ?? format) === format);
  const trackers = fitting(trackersIn(folder));
  const found = trackers.length > 0 ? trackers : fitting(listsIn(folder));
  if (found.length > 1) {
    const places = found.map(({ format, path }) => `${format} in ${path}`).join(", and ");
    throw new UserError(`It holds ${places}. Name one by its path, or with --format.`);
  }
  if (found[0]) return found[0];
  if (markdownFiles(folder).length > 0) return { format: "backlog-md", path: folder, bare: true };
  throw new UserError(
    "It holds no TODO.md, prd.json, Backlog.md tasks, .beads/issues.jsonl or Task Master tasks.json.",
  );
}
