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

/** The one backlog that a folder holds. */
export function findInFolder(folder: string, wanted?: Format): Found {
  const files = FILES.map(([format, names]) => ({
    format,
    path: names.map((name) => join(folder, name)).find((path) => kindOf(path) === "file"),
  }));
  const root = BACKLOG_ROOTS.map((name) => join(folder, name)).find((path) =>
    TASK_FOLDERS.some(([name]) => markdownFiles(join(path, name)).length > 0),
  );
  const found = [...files, { format: "backlog-md", path: root }].filter(
    (place): place is Found => place.path !== undefined && (wanted ?? place.format) === place.format,
  );
  if (found.length > 1) {
    const places = found.map(({ format, path }) => `${format} in ${path}`).join(", and ");
    throw new UserError(`It holds ${places}. Choose one with --format.`);
  }
  if (found[0]) return found[0];
  if (markdownFiles(folder).length > 0) return { format: "backlog-md", path: folder, bare: true };
  throw new UserError("It holds no Backlog.md tasks, .beads/issues.jsonl or Task Master tasks.json.");
}
