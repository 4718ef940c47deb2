import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { whole } from "./columns.ts";

/** What exports and restores have left in force. It is empty on most boards, so checking it reads no row. */
/** Its name in the database is released, and stays. */
export const backupState = sqliteTable("upkeep", {
  /** `freeze`: an export stops writes. `restoring`: a file is being loaded. `restored`: the last restore. */
  kind: text().$type<"freeze" | "restoring" | "restored">().primaryKey(),
  /** The export's id, or the file's checksum. */
  id: text().notNull(),
  since: whole(),
  /** When a freeze expires, or when an operator gave the go-ahead after a restore. */
  until: integer(),
  /** Of a restore in progress: the rows loaded, and the last task indexed for search. */
  loaded: whole().default(0),
  indexed: whole().default(0),
  /** Of the last restore: new task ids come after this one. */
  taskIdsAfter: whole().default(0),
});

/** During a restore: references to rows of the same table, which are set once all rows have arrived. */
export const pendingLinks = sqliteTable("pending_links", {
  /** `table.column` */
  field: text().notNull(),
  source: whole(),
  target: whole(),
});
