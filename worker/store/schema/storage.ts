import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { whole } from "./columns.ts";

/** One row while the database is near its limit. Only a reply from D1 tells its size, so the sweep notes it here. */
export const storageWarning = sqliteTable("storage_warning", {
  id: integer().primaryKey(),
  since: whole(),
  megabytes: whole(),
  limitMegabytes: whole(),
});

/** Always empty. The health check adds a row and deletes it, to learn whether the database takes writes. */
export const storageProbe = sqliteTable("storage_probe", { filler: text() });
