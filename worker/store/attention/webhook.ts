import { type SQL, sql } from "drizzle-orm";
import {
  AFTERMATH_MS,
  ATTEMPTS,
  type DoneItem,
  doneItem,
  type NewPost,
  type Post,
  RETRY_MS,
  type WebhookState,
} from "../../rules/attention/webhook.ts";
import type { Asker } from "../../rules/presence.ts";
import { asJson, first, insertRows, mapQuery, plainRows, type Query, raw, rowsOf } from "../query.ts";
import { webhookPosts } from "../schema/webhook.ts";
import { HEAD } from "../session.ts";
import { attentionKeys, attentionQueries } from "./list.ts";

const EVENTS_PER_LOOK = 2_000;

export function webhookState(): Query<WebhookState> {
  const statement =
    raw(`select (select lookedAt from webhook_look) as lookedAt, (select gone from webhook_look) as gone,
    coalesce((select at from events order by seq desc limit 1), 0) as changedAt,
    (select min(dueAt) from tasks indexed by tasks_late where dueAt > (select lookedAt from webhook_look) and finishedAt is null) as lateAt,
    exists (select 1 from tasks indexed by tasks_ready where status = 'queued' and blocked = 0) as hasReady,
    (select min(nextAt) from webhook_posts where nextAt is not null) as postAt`);
  return mapQuery(first(plainRows<WebhookState>(statement)), (row) => row as WebhookState);
}

/** The items on the attention list that the webhook has not seen, up to `limit` of each source. */
export function unseenItems(now: number, askers: Asker[], limit: number): ReturnType<typeof attentionQueries> {
  return attentionQueries(now, askers, [0, 0], limit, raw("key not in (select key from webhook_posts)"));
}

/**
 * The tasks done in the next stretch of the log, and where that ends. A new webhook begins with the last few minutes.
 * A worker's children are left out, since their parent's post stands for the fan-out.
 */
export function newlyDone(now: number): Query<{ items: DoneItem[]; through: number }> {
  const after = raw(`coalesce((select seq from webhook_look), ${HEAD} - ${EVENTS_PER_LOOK})`);
  const statement = sql`with stretch as (select seq, at, type, taskId from events where seq > ${after} order by seq limit ${EVENTS_PER_LOOK})
    select null as taskId, null as title, null as summary, coalesce(max(seq), ${raw(HEAD)}) as at from stretch
    union all select t.id, t.title, substr(t.result ->> 'summary', 1, 2000), e.at from stretch e cross join tasks t on t.id = e.taskId
      where e.type = 'task.done' and t.result ->> 'how' != 'imported'
        and (e.at > ${now - AFTERMATH_MS} or (select seq from webhook_look) is not null)
        and (t.parent is null or not exists (select 1 from agents where name = t.proposedBy and role = 'worker'))`;
  return mapQuery(plainRows<Parameters<typeof doneItem>[0]>(statement), ([end, ...done]) => ({
    items: done.map(doneItem),
    through: end?.at ?? 0,
  }));
}

/** Queues new posts, and forgets the items that have left the list: if one comes back, it is new again. */
export function queuePosts(posts: NewPost[], now: number, askers: Asker[]): SQL[] {
  return [
    ...insertRows(webhookPosts, posts, "insert or ignore"),
    sql`delete from webhook_posts where key not in (${attentionKeys(now, askers)}) and (item ->> 'kind' != 'done' or nextAt is null)`,
  ];
}

/** A look that left some for the next gives no time, so that the next comes at once. */
export function markLooked(lookedAt: number | null, seq: number): SQL {
  return sql`insert into webhook_look (id, lookedAt, seq) values (1, ${lookedAt ?? 0}, ${seq})
    on conflict do update set lookedAt = excluded.lookedAt, seq = max(coalesce(seq, 0), excluded.seq)`;
}

/** Stops the posts to the URL with this fingerprint. Null lets them go on. */
export function markGone(url: string | null): SQL {
  return sql`update webhook_look set gone = ${url} where gone is not ${url}`;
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
