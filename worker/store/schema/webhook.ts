import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Post } from "../../rules/attention/webhook.ts";
import { jsonOf, whole } from "./columns.ts";

/** One row for each item on the attention list that the webhook has seen, for as long as it stays there, and
 * for each finished task until it is posted. */
export const webhookPosts = sqliteTable(
  "webhook_posts",
  {
    key: text().primaryKey(),
    foundAt: whole(),
    attempts: whole(),
    /** Null once it is delivered or given up. */
    nextAt: integer(),
    item: jsonOf<Post["item"]>().notNull(),
  },
  (t) => [index("webhook_posts_due").on(t.nextAt).where(sql`nextAt is not null`)],
);

/** One row: when the attention list was last compared with `webhook_posts`. */
export const webhookLook = sqliteTable("webhook_look", {
  id: integer().primaryKey(),
  lookedAt: whole(),
  /** The last event that was searched for finished tasks. */
  seq: integer(),
  /** The fingerprint of the URL that answered 410. */
  gone: text(),
});
