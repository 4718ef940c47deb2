import { type Backlog, type Entry, newEntry } from "../backlog.ts";
import type { ColumnChoices } from "../columns.ts";
import { Fields, plainName, textOr } from "../fields.ts";
import { type JsonItem, newestOnly, notATask } from "../json-items.ts";
import { commentSections } from "./comments.ts";
import { withOtherFields } from "./other-fields.ts";

// The other types, such as `related` and `discovered-from`, hold nothing up in beads either.
const BLOCKING = ["", "blocks", "conditionalblocks", "waitsfor"];
const PARENTAL = ["parentchild"];

/** `bd export` names an edge's target in `depends_on_id`; `bd show --json` nests the target itself. */
function targets(issue: Fields, types: string[]): string[] {
  return issue
    .list("dependencies")
    .filter((edge) => types.includes(plainName(new Fields(edge).text("type", "dependency_type"))))
    .map((edge) => textOr(edge, "depends_on_id", "id"))
    .filter(Boolean);
}

const OWN_FIELDS = /^(status|dependencies|parent|dependents|dependen(cy|t)count|closedat|closereason|deletedat)$/;

function isIssue(record: Fields): boolean {
  const memory = record.text("_type") === "memory";
  return !memory && (record.text("title") !== "" || (record.text("id") !== "" && record.has("status")));
}

function readIssue(issue: Fields, original: string): Entry {
  return newEntry({
    id: issue.text("id"),
    title: issue.text("title"),
    status: issue.text("status"),
    parked: issue.flag("pinned") || issue.flag("is_template") ? "proposed" : undefined,
    doubt:
      Number(issue.text("dependency_count")) > 0 && !issue.has("dependencies")
        ? "it has dependencies that the file leaves out. Import the output of `bd export`"
        : undefined,
    priority: issue.text("priority"),
    labels: issue.texts("labels", "name"),
    description: issue.text("description"),
    sections: [["Design", issue.text("design")], ["Notes", issue.text("notes")], ...commentSections(issue)],
    criteria: issue.text("acceptance_criteria"),
    summary: issue.text("close_reason"),
    notBefore: issue.text("defer_until"),
    parents: [...new Set([...issue.texts("parent", "id"), ...targets(issue, PARENTAL)])],
    dependsOn: targets(issue, BLOCKING),
    original,
  });
}

export function readBeads(items: JsonItem[], columns: ColumnChoices = []): Backlog {
  const records = newestOnly(items, (value) => new Fields(value).text("id")).map((item) => ({
    item,
    fields: new Fields(item.value),
  }));
  // The file is in the order of its random ids, and the board hands out the oldest first.
  const entries = records
    .filter(({ fields }) => isIssue(fields))
    .map(({ item, fields }) => ({
      entry: withOtherFields(readIssue(fields, item.original), item.value, OWN_FIELDS, columns),
      createdAt: Date.parse(fields.text("created_at")) || Number.MAX_SAFE_INTEGER,
    }))
    .sort((a, b) => a.createdAt - b.createdAt)
    .map(({ entry }) => entry);
  const notes = records.filter(({ fields }) => !isIssue(fields)).map(({ item }) => notATask(item));
  return { format: "beads", stableIds: true, entries, notes };
}
