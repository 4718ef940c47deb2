import type { ImportStatus } from "../../sdk/index.ts";
import { type Backlog, newEntry } from "../backlog.ts";
import { criteriaIn } from "../markdown.ts";
import { readFrontMatter } from "./front-matter.ts";

/** Where Backlog.md keeps tasks, and what an open task there becomes. Live ones come first, to keep their ids. */
export const TASK_FOLDERS: [folder: string, parked?: ImportStatus][] = [
  ["tasks"],
  ["completed", "done"],
  ["drafts", "proposed"],
  ["archive/tasks", "cancelled"],
  ["archive/drafts", "cancelled"],
];

export interface TaskFile {
  name: string;
  text: string;
  parked?: ImportStatus;
}

export function isTaskFile(text: string): boolean {
  const fields = readFrontMatter(text)?.fields;
  // A page of a documentation site has an id and a title too, but no number.
  return fields?.has("id") === true && (fields.has("status") || (fields.has("title") && /\d/.test(fields.text("id"))));
}

/** A project may change its prefix and its padding, so `task-4.01` is `BACK-4.1`. Drafts count by themselves. */
function idKey(id: string): string {
  const [, prefix = "", number] = /^(?:(\p{L}[\p{L}\d_]*)-)?(\d+(?:\.\d+)*)$/u.exec(id.toLowerCase()) ?? [];
  if (number === undefined) return id.toLowerCase();
  return (prefix === "draft" ? "draft-" : "") + number.replace(/\b0+(?=\d)/g, "");
}

export function readBacklogMd(files: TaskFile[]): Backlog {
  const backlog: Backlog = { format: "backlog-md", stableIds: true, entries: [], notes: [], idKey };
  for (const { name, text, parked } of files) {
    const matter = readFrontMatter(text);
    if (!matter?.fields.get("id", "title")) {
      backlog.notes.push({ kind: "not_a_task", at: name, detail: "no front matter with an id or a title" });
      continue;
    }
    const { fields, body, invalid } = matter;
    if (invalid.length > 0) backlog.notes.push({ kind: "invalid_yaml", at: name, detail: invalid.join(", ") });
    const ids = (field: string): string[] => fields.texts(field).filter((id) => !/^(null|~)$/i.test(id));
    const entry = newEntry({
      id: fields.text("id") || (/(?:^|\/)(\w+-\d+(?:\.\d+)*)[^/]*$/.exec(name)?.[1] ?? ""),
      title: fields.text("title"),
      status: fields.text("status"),
      parked,
      priority: fields.text("priority"),
      labels: fields.texts("labels"),
      description: [fields.text("description"), body].filter(Boolean).join("\n\n"),
      sections: [
        ["References", fields.text("references")],
        ["Documentation", fields.text("documentation")],
      ],
      criteria: criteriaIn(body),
      parents: [...ids("parent_task_id"), ...ids("parent")],
      children: ids("subtasks"),
      dependsOn: ids("dependencies"),
      original: text,
    });
    backlog.entries.push(entry);
  }
  return backlog;
}
