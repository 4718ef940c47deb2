import { taskInput } from "../../../worker/protocol/tasks.ts";
import { parseTime } from "../../common/times.ts";
import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, newEntry, type Ref } from "../backlog.ts";
import { type ColumnChoices, columnsOf, unusedChoice } from "../columns.ts";
import { splitList } from "../fields.ts";
import { tryJson } from "../json-items.ts";
import { Cells } from "./csv-cells.ts";
import { doubtIn, statusIn, suspectColumns } from "./csv-status.ts";
import { listHeadings, readTable } from "./csv-table.ts";

const TOTAL = /^((grand |sub-?)?totals?|sum|summe|gesamt|totale?|合計|итого):?$/i;

/** A JSON array, or else what `split` makes of the text. */
function listIn(cell: string, split: (text: string) => string[]): string[] {
  const json = tryJson(cell);
  return Array.isArray(json)
    ? json.map((item) => (typeof item === "string" ? item : JSON.stringify(item)))
    : split(cell);
}

/** Constraints may be one to a line. The others must be JSON, since a sheet's own "Scope" or "Checks" is prose. */
function contractIn(cells: Cells): Entry["contract"] {
  const fields = (["constraints", "scope", "checks"] as const).flatMap((column) => {
    const [cell = ""] = cells.peek(column);
    const lines = (text: string): string[] => text.split("\n").filter((line) => line.trim() !== "");
    const items = column === "constraints" ? listIn(cell, lines) : tryJson(cell);
    if (!Array.isArray(items)) return [];
    cells.one(column);
    if (items.length === 0) return [];
    const parsed = taskInput.shape[column].safeParse(items);
    return parsed.success ? [[column, parsed.data]] : cells.refuse(column, `${parsed.error.issues[0]?.message}.`);
  });
  return Object.fromEntries(fields);
}

/** The columns that no field took. Those of a board's own export are its bookkeeping, which a worker has no use for. */
function otherColumns(cells: Cells, fromBoard: boolean): Pick<Entry, "sections" | "summary"> {
  const unread = cells.unread();
  if (fromBoard) return { sections: [], summary: unread.find(([heading]) => heading === "summary")?.[1] ?? "" };
  return {
    sections: [["Other columns", unread.map(([heading, cell]) => `- ${heading}: ${cell}`).join("\n")]],
    summary: "",
  };
}

function readRow(cells: Cells, fromBoard: boolean): Entry {
  const [notBefore = ""] = cells.all("notBefore");
  if (notBefore && !parseTime(notBefore)) cells.refuse("notBefore", "Write it as 2027-01-04 or 2027-01-04T09:00:00Z.");
  const entry = newEntry({
    id: cells.one("id"),
    title: cells.one("title"),
    description: cells.one("description"),
    ...statusIn(cells),
    priority: cells.all("priority")[0] ?? "",
    labels: cells.all("labels").flatMap((cell) => listIn(cell, splitList)),
    criteria: cells.all("criteria").join("\n\n"),
    notBefore,
    parents: cells.all("parent"),
    dependsOn: cells.all("dependsOn"),
    blocks: cells.all("blocks"),
    contract: contractIn(cells),
    original: cells
      .filled()
      .map(([heading, cell]) => `${heading}: ${cell}`)
      .join("\n"),
  });
  return { ...entry, ...otherColumns(cells, fromBoard) };
}

/** A spreadsheet turns 12 into 12.0 or 1.2E+01, and people write #12, or 12FS as MS Project does. The outline number 1.10 is not 1.1. */
function idKey(id: string): string {
  const plain = id
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^#/, "")
    .replace(/^(\d+)fs(?:[+-].*)?$/, "$1");
  return /^\d+(\.0+|(\.\d+)?e\+\d+)$/.test(plain) ? String(Number(plain)) : plain;
}

/** Splits the cells that name other rows: by any of their ids, as Jira does, or by title, as Asana does. */
function resolveNames(rows: { cells: Cells; entry: Entry }[]): void {
  const last = rows.toReversed();
  const byTitle = new Map(last.map(({ entry }) => [idKey(entry.title), entry]));
  const byId = new Map([
    ...last.flatMap(({ cells, entry }) => cells.peek("id").map((id) => [idKey(id), entry] as const)),
    ...last.map(({ entry }) => [idKey(entry.id), entry] as const),
  ]);
  const ids = new Set(rows.map(({ entry }) => entry.id));
  // As on the board, a duplicate dependency stands for its survivor.
  const survivors = new Map<Ref, string | undefined>(
    rows.map(({ cells, entry }) => [entry.id, cells.peek("duplicateOf")[0]]),
  );
  const known = (name: string): boolean => byId.has(idKey(name)) || byTitle.has(idKey(name));
  const byWord = (name: string): string[] => {
    const words = name.split(/\s+/);
    return !known(name) && words.every((word) => known(word) || /\d/.test(word)) ? words : [name];
  };
  // Of several rows with one title, the nearest above is meant: each epic may have its own "Design".
  const above = new Map<string, Entry>();
  const refOf = (name: string): Ref => {
    const key = idKey(name);
    return ids.has(name) ? name : (byId.get(key) ?? above.get(key) ?? byTitle.get(key) ?? name);
  };
  // A key such as SHOP-9 may be outside the export. Other text that names no row is a condition in words.
  const isUnclear = (ref: Ref): boolean =>
    typeof ref === "string" && !ids.has(ref) && (!hasIds || !/^#?[\w.-]*\d$/.test(ref));
  const hasIds = rows.some(({ entry }) => entry.id !== "");
  const refs = (cell: Ref): Ref[] =>
    (known(cell as string) ? [cell as string] : listIn(cell as string, splitList).flatMap(byWord)).map(refOf);
  for (const { entry } of rows) {
    for (const edge of ["parents", "dependsOn", "blocks"] as const) entry[edge] = entry[edge].flatMap(refs);
    entry.dependsOn = entry.dependsOn.map((ref) => survivors.get(ref) ?? ref);
    const unclear = entry.dependsOn.find(isUnclear);
    if (unclear) entry.doubt ??= `it depends on ${JSON.stringify(unclear)}, which names no row`;
    above.set(idKey(entry.title), entry);
  }
}

export function readCsv(text: string, chosen: ColumnChoices = []): Backlog {
  const { header, rows } = readTable(text, chosen);
  const unused = unusedChoice(header, chosen);
  if (unused) throw new UserError(`--column ${unused} names none of its headings, which are ${listHeadings(header)}.`);
  const columns = columnsOf(header, chosen);
  const fromBoard = ["waitingOn", "proposedBy", "sourceSystem"].every((heading) => header.includes(heading));
  const suspects = fromBoard ? [] : suspectColumns(header, rows, columns);
  const read = rows.map((row) => {
    const cells = new Cells(row, header, columns);
    const entry = readRow(cells, fromBoard);
    entry.doubt ??= doubtIn(row, suspects);
    return { cells, entry };
  });
  // An id alone is a footer, such as "12 rows", and so is a total.
  const isTask = ({ entry }: { entry: Entry }): boolean =>
    entry.id && (entry.status || entry.parked)
      ? true
      : Boolean(entry.title || entry.description) && !TOTAL.test(entry.title);
  const tasks = read.filter(isTask);
  resolveNames(tasks);
  const notes = read
    .filter((row) => !isTask(row))
    .map(({ cells, entry }) => ({
      kind: "not_a_task" as const,
      at: `line ${cells.row.line}`,
      detail: entry.original.slice(0, 80),
    }));
  return { format: "csv", entries: tasks.map(({ entry }) => entry), notes };
}
