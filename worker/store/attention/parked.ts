import { type SQL, sql } from "drizzle-orm";

/** How long its holders may keep a task parked before an operator hears of it. */
const PARKING_GRACE_MS = 3_600_000;

/** The tasks that a release has put off for long, in one go or in a run of releases with no progress between them. */
export function parkedTasks(now: number): SQL {
  const runBegan = sql`(select min(p.endedAt) from allocations p indexed by allocations_task where p.taskId = t.id and p.parkedUntil is not null
    and p.id >= (select coalesce(max(o.id), 0) from allocations o indexed by allocations_task where o.taskId = t.id and (o.progressed or o.parkedUntil is null)))`;
  return sql`select id, taskId, title, detail, since, reason from (select t.id, t.id as taskId, t.title, 'parked' as reason, l.parkedUntil, ${runBegan} as since,
        l.agent || ' parked it until ' || strftime('%Y-%m-%dT%H:%MZ', l.parkedUntil / 1000, 'unixepoch') || '. To go on sooner, amend its notBefore.' as detail
      from allocations l indexed by allocations_parked cross join tasks t on t.id = l.taskId
      where l.parkedUntil > ${now} and +t.notBefore = l.parkedUntil and +t.status in ('queued', 'verifying'))
    where parkedUntil - since > ${PARKING_GRACE_MS} group by id`;
}
