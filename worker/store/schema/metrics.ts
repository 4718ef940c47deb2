import { integer, sqliteTable } from "drizzle-orm/sqlite-core";
import type { Totals } from "../../rules/metrics.ts";
import { jsonOf, whole } from "./columns.ts";

/** One row: the metrics' counters, as they stood at the event `seq`. */
export const metricTotals = sqliteTable("metric_totals", {
  id: integer().primaryKey(),
  seq: whole(),
  totals: jsonOf<Totals>().notNull(),
});
