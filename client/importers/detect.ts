import { extname } from "node:path";
import { MARK } from "../backup/format.ts";
import { UserError } from "../common/user-error.ts";
import type { Format } from "./backlog.ts";
import type { ColumnChoices } from "./columns.ts";
import { Fields, isObject } from "./fields.ts";
import { isTaskFile } from "./formats/backlog-md.ts";
import { hasBoxes, isPlainList } from "./formats/checklist.ts";
import { hasHeader, looksLikeTable } from "./formats/csv-table.ts";
import { isGitHubIssue } from "./formats/github.ts";
import { hasDoneFlag, storyLists } from "./formats/ralph.ts";
import { isTaskMasterTask, taskLists } from "./formats/taskmaster.ts";
import { isTrelloBoard } from "./formats/trello.ts";
import { isJsonLines, type JsonFile } from "./json-items.ts";
import type { MarkdownLine } from "./markdown.ts";

/** One file, with each way of parsing it done at most once. */
export interface Input {
  text: string;
  name: string;
  columns: ColumnChoices;
  json: () => JsonFile;
  markdown: () => MarkdownLine[];
}

/** The format that fits. Where several do, the user says which. */
function only(fits: Partial<Record<Format, boolean>>): Format | undefined {
  const formats = (Object.keys(fits) as Format[]).filter((format) => fits[format]);
  if (formats.length < 2) return formats[0];
  throw new UserError(
    `It could be ${formats.join(" or ")}. Choose with ${formats.map((name) => `--format ${name}`).join(" or ")}.`,
  );
}

function has(value: unknown, ...names: string[]): boolean {
  const fields = new Fields(value);
  return names.some((name) => fields.has(name));
}

/** First by the fields that only one format has, and then by the shape. */
function detectJson({ whole, items }: JsonFile): Format {
  const values = items
    .map(({ value }) => value)
    .filter(isObject)
    .slice(0, 1_000);
  if (new Fields(values[0]).get("file") === MARK)
    throw new UserError("It is a whole board's export, which `muster restore` loads.");
  const tasks = taskLists(whole).flatMap(([, list]) => list.slice(0, 1_000));
  const stories = storyLists(whole).flatMap(([, list]) => list.slice(0, 1_000));
  const marked = only({
    trello: isTrelloBoard(whole),
    ralph: stories.some((story) => has(story, "passes")),
    taskmaster: tasks.some((task) => has(task, "testStrategy")),
    beads: values.some((value) => has(value, "issue_type")),
    github: values.some((value) => has(value, "number") && has(value, "state", "url", "html_url")),
  });
  if (marked) return marked;
  if (stories.some(hasDoneFlag) && !tasks.some(isTaskMasterTask)) return "ralph";
  if (tasks.length > 0 || (isObject(whole) && taskLists(whole).length > 0)) return "taskmaster";
  if (values[0] === whole && stories.length > 0) return "ralph";
  if (values.filter(isGitHubIssue).length * 2 > values.length) return "github";
  if (values.length === 0 || values.some((value) => has(value, "title") || (has(value, "id") && has(value, "status"))))
    return "beads";
  if (Array.isArray(whole)) return "ralph";
  const keys = Object.keys(values[0] ?? {})
    .slice(0, 20)
    .map((key) => JSON.stringify(key.slice(0, 40)));
  throw new UserError(`It is JSON with no list of tasks. Its keys are ${keys.join(", ")}.`);
}

/** The rows of a page's tables of tasks, with every other line left blank. */
export function taskTables({ markdown, columns }: Input): string | undefined {
  const lines = markdown();
  const headers = new Map(lines.toReversed().map(({ table, text }) => [table, text.replace(/\s/g, "")]));
  const first = lines.find(
    ({ table, text }, index) => table !== undefined && lines[index - 1]?.table !== table && hasHeader(text, 2, columns),
  );
  if (!first) return undefined;
  const alike = ({ table }: MarkdownLine): boolean =>
    table !== undefined && headers.get(table) === headers.get(first.table);
  return lines.map((line) => (alike(line) ? line.text : "")).join("\n");
}

export function isMarkdownName(name: string): boolean {
  return /\.(md|markdown)$/i.test(name);
}

/** By the text where it is plain, and else by the name, since a table and a checklist can each hold the other. */
export function detect(input: Input): Format {
  const { text, name, columns, json, markdown } = input;
  const extension = extname(name).toLowerCase();
  if (/^\s*(\{|\[\s*([[{]|\]\s*$))/.test(text) || /json/.test(extension)) return detectJson(json());
  if (isTaskFile(text)) return "backlog-md";
  if ([".csv", ".tsv"].includes(extension)) return "csv";
  if (!isMarkdownName(name) && hasHeader(text, 2, columns)) return "csv";
  if (hasBoxes(markdown())) return "checklist";
  if (!isMarkdownName(name) && isJsonLines(text)) return detectJson(json());
  const found = only({ checklist: isPlainList(markdown(), name), csv: taskTables(input) !== undefined });
  if (found) return found;
  if (markdown().some((line) => !line.literal && /^\s*([-*+]|\d+[.)])\s/.test(line.text)))
    throw new UserError(
      "It has no checkboxes, and does not look like a to-do list. If each bullet is a task, pass --format checklist.",
    );
  if (isMarkdownName(name)) return "checklist";
  if (hasHeader(text, 1, columns) || looksLikeTable(text)) return "csv";
  throw new UserError(
    "It is not a Markdown list, CSV, or JSON from beads, Task Master, GitHub, Trello or a Ralph-style loop.",
  );
}
