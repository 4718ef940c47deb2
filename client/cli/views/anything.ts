import { type Detail, details } from "../../common/terminal/details.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";
import { type Fields, isFields } from "../input/values.ts";

function textOf(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "-");
}

function isRows(value: unknown): value is Fields[] {
  return Array.isArray(value) && value.length > 0 && value.every(isFields);
}

function flatten(fields: Fields, prefix = ""): Detail[] {
  return Object.entries(fields).flatMap(([field, value]): Detail[] =>
    isFields(value) ? flatten(value, `${prefix}${field}.`) : [[prefix + field, textOf(value)]],
  );
}

/** A reply that has no view of its own: its values by name, and a table for each list of objects. */
export function showAnything(reply: unknown): Line[] {
  const entries = Object.entries(reply as Fields).filter(([field]) => field !== "nextPage" && field !== "unread");
  const tables = entries.flatMap(([field, rows]) => {
    if (!isRows(rows)) return [];
    const columns = [...new Set(rows.flatMap(Object.keys))];
    return [
      `${field}:`,
      ...table(
        columns,
        rows.map((row) => columns.map((column) => textOf(row[column]))),
      ),
    ];
  });
  return [...details(flatten(Object.fromEntries(entries.filter(([, value]) => !isRows(value))))), ...tables];
}
