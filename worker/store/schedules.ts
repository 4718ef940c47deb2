import { eq, getTableColumns, gt, lte, type SQL, sql } from "drizzle-orm";
import type { LoadedSchedule, ScheduleRow } from "../rules/schedules.ts";
import { build, first, type Query, raw, run, select } from "./query.ts";
import { schedules } from "./schema/schedules.ts";

/** The open task that stands for a schedule's last, or null. */
export const OPEN_LAST_TASK = `(select s.id from tasks o cross join tasks s on s.id = coalesce(o.duplicateOf, o.id)
  where o.id = schedules.lastTaskId and s.finishedAt is null)`;

function loaded() {
  const openTaskId = sql<number | null>`${raw(OPEN_LAST_TASK)}`.as("openTaskId");
  return build.select({ ...getTableColumns(schedules), openTaskId }).from(schedules);
}

export function scheduleByName(name: string): Query<LoadedSchedule | undefined> {
  return first(select(loaded().where(eq(schedules.name, name))));
}

export function schedulePage(after: string, limit: number): Query<ScheduleRow[]> {
  return select(build.select().from(schedules).where(gt(schedules.name, after)).orderBy(schedules.name).limit(limit));
}

export function dueSchedules(now: number, limit: number): Query<LoadedSchedule[]> {
  return select(loaded().where(lte(schedules.nextAt, now)).orderBy(schedules.nextAt).limit(limit));
}

/** True while the schedule is as it was loaded, or still absent. This is what keeps two sweeps from both filing. */
export function scheduleUnchanged(name: string, before: LoadedSchedule | undefined): SQL {
  if (!before) return sql`not exists (select 1 from schedules where name = ${name})`;
  return sql`exists (select 1 from schedules where name = ${name} and rev = ${before.rev} and nextAt is ${before.nextAt}
    and ${raw(OPEN_LAST_TASK)} is ${before.openTaskId})`;
}

export function storeSchedule(schedule: ScheduleRow): SQL {
  const row = { ...schedule, rev: schedule.rev + 1 };
  return run(build.insert(schedules).values(row).onConflictDoUpdate({ target: schedules.name, set: row }));
}

export function deleteSchedule(name: string): SQL {
  return run(build.delete(schedules).where(eq(schedules.name, name)));
}
