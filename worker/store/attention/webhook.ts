import { type SQL, sql } from "drizzle-orm";
import type { AttentionItem } from "../../protocol/attention.ts";
import { ATTEMPTS, type Post, RETRY_MS, type WebhookState } from "../../rules/attention/webhook.ts";
import { asJson, first, insertRows, mapQuery, plainRows, type Query, raw, rowsOf } from "../query.ts";
import { webhookPosts } from "../schema/webhook.ts";
import { attentionKeys, attentionQueries } from "./list.ts";

export function webhookState(): Query<WebhookState> {
  const statement = raw(`select (select lookedAt from webhook_look) as lookedAt,
    coalesce((select at from events order by seq desc limit 1), 0) as changedAt,
    (select min(nextAt) from webhook_posts where nextAt is not null) as postAt`);
  return mapQuery(first(plainRows<WebhookState>(statement)), (row) => row as WebhookState);
}

/** The items on the attention list that the webhook has not seen, up to `limit` of each source. */
export function unseenItems(now: number, limit: number): ReturnType<typeof attentionQueries> {
  return attentionQueries(now, [0, 0], limit, raw("key not in (select key from webhook_posts)"));
}

/** Queues new items, and forgets those that have left the list: if one comes back, it is new again. */
export function queuePosts(items: AttentionItem[], now: number): SQL[] {
  const rows = items.map((item) => ({ key: item.key, foundAt: now, attempts: 0, nextAt: now, item }));
  return [
    ...insertRows(webhookPosts, rows, "insert or ignore"),
    sql`delete from webhook_posts where key not in (${attentionKeys(now)})`,
  ];
}

export function markLooked(now: number): SQL {
  return sql`insert or replace into webhook_look (id, lookedAt) values (1, ${now})`;
}

/** Takes the posts that are due, and books their next attempt first, so that a crash loses none and two sweeps share none. */
export function takeDuePosts(now: number, limit: number): Query<Post[]> {
  const retryMs = sql`${asJson(RETRY_MS)} ->> min(attempts, ${raw(String(ATTEMPTS - 2))})`;
  return rowsOf(
    webhookPosts,
    sql`update webhook_posts set attempts = attempts + 1, nextAt = ${now} + (${retryMs})
      where key in (select key from webhook_posts where nextAt <= ${now} order by nextAt, rowid limit ${limit}) returning *`,
  );
}

/** Moves a post's next attempt. Null ends its attempts. */
export function reschedule({ key, foundAt }: Post, nextAt: number | null): SQL {
  return sql`update webhook_posts set nextAt = ${nextAt} where key = ${key} and foundAt = ${foundAt} and nextAt is not null`;
}
