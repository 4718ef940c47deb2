import { type SQL, sql } from "drizzle-orm";
import { SPEND_BOUNDS } from "../../protocol/operations/projects.ts";
import { positionAt } from "../log/activity.ts";
import { each, int, jsonScalar, type Query, raw } from "../query.ts";
import { type Cutoff, messagesIn } from "./prunable.ts";

const DAY_MS = 86_400_000;

/** The asked time, or that of the first event which the export lacks, if that is earlier. */
export function cutoffFor(before: number, exportedThrough: number): Query<Cutoff> {
  const unexported = sql`(select at from events where seq > ${exportedThrough} order by seq limit 1)`;
  return jsonScalar(sql`json_object('before', min(${int(before)}, coalesce(${unexported}, ${int(before)})),
    'through', min(${positionAt(before)}, ${int(exportedThrough)}))`);
}

/** Moving `rev` makes any commit that was decided on what is now gone start again. */
export function markPruned({ before, through }: Cutoff): SQL {
  return sql`update board set rev = rev + 1, prunings = prunings + 1, prunedThrough = max(prunedThrough, ${int(through)}),
    prunedBefore = max(coalesce(prunedBefore, 0), ${int(before)})`;
}

/** Removes all that these tasks have but their rows. Their once-only keys stay taken. */
export function removeHistories(taskIds: number[], now: number): SQL[] {
  const ids = each(taskIds);
  const deleteFrom = (table: string): SQL => sql`delete from ${raw(table)} where taskId in (${ids})`;
  return [
    sql`insert or ignore into kept_effects (id, taskId, allocationId, agent, target, onceKey, happened, createdAt, settledAt, settledBy, result)
      select id, taskId, allocationId, agent, target, onceKey, happened, createdAt, settledAt, settledBy, result from effects
      where taskId in (${ids}) and +onceKey is not null and +happened = 1`,
    sql`delete from refused_effects where effectId in (select id from effects where taskId in (${ids}))`,
    sql`delete from attachment_parts where attachmentId in (select id from attachments where taskId in (${ids}))`,
    sql`delete from lookalikes where otherId in (${ids})`,
    ...["refused_effects", "attachments", "effects", "allocations"].map(deleteFrom),
    ...["comments", "seen_values", "originals", "lookalikes"].map(deleteFrom),
    // Or a chain of dependencies would keep every row in it.
    deleteFrom("dependencies"),
    // An import with no listing is synced against its first event.
    sql`delete from events where taskId in (${ids})
      and not (type = 'task.proposed' and exists (select 1 from imports i where i.taskId = events.taskId and i.listing is null))`,
    sql`update tasks set rev = rev + 1, prunedAt = ${int(now)}, recentSteps = '[]', failures = '[]', calls = null where id in (${ids})`,
  ];
}

export function removeTasks(taskIds: number[]): SQL[] {
  const ids = each(taskIds);
  return [
    sql`delete from lookalikes where taskId in (${ids}) or otherId in (${ids})`,
    sql`delete from search_index where rowid in (${ids})`,
    sql`delete from search_sample where rowid in (${ids})`,
    sql`delete from tasks where id in (${ids})`,
  ];
}

export function removeChains(chainIds: number[]): SQL[] {
  const ids = messagesIn(chainIds);
  return [
    sql`delete from turns where messageId in (${ids})`,
    sql`delete from deliveries where messageId in (${ids})`,
    sql`delete from chains where id in (${each(chainIds)})`,
    sql`delete from messages where id in (${ids})`,
  ];
}

export function removeEvents(seqs: number[]): SQL[] {
  return [sql`delete from events where seq in (${each(seqs)})`];
}

/**
 * Keeps every sum by day, project and agent in fewer rows: a pruned task's spend is booked to no task, and what is
 * older than the longest report is booked to the middle of its month.
 */
export function foldSpend({ before }: Cutoff, now: number): SQL[] {
  const at = sql`iif(at < ${now - SPEND_BOUNDS.days * DAY_MS}, unixepoch(at / 1000, 'unixepoch', 'start of month', '+14 days') * 1000, at)`;
  const taskId = raw("iif(exists (select 1 from tasks t where t.id = spend.taskId and t.prunedAt is null), taskId, 0)");
  const moved = sql`from spend where at < ${before} and (at != ${at} or taskId != ${taskId})`;
  return [
    sql`insert into spend (at, taskId, agent, project, tokens, microUsd)
      select ${at}, ${taskId}, agent, project, sum(tokens), sum(microUsd) ${moved} group by 1, 2, 3, 4
      on conflict do update set tokens = tokens + excluded.tokens, microUsd = microUsd + excluded.microUsd`,
    sql`delete ${moved}`,
  ];
}
