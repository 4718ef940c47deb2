import type { Entry } from "../backlog.ts";
import { type Column, type ColumnChoices, columnsOf, howToMap, looksLike, NOTHING } from "../columns.ts";
import { asText, Fields, isObject, plainName, textOr } from "../fields.ts";
import { flagOf, statusOf } from "../vocabulary.ts";

const READ: Column[] = [
  "status",
  "done",
  "finishedAt",
  "archived",
  "blocked",
  "dependsOn",
  "blocks",
  "title",
  "ignore",
];

interface Meanings {
  columns: [Column, string][];
  suspects: [Column, string][];
}

// The records of one file have the same few sets of keys.
let last: { signature: string; meanings: Meanings } | undefined;

function meaningsOf(keys: string[], chosen: ColumnChoices): Meanings {
  const signature = JSON.stringify([keys, chosen]);
  if (last?.signature === signature) return last.meanings;
  const places = columnsOf(keys, chosen);
  const columns = READ.flatMap((column) =>
    places[column].map((place): [Column, string] => [column, keys[place] as string]),
  );
  const taken = new Set(Object.values(places).flat());
  const suspects = keys.flatMap((key, place): [Column, string][] => {
    const column = taken.has(place) ? undefined : looksLike(key);
    return column ? [[column, key]] : [];
  });
  last = { signature, meanings: { columns, suspects } };
  return last.meanings;
}

/**
 * Reads what a JSON record says of its status and edges in fields that its format does not have, as a table's columns
 * are read. `own` matches the plain names of the fields that were read already.
 */
export function withOtherFields(entry: Entry, value: unknown, own: RegExp, chosen: ColumnChoices): Entry {
  const record = isObject(value) ? value : {};
  const { columns, suspects } = meaningsOf(
    Object.keys(record).filter((key) => !own.test(plainName(key))),
    chosen,
  );
  const says = (text: string): boolean => !NOTHING.test(text) && text !== "{}" && flagOf(text) !== false;
  for (const [column, key] of columns) {
    const text = textOr(record[key], "name");
    if (column === "dependsOn" || column === "blocks") {
      entry[column] = entry[column].concat(
        new Fields({ ids: record[key] }).texts("ids", "id").filter((id) => !NOTHING.test(id)),
      );
    } else if (column === "title") entry.title ||= text;
    else if (column === "status") entry.status ||= text;
    else if (column === "ignore" || !says(text)) continue;
    else if (column === "blocked") entry.parked ??= "proposed";
    else if (column === "archived") entry.parked = entry.parked === "done" ? "done" : "cancelled";
    else if (flagOf(text)) entry.parked = "done";
    else if (entry.status === "") entry.status = text;
    else if (statusOf(text) !== "queued") entry.doubt ??= howToMap(key, text, "status");
  }
  for (const [column, key] of suspects) {
    const text = asText(record[key]);
    if (says(text) && !(column === "status" && entry.status)) entry.doubt ??= howToMap(key, text, column);
  }
  return entry;
}
