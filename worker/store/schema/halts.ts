import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Halt } from "../../protocol/operations/halts.ts";
import { whole } from "./columns.ts";

/** Why an agent's runner takes no work. It is empty while all is well. */
export const halts = sqliteTable("halts", {
  agent: text().primaryKey(),
  reason: text().$type<Halt["reason"]>().notNull(),
  project: text(),
  detail: text().notNull(),
  since: whole(),
  until: integer(),
});
