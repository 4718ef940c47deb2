import { readFileSync, statSync } from "node:fs";
import { basename, extname, join, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import { MARK } from "../backup/format.ts";
import { UserError } from "../common/user-error.ts";
import type { Backlog, Format } from "./backlog.ts";
import { Fields } from "./fields.ts";
import { findInFolder, markdownFiles } from "./folder.ts";
import { isTaskFile, readBacklogMd, TASK_FOLDERS } from "./formats/backlog-md.ts";
import { readBeads } from "./formats/beads.ts";
import { isChecklist, readChecklist } from "./formats/checklist.ts";
import { readCsv } from "./formats/csv.ts";
import { hasHeader } from "./formats/csv-table.ts";
import { isGitHubIssue, readGitHub } from "./formats/github.ts";
import { isTaskMasterTask, readTaskMaster, taskLists } from "./formats/taskmaster.ts";
import { isJsonLines, jsonItems, parseJson } from "./json-items.ts";
import { decode } from "./text.ts";

export interface ReadOptions {
  format?: Format;
  encoding?: string;
}

const READERS: Record<Format, (text: string, name: string) => Backlog> = {
  beads: (text) => readBeads(jsonItems(text)),
  taskmaster: (text) => readTaskMaster(parseJson(text)),
  "backlog-md": (text, name) => readBacklogMd([{ name, text }]),
  github: (text) => readGitHub(jsonItems(text)),
  checklist: readChecklist,
  csv: readCsv,
};

function detectJson(text: string): Format {
  const values = jsonItems(text).map(({ value }) => value);
  if (new Fields(values[0]).get("file") === MARK)
    throw new UserError("It is a whole board's export, which `muster restore` loads.");
  if (values.length === 1 && taskLists(values[0]).length > 0) return "taskmaster";
  if (text.trimStart().startsWith("[") && values.some(isTaskMasterTask)) return "taskmaster";
  return values.filter(isGitHubIssue).length * 2 > values.length ? "github" : "beads";
}

/** By the text where it is plain, and else by the name, since a table and a checklist can each hold the other. */
function detect(text: string, name: string): Format {
  const extension = extname(name).toLowerCase();
  if (/^\s*(\{|\[\s*([[{]|\]\s*$))/.test(text) || /json/.test(extension)) return detectJson(text);
  if (isTaskFile(text)) return "backlog-md";
  if ([".csv", ".tsv"].includes(extension)) return "csv";
  if ([".md", ".markdown"].includes(extension)) return "checklist";
  if (hasHeader(text, 2)) return "csv";
  if (isChecklist(text)) return "checklist";
  if (isJsonLines(text)) return detectJson(text);
  if (hasHeader(text, 1)) return "csv";
  throw new UserError(
    "It is not beads JSONL, Task Master's tasks.json, GitHub issues as JSON, a Markdown checklist or CSV with a title column.",
  );
}

/** Reads one file's bytes, in any format. */
export function parseBacklog(bytes: Buffer, name: string, options: ReadOptions = {}): Backlog {
  const text = decode(bytes, options.encoding);
  if (text.trim() === "") throw new UserError("It is empty.");
  return READERS[options.format ?? detect(text, name)](text, name);
}

/** Says which file a failure is about. */
function within<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new UserError(`There is no file or folder ${path}.`);
    if (error instanceof UserError || code) throw new UserError(`Cannot import ${path}. ${message}`);
    if (error instanceof RangeError)
      throw new UserError(`Cannot import ${path}. It is too large or nested too deeply.`);
    throw error;
  }
}

function readTaskFolders(root: string, folders: typeof TASK_FOLDERS, encoding?: string): Backlog {
  const files = folders.flatMap(([folder, parked]) =>
    markdownFiles(join(root, folder)).map((path) => ({
      name: relative(root, path).replaceAll("\\", "/"),
      text: within(path, () => decode(readFileSync(path), encoding)),
      parked,
    })),
  );
  return readBacklogMd(files);
}

async function readPath(path: string, options: ReadOptions): Promise<Backlog> {
  if (path === "-") {
    const bytes = await buffer(process.stdin);
    return within("standard input", () => parseBacklog(bytes, "", options));
  }
  if (!within(path, () => statSync(path)).isDirectory())
    return within(path, () => parseBacklog(readFileSync(path), basename(path), options));
  const found = within(path, () => findInFolder(path, options.format));
  if (found.format !== "backlog-md") return readPath(found.path, options);
  return readTaskFolders(found.path, found.bare ? [["."]] : TASK_FOLDERS, options.encoding);
}

/** Reads a file, a folder or, for `-`, standard input. */
export async function readBacklog(path: string, options: ReadOptions = {}): Promise<Backlog> {
  const backlog = await readPath(path, options);
  if (backlog.entries.length > 0) return backlog;
  const [note] = backlog.notes;
  const example = note ? ` Skipped ${backlog.notes.length}, such as ${note.at}: ${note.detail}` : "";
  throw new UserError(`Found no tasks in ${path}, read as ${backlog.format}.${example}`);
}
