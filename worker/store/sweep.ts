import { type SQL, sql } from "drizzle-orm";
import { SKEW_MS } from "../rules/clock.ts";
import { mapQuery, plainRows, type Query, raw, scalar } from "./query.ts";
import { DUE_AT, SUBMITTED_AT } from "./session.ts";

/** The ids of some tasks whose lease has lapsed or whose verification must be judged, or that a wrong clock dated. */
export function dueTasks(now: number, limit: number): SQL {
  const ahead = now + SKEW_MS;
  return sql`select * from (select taskId from allocations indexed by allocations_expiry where endedAt is null and expiresAt <= ${now} limit ${limit})
    union select * from (select id from tasks indexed by tasks_judge where judgeAt is not null and judgeAt <= ${now} limit ${limit})
    union select * from (select taskId from allocations indexed by allocations_expiry where endedAt is null and expiresAt > ${ahead} and startedAt > ${ahead} limit ${limit})
    union select * from (select id from tasks t indexed by tasks_judge where judgeAt > ${ahead} and ${raw(SUBMITTED_AT)} > ${ahead} limit ${limit})`;
}

export function tasksToProbe(now: number, limit: number): SQL {
  return sql`select id from tasks indexed by tasks_probe where probeAt is not null and probeAt <= ${now} limit ${limit}`;
}

export function idsOf(ids: SQL): Query<number[]> {
  return mapQuery(plainRows<{ id: number }>(sql`with found(id) as (${ids}) select id from found`), (rows) =>
    rows.map(({ id }) => id),
  );
}

/** When the sweep next has something to do. */
export function nextSweepAt(): Query<number | null> {
  return scalar(
    raw(
      `(select min(at) from (select ${DUE_AT} as at union all select min(probeAt) from tasks where probeAt is not null
        union all select min(nextAt) from schedules where nextAt is not null))`,
    ),
  );
}

/** Deletes some of the oldest idempotency records, if they have expired, and counts them. */
export function deleteOldIdempotencyRecords(before: number, limit: number): Query<number> {
  const statement = sql`delete from receipts where (select at from receipts order by id limit 1) <= ${before}
    and id in (select id from receipts order by id limit ${limit}) and at <= ${before} returning 1`;
  return { sql: statement, decode: (rows) => rows.length };
}
