import type { Entry } from "../backlog.ts";
import { type Column, howToMap, looksLike, NOTHING } from "../columns.ts";
import { splitList } from "../fields.ts";
import { flagOf, statusOf } from "../vocabulary.ts";
import type { Cells } from "./csv-cells.ts";
import type { Row } from "./csv-table.ts";

/** Several columns may speak of it. Asana leaves a Status field as it was when the task is ticked off. */
export function statusIn(cells: Cells): Pick<Entry, "status" | "parked" | "places" | "doubt"> {
  const [stated = ""] = cells.all("status");
  const places = [...cells.peek("list"), ...cells.peek("section")];
  const flags = stated ? cells.peek("done") : cells.all("done");
  const [resolution = ""] = cells.peek("resolution");
  if (statusOf(resolution) === "cancelled") return { status: resolution, places };
  const finished =
    flags.some(flagOf) ||
    cells.peek("finishedAt").some((cell) => /[1-9]/.test(cell)) ||
    [resolution, ...cells.peek("category")].some((word) => statusOf(word) === "done");
  // A word in a Done column, such as "partly", is a status.
  const word = finished ? undefined : flags.find((flag) => flagOf(flag) === undefined);
  const isSet = (column: Column): boolean => cells.peek(column).some((cell) => flagOf(cell) !== false);
  const parked = finished ? "done" : isSet("archived") ? "cancelled" : isSet("blocked") ? "proposed" : undefined;
  const status = stated || word || cells.peek("list")[0] || "";
  const unclear = stated && word && statusOf(word) !== "queued";
  const [heading = ""] = cells.headed("done").find(([, cell]) => cell === word) ?? [];
  return { status, parked, places, doubt: unclear ? howToMap(heading, word, "status") : undefined };
}

/** A column that no field took, and that may say whether a row is to be worked on. */
export interface Suspect {
  place: number;
  heading: string;
  column: Column;
}

const ROWS_SAMPLED = 200;
// Columns that name other rows and hold nothing up.
const OTHER_LINKS = /relat|clon|duplic|parent|epic|caus|split|dupliziert|beziehung/i;

function isTick(value: string): boolean {
  return /^(x|true|false|yes|no?|y|[✓✔✅☑☐]\uFE0F?)$/iu.test(value);
}

function most<Item>(items: Item[], test: (item: Item) => boolean): boolean {
  return items.filter(test).length * 2 > items.length;
}

/** By their headings or, in a language that it does not know, by what they hold. */
export function suspectColumns(header: string[], rows: Row[], columns: Record<Column, number[]>): Suspect[] {
  const taken = new Set(Object.values(columns).flat());
  const hasStatus = [columns.status, columns.list, columns.done, columns.finishedAt].some(({ length }) => length > 0);
  const sample = rows.slice(0, ROWS_SAMPLED);
  // A plain number may as well be an estimate.
  const ids = new Set(rows.map(({ cells }) => cells[columns.id[0] ?? -1] ?? "").filter((id) => /\D/.test(id)));
  return header.flatMap((heading, place) => {
    if (taken.has(place)) return [];
    const filled = sample.filter(({ cells }) => cells[place]);
    const values = filled.map(({ cells }) => cells[place] as string);
    const namesOthers = ({ cells }: Row): boolean =>
      splitList(cells[place] as string).every((id) => ids.has(id) && id !== cells[columns.id[0] ?? -1]);
    const byValues = (): Column | undefined => {
      if (!OTHER_LINKS.test(heading) && most(filled, namesOthers)) return "dependsOn";
      if (hasStatus) return undefined;
      if (most(values, (value) => isTick(value) && !/^(yes|no?|y)$/i.test(value))) return "done";
      return most(values, (value) => statusOf(value) !== undefined) ? "status" : undefined;
    };
    const column = looksLike(heading) ?? byValues();
    // Beside a real status, only a column of ticks can be a second one: "Time to complete" is not.
    const outranked =
      columns.status.length > 0 && column !== "dependsOn" && !(column === "done" && values.every(isTick));
    return column && !outranked ? { place, heading, column } : [];
  });
}

export function doubtIn({ cells }: Row, suspects: Suspect[]): string | undefined {
  for (const { place, heading, column } of suspects) {
    const value = cells[place] ?? "";
    if (!NOTHING.test(value) && flagOf(value) !== false) return howToMap(heading, value, column);
  }
  return undefined;
}
