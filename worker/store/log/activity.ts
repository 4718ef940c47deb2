import { type SQL, sql } from "drizzle-orm";
import { OVERVIEW_BOUNDS } from "../../protocol/limits.ts";
import { fromMicroUsd } from "../../protocol/money.ts";
import type { FinishedTask, Tally } from "../../protocol/operations/log.ts";
import { iso } from "../../rules/values.ts";
import { inProject } from "../projects/settings.ts";
import { int, mapQuery, plainRows, type Query, raw, scalar } from "../query.ts";
import { HEAD } from "../session.ts";
import { LOG_START } from "./events.ts";

export interface Stretch {
  after: number;
  through: number;
}

export type TallyRow = Omit<Tally, "usd"> & { at: number; actor: string; microUsd: number };

/** The last `seq` before a time, by bisection: the log has no index on time, but its times rise. */
export function positionAt(time: number): SQL {
  const early = sql`(select at from events where seq > (low + high) / 2 order by seq limit 1) < ${time}`;
  return sql`(with recursive span(low, high) as (select 0, ${raw(HEAD)}
      union all select iif(${early}, (low + high) / 2 + 1, low), iif(${early}, high, (low + high) / 2) from span where low < high)
    select max(low) from span)`;
}

/** The same, but never in the stretch that was pruned. */
export function positionSince(time: number): SQL {
  return sql`max(${positionAt(time)}, ${LOG_START})`;
}

/** The position from which a stretch holds no more events than one read may sum. Positions jump at a restore. */
export function boundedStart(start: SQL, through: number | undefined): Query<number | null> {
  return scalar(sql`(select seq from events where seq > ${start} and seq <= ${through ?? raw(HEAD)}
    order by seq desc limit 1 offset ${OVERVIEW_BOUNDS.events})`);
}

export function firstEventAt({ after, through }: Stretch): Query<number | null> {
  return scalar(sql`(select at from events where seq > ${after} and seq <= ${through} order by seq limit 1)`);
}

/** One row for each bucket of time and actor. */
export function tallies({ after, through }: Stretch, bucketMs: number, project?: string): Query<TallyRow[]> {
  const own =
    project === undefined
      ? raw("1")
      : sql`(${inProject("events.taskId", project)} or (type = 'spend.reported' and data ->> 'project' = ${project}))`;
  return plainRows(sql`select at / ${int(bucketMs)} * ${int(bucketMs)} as at, actor,
      sum(type = 'task.proposed') as proposed, sum(type = 'task.done') as done, sum(type = 'task.escalated') as escalated,
      sum(type = 'step.recorded') as steps, sum(type = 'step.recorded' and not data ->> 'progress') as noops,
      total(iif(type in ('spend.recorded', 'spend.reported'), data ->> 'tokens', 0)) as tokens,
      total(iif(type in ('spend.recorded', 'spend.reported'), round((data ->> 'usd') * 1e6), 0)) as microUsd
    from events where seq > ${after} and seq <= ${through}
      and type in ('task.proposed', 'task.done', 'task.escalated', 'step.recorded', 'spend.recorded', 'spend.reported') and ${own}
    group by 1, 2 order by 1`);
}

export function lastFinished({ after, through }: Stretch, project?: string): Query<FinishedTask[]> {
  const rows = plainRows<Omit<FinishedTask, "at" | "usd"> & { at: number; microUsd: number }>(
    sql`select t.id, t.title, t.result ->> 'how' as how, t.microUsd, e.at from events e cross join tasks t on t.id = e.taskId
      where e.seq > ${after} and e.seq <= ${through} and e.type = 'task.done'
      and ${inProject("e.taskId", project) ?? raw("1")} order by e.seq desc limit ${OVERVIEW_BOUNDS.finished}`,
  );
  return mapQuery(rows, (found) =>
    found.map(({ at, microUsd, ...task }) => ({ ...task, usd: fromMicroUsd(microUsd), at: iso(at) })),
  );
}
