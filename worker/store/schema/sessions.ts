import { sqliteTable, text } from "drizzle-orm/sqlite-core";
import { whole } from "./columns.ts";

/** The console's sessions. A cookie counts only while its row is here. */
export const consoleSessions = sqliteTable("console_sessions", {
  id: text().primaryKey(),
  agent: text().notNull(),
  /** Of the token that began it, or null for the admin's. */
  tokenHash: text(),
  browser: text().notNull(),
  createdAt: whole(),
  expiresAt: whole(),
});
