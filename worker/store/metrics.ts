import { type SQL, sql } from "drizzle-orm";
import { OVERVIEW_BOUNDS } from "../protocol/limits.ts";
import { OPEN_STATUSES } from "../protocol/tasks.ts";
import type { StatusSample, Totals } from "../rules/metrics.ts";
import { build, first, mapQuery, plainRows, type Query, run, select } from "./query.ts";
import { metricTotals } from "./schema/metrics.ts";

export interface Checkpoint {
  seq: number;
  totals: Totals;
}

/** The events of one name that came after the checkpoint. */
export interface EventSum {
  name: string;
  events: number;
  tokens: number;
  microUsd: number;
  lastSeq: number;
}

export function openTaskSamples(now: number): Query<StatusSample[]> {
  const samples = OPEN_STATUSES.map(
    (
      status,
    ) => sql`select ${status} as status, count(*) as tasks, total(ready) as ready, min(iif(ready, since, null)) as readySince
      from (select blocked = 0 and coalesce(notBefore, 0) <= ${now} as ready, max(createdAt, coalesce(notBefore, 0)) as since
        from tasks indexed by tasks_status where status = ${status} limit ${OVERVIEW_BOUNDS.counted})`,
  );
  return plainRows(sql.join(samples, sql` union all `));
}

export function checkpoint(): Query<Checkpoint> {
  return mapQuery(first(select(build.select().from(metricTotals))), (row) => row ?? { seq: 0, totals: {} });
}

export function sumsSinceCheckpoint(limit: number): Query<EventSum[]> {
  return plainRows(sql`select name, count(*) as events, total(tokens) as tokens, total(round(usd * 1e6)) as microUsd, max(seq) as lastSeq
    from (select seq,
        case type when 'allocation.granted' then type || ':' || (data ->> 'kind')
          when 'allocation.ended' then type || ':' || (data ->> 'reason') else type end as name,
        iif(type = 'spend.recorded', data ->> 'tokens', 0) as tokens, iif(type = 'spend.recorded', data ->> 'usd', 0) as usd
      from events where seq > coalesce((select seq from metric_totals), 0) order by seq limit ${limit})
    group by name`);
}

/** The totals at one `seq` are the same whoever sums them, so the later of two checkpoints wins. */
export function storeCheckpoint(next: Checkpoint): SQL {
  const later = { target: metricTotals.id, set: next, setWhere: sql`seq < ${next.seq}` };
  return run(
    build
      .insert(metricTotals)
      .values({ id: 1, ...next })
      .onConflictDoUpdate(later),
  );
}
