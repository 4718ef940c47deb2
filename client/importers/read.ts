import { realpathSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { inputName, readText } from "../common/text-file.ts";
import { UserError } from "../common/user-error.ts";
import { type Backlog, type Format, IMPORT_LIMITS } from "./backlog.ts";
import type { ColumnChoices } from "./columns.ts";
import { detect, type Input, isMarkdownName, taskTables } from "./detect.ts";
import { findInFolder, markdownFiles } from "./folder.ts";
import { readBacklogMd, TASK_FOLDERS, type TaskFile } from "./formats/backlog-md.ts";
import { readBeads } from "./formats/beads.ts";
import { readChecklist } from "./formats/checklist.ts";
import { readCsv } from "./formats/csv.ts";
import { readGitHub } from "./formats/github.ts";
import { readRalph } from "./formats/ralph.ts";
import { readTaskMaster } from "./formats/taskmaster.ts";
import { readTrello } from "./formats/trello.ts";
import { digest } from "./ids.ts";
import { readJson } from "./json-items.ts";
import { markdownLines } from "./markdown.ts";

export interface ReadOptions {
  format?: Format;
  encoding?: string;
  column?: ColumnChoices;
  /** A list that has lost its last item is still a list to a sync. */
  mayBeEmpty?: boolean;
}

const READERS: Record<Format, (input: Input) => Backlog> = {
  beads: ({ json, columns }) => readBeads(json().items, columns),
  taskmaster: ({ json, columns }) => readTaskMaster(json().whole, columns),
  "backlog-md": ({ name, text }) => readBacklogMd([{ name, text }]),
  github: ({ json }) => readGitHub(json().items),
  checklist: ({ markdown }) => readChecklist(markdown()),
  csv: (input) =>
    readCsv(
      (isMarkdownName(input.name) || /^\s*[#|]/.test(input.text) ? taskTables(input) : undefined) ?? input.text,
      input.columns,
    ),
  ralph: ({ json, columns }) => readRalph(json().whole, columns),
  trello: ({ json }) => readTrello(json().whole),
};

function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** What is copied from a chat or an issue often comes in a code fence. */
function withoutFence(text: string): string {
  const [, inside] = /^\s*```\w*(\n.*\n)```\s*$/s.exec(text) ?? [];
  return inside === undefined || inside.includes("\n```") ? text : inside;
}

/** Reads one file's text, in any format. */
export function parseBacklog(written: string, name: string, options: ReadOptions = {}): Backlog {
  const text = isMarkdownName(name) ? withPlainLineEnds(written) : withoutFence(withPlainLineEnds(written));
  if (text.trim() === "") throw new UserError("It is empty.");
  const parsed = { json: once(() => readJson(text)), markdown: once(() => markdownLines(text)) };
  const input = { text, name, columns: options.column ?? [], ...parsed };
  return READERS[options.format ?? detect(input)](input);
}

/** Says which file a failure is about. */
function within<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new UserError(`There is no file or folder ${path}.`);
    if (error instanceof UserError || code) throw new UserError(`Cannot import ${inputName(path)}. ${message}`);
    throw error;
  }
}

function textOf(path: string, { encoding }: ReadOptions): Promise<string> {
  return readText(path, { encoding, maxMegabytes: IMPORT_LIMITS.megabytes }).catch((error: UserError) => {
    if ((error.cause as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new UserError(`${error.message} Or name its encoding, as in --encoding windows-1252 or --encoding utf-16le.`);
  });
}

async function readTaskFolders(root: string, folders: typeof TASK_FOLDERS, options: ReadOptions): Promise<Backlog> {
  const files: TaskFile[] = [];
  for (const [folder, parked] of folders) {
    for (const path of markdownFiles(join(root, folder))) {
      const text = withPlainLineEnds(await textOf(path, options));
      files.push({ name: relative(root, path).replaceAll("\\", "/"), text, parked });
    }
  }
  return readBacklogMd(files);
}

/** Tells two files of one name apart without putting the user's folders on the board. A pipe has no lasting path. */
function listName(path: string): string {
  const lasting = path !== "-" && !statSync(path).isFIFO();
  return lasting ? `${basename(realpathSync(path))} ${digest(realpathSync(path))}` : "-";
}

async function readPath(path: string, options: ReadOptions): Promise<Backlog> {
  if (path === "-" || !within(path, () => statSync(path)).isDirectory()) {
    const text = await textOf(path, options);
    return {
      ...within(path, () => parseBacklog(text, path === "-" ? "" : basename(path), options)),
      list: listName(path),
    };
  }
  const found = within(path, () => findInFolder(path, options.format));
  if (found.format !== "backlog-md") return readPath(found.path, options);
  const backlog = await readTaskFolders(found.path, found.bare ? [["."]] : TASK_FOLDERS, options);
  return { ...backlog, list: listName(found.path) };
}

/** Reads a file, a folder or, for `-`, standard input. */
export async function readBacklog(path: string, options: ReadOptions = {}): Promise<Backlog> {
  const backlog = await readPath(path, options);
  const [note] = backlog.notes;
  if (backlog.entries.length > 0 || (options.mayBeEmpty && (!note || backlog.format === "checklist"))) return backlog;
  const example = note ? ` Skipped ${backlog.notes.length}, such as ${note.at}: ${note.detail}` : "";
  throw new UserError(`Found no tasks in ${path}, read as ${backlog.format}.${example}`);
}
