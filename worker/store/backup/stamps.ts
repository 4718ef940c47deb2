// An export copies the large tables while the board is at work, and reads again only the pages that have changed.
// A row's stamp is a hash of its integers. Each change to these tables moves one of those, or a term named here.
import { sql } from "drizzle-orm";
import { asJson, jsonScalar, type Query, raw } from "../query.ts";
import type { ExportedTable } from "./exported-tables.ts";

const PRIME = 2_147_483_647;

const EARLY: Record<string, string[]> = {
  allocations: [],
  attachment_parts: [],
  attachments: [],
  chains: [],
  deliveries: [],
  dependencies: [],
  effects: ["length(t.result)"],
  facts: [1, 2, 3, 4, 5].map((place) => `unicode(substr(t.mark, ${place}))`),
  imports: [],
  kept_effects: [],
  lookalikes: [],
  messages: ["length(t.heldBy)"],
  refused_effects: [],
  spend: [],
  tasks: [],
  turns: ["(select sum(value) from json_each(t.sent))"],
};

/** Of a table with a `rev`, only these can change without it. Reading the rest would lengthen the freeze. */
const BESIDE_REV: Record<string, string[]> = {
  allocations: ["rev"],
  tasks: ["rev", "blocked", "tokens", "microUsd", "wokenAt"],
};

export function isCopiedEarly({ name }: ExportedTable): boolean {
  return Object.hasOwn(EARLY, name);
}

/** It must not rise evenly with the position, or small changes to neighbouring rows could cancel out in their sum. */
const ROW_WEIGHT = "((t.rowid % 999983 * 618033 % 999983) * (t.rowid % 65521 * 40503 % 65521) % 1000003 + 1)";

/** An expression for the stamp of the row `t`. It is positive, and no step of it can overflow. */
export function rowStamp(table: ExportedTable): string {
  const integers =
    BESIDE_REV[table.name] ?? table.columns.filter(({ kind }) => kind === "integer").map(({ name }) => name);
  const terms = [...integers.map((name) => `t."${name}"`), ...(EARLY[table.name] ?? [])];
  const weighted = terms.map(
    (term, index) => `coalesce(${term} % ${PRIME} + 2, 1) * ${((index + 7) ** 5 % 999_983) + 1}`,
  );
  return `(abs(${weighted.join(" + ")}) % ${PRIME} * ${ROW_WEIGHT} % ${PRIME} + 1)`;
}

/** The table's last position, and the sum of the stamps in each stretch that ends at one of `ends`. */
export function stampsOf(table: ExportedTable, ends: number[]): Query<{ last: number; stamps: number[] }> {
  const stretches = ends.map((end, index) => [ends[index - 1] ?? 0, end]);
  const name = raw(table.name);
  const stamp = sql`(select coalesce(sum(${raw(rowStamp(table))}), 0) from ${name} t
    where t.rowid > j.value ->> 0 and t.rowid <= j.value ->> 1)`;
  return jsonScalar(sql`json_object('last', (select coalesce(max(rowid), 0) from ${name}),
    'stamps', json((select json_group_array(${stamp}) from json_each(${asJson(stretches)}) j)))`);
}
