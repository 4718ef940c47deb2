import { type SQL, sql } from "drizzle-orm";
import { chainOf } from "../../rules/mail/model.ts";
import type { Delivered } from "../../rules/mail/turns.ts";
import { build, each, mapQuery, type Query, raw, run, scalar } from "../query.ts";
import { deliveries, turns } from "../schema/mail.ts";
import { HEAD, MAIL_COUNTED } from "../session.ts";
import { tasksHeldBy } from "../tasks/family.ts";
import { MESSAGE, messageRows } from "./messages.ts";

function inboxOf(agent: SQL): SQL {
  return sql`d.recipient = ${agent} and d.postedAt is not null and d.handledAt is null`;
}

const OPEN_DELIVERIES = raw("deliveries d indexed by deliveries_open");

/**
 * True of the deliveries `d` that `handledThrough` covers: that message, and those delivered before it.
 * Ids alone would not do, since mail released from a hold is older than mail that has been read.
 */
function coveredBy(agent: SQL, through: number): SQL {
  const anchor = sql`(select readSeq from deliveries where messageId = ${through} and recipient = ${agent})`;
  return sql`d.readSeq is not null and coalesce((d.readSeq, d.messageId) <= (coalesce(${anchor}, d.readSeq), ${through}), 0)`;
}

export function acknowledgesAny(agent: SQL, through: number): Query<boolean> {
  const any = sql`exists (select 1 from ${OPEN_DELIVERIES} where ${inboxOf(agent)} and ${coveredBy(agent, through)})`;
  return mapQuery(scalar(any), Boolean);
}

export function acknowledge(agent: SQL, through: number, now: number): SQL {
  return sql`update deliveries set handledAt = ${now}
    where rowid in (select d.rowid from ${OPEN_DELIVERIES} where ${inboxOf(agent)} and ${coveredBy(agent, through)})`;
}

/** What is left in an inbox after `through`: mail delivered before, in that order, and then new mail. */
export function pendingMail(agent: SQL, through: number, limit: number): Query<Delivered[]> {
  const some = (
    which: SQL,
  ): SQL => sql`select * from (select d.messageId, d.readSeq, d.wakes, d.counted from ${OPEN_DELIVERIES}
    where ${inboxOf(agent)} and ${which} order by d.readSeq, d.messageId limit ${limit})`;
  const rows = messageRows<Delivered>(sql`select ${raw(MESSAGE)}, p.readSeq is null as fresh, p.wakes, p.counted
    from (${some(sql`d.readSeq is not null and not (${coveredBy(agent, through)})`)} union all ${some(raw("d.readSeq is null"))}) p
    cross join messages m on m.id = p.messageId order by p.readSeq is null, p.readSeq, m.id limit ${limit}`);
  return mapQuery(rows, (found) =>
    found.map((row) => ({
      ...row,
      fresh: Boolean(row.fresh),
      wakes: Boolean(row.wakes),
      counted: Boolean(row.counted),
    })),
  );
}

/** How much waking mail the agent has read and not acknowledged. */
export function unhandledOf(agent: SQL): Query<number> {
  return scalar(sql`(select count(*) from (select 1 from ${OPEN_DELIVERIES}
    where ${inboxOf(agent)} and d.readSeq is not null and d.wakes = 1 limit ${MAIL_COUNTED}))`);
}

function these(agent: string, ids: number[]): SQL {
  return sql`messageId in (${each(ids)}) and +recipient = ${agent}`;
}

/** True while nobody else has read these for the agent, so that two readers open one turn. */
export function stillUnread(agent: string, ids: number[]): SQL {
  return sql`not exists (select 1 from deliveries where ${these(agent, ids)} and readAt is not null)`;
}

export function markRead(agent: string, ids: number[], now: number): SQL {
  return run(
    build
      .update(deliveries)
      .set({ readAt: now, readSeq: raw(HEAD) })
      .where(these(agent, ids)),
  );
}

export function lastAllocationOf(agent: SQL): SQL {
  return sql`(select coalesce(max(id), 0) from allocations indexed by allocations_agent where agent = ${agent})`;
}

export function openTurn(agent: SQL, opener: Delivered, now: number): SQL {
  return run(
    build.insert(turns).values({
      agent,
      messageId: opener.id,
      chainId: chainOf(opener),
      sender: opener.sender,
      kind: opener.kind,
      counted: opener.counted,
      busy: sql`exists (${tasksHeldBy(agent)})`,
      openedAt: now,
      lastAllocationId: lastAllocationOf(agent),
      sent: {},
    }),
  );
}
