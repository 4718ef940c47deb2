import { Cron } from "croner";
import { LIMITS } from "../protocol/limits.ts";
import type { Schedule, TaskTemplate } from "../protocol/schedules.ts";
import type { Input } from "../protocol/table.ts";
import type { TaskInput } from "../protocol/tasks.ts";
import type { Draft } from "./draft.ts";
import { refuseField } from "./refusal.ts";
import { byteLength, iso } from "./values.ts";

export interface ScheduleRow {
  name: string;
  rev: number;
  cron: string;
  timeZone: string;
  task: TaskTemplate;
  /** Null while it is paused. */
  nextAt: number | null;
  lastTaskId: number | null;
  lastFiledAt: number | null;
  skippedSince: number | null;
  fault: string | null;
}

/** `openTaskId` is its last task, or the one that this was merged into, while that is open. */
export type LoadedSchedule = ScheduleRow & { openTaskId: number | null };

type Timing = Pick<ScheduleRow, "cron" | "timeZone">;

export function presentSchedule(row: ScheduleRow): Schedule {
  const { name, cron, timeZone, task, lastTaskId, fault } = row;
  const times = { nextAt: iso(row.nextAt), lastFiledAt: iso(row.lastFiledAt), skippedSince: iso(row.skippedSince) };
  return { name, cron, timeZone, task, paused: row.nextAt === null, lastTaskId, fault, ...times };
}

/** A time that a clock change skips comes at the change, and one that it repeats comes once. */
export function nextOccurrence({ cron, timeZone }: Timing, after: number): number | null {
  return new Cron(cron, { timezone: timeZone, mode: "5-part" }).nextRun(new Date(after))?.getTime() ?? null;
}

function expectTimeZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    refuseField("invalid", "timeZone", `there is no zone called ${timeZone}. Use an IANA name, such as Europe/Berlin.`);
  }
}

function firstOccurrence(timing: Timing, now: number): number {
  const form = "Write minute, hour, day, month and weekday, such as 0 9 * * MON-FRI.";
  expectTimeZone(timing.timeZone);
  // The library would also take a date, on which to fire once.
  const shaped = /^(@\w+|\S+(\s+\S+){4})$/.test(timing.cron);
  if (!shaped || timing.cron.includes(":")) refuseField("invalid", "cron", `it is not a cron line. ${form}`);
  let next: number | null;
  try {
    next = nextOccurrence(timing, now);
  } catch (error) {
    refuseField("invalid", "cron", `${(error as Error).message.replace(/^CronPattern: |\.$/g, "")}. ${form}`);
  }
  return next ?? refuseField("invalid", "cron", "no such day ever comes.");
}

/** A schedule as a request leaves it. Sending the same timing again keeps an occurrence that is due. */
export function reviseSchedule(before: ScheduleRow | undefined, input: Input<"setSchedule">, now: number): ScheduleRow {
  const missing = (field: string): never =>
    refuseField("invalid", field, `required, since there is no schedule called ${input.name} yet.`);
  const timing = {
    cron: input.cron?.trim() ?? before?.cron ?? missing("cron"),
    timeZone: input.timeZone?.trim() ?? before?.timeZone ?? "UTC",
  };
  const task = input.task ?? before?.task ?? missing("task");
  if (byteLength(task) > LIMITS.templateBytes)
    refuseField("over_limit", "task", `at most ${LIMITS.templateBytes} bytes.`);
  // This clock may be behind the one that filed last.
  const first = firstOccurrence(timing, Math.max(now, before?.lastFiledAt ?? 0));
  const kept = before?.cron === timing.cron && before.timeZone === timing.timeZone ? before.nextAt : null;
  const paused = input.paused ?? before?.nextAt === null;
  const mended = paused || (input.task !== undefined && before?.fault);
  return {
    ...{ name: input.name, rev: before?.rev ?? 0, ...timing, task, nextAt: paused ? null : (kept ?? first) },
    ...{ lastTaskId: before?.lastTaskId ?? null, lastFiledAt: before?.lastFiledAt ?? null },
    skippedSince: mended ? null : (before?.skippedSince ?? null),
    fault: mended ? null : (before?.fault ?? null),
  };
}

/** The task for one occurrence, which `notBefore` records. */
export function taskFrom({ dueInSeconds, ...fields }: TaskTemplate, occurrence: number | null, now: number): TaskInput {
  const dueAt = dueInSeconds === undefined ? null : iso(now + dueInSeconds * 1000);
  return { ...fields, notBefore: iso(occurrence), dueAt };
}

export function recordFiling(draft: Draft, schedule: ScheduleRow, taskId: number): ScheduleRow {
  draft.log("schedule.filed", draft.task(taskId), { name: schedule.name });
  const lastFiledAt = Math.max(draft.now, schedule.lastFiledAt ?? 0);
  return { ...schedule, lastTaskId: taskId, lastFiledAt, skippedSince: null, fault: null };
}

/** Only the first of a run of skips is logged, or a stuck schedule would fill the log. */
export function recordSkip(draft: Draft, schedule: LoadedSchedule, fault: string | null): ScheduleRow {
  const { name, openTaskId, skippedSince, nextAt } = schedule;
  if (skippedSince === null || fault !== schedule.fault)
    draft.log("schedule.skipped", null, { name, detail: fault ?? `Task ${openTaskId} is still open.` });
  return { ...schedule, skippedSince: skippedSince ?? nextAt, fault };
}
