import { type SQL, sql } from "drizzle-orm";
import type { Asker } from "../../rules/presence.ts";
import { clip, unique } from "../../rules/values.ts";
import { asJson, first, mapQuery, plainRows, type Query, raw } from "../query.ts";

/** Time for the right agent to start, or to ask again. */
export const UNFIT_GRACE_MS = 5 * 60_000;
/** From each end of the queue. Every look at the list pays for these, however long the queue is. */
const SAMPLED = 50;

/** Tasks that nobody takes end up at the front of the queue, and a slip of the pen begins at its back. */
const QUEUE_ENDS = `select id from (select id from tasks indexed by tasks_ready where status = 'queued' and blocked = 0 limit ${SAMPLED})
  union select id from (select id from tasks indexed by tasks_status where status = 'queued' order by id desc limit ${SAMPLED})`;

const within = (some: string, all: string): string =>
  `not exists (select value from json_each(${some}) except select value from json_each(${all}))`;

const IN_PROJECT = `select 1 from askers k cross join agents a on a.name = k.agent
  where a.status = 'active' and a.role = 'worker' and k.project is t.project`;
const FITS = `${IN_PROJECT} and coalesce(t.assignee = a.name, 1)
  and ${within("k.labels", "t.labels")} and (k.anyLabels = '[]' or exists (select value from json_each(k.anyLabels) intersect select value from json_each(t.labels)))
  and ${within("t.requires", "a.skills")}`;

const NEEDS = `'Its labels are ' || t.labels || iif(t.requires = '[]', '', ', it requires the skills ' || t.requires)
  || iif(t.assignee is null, '', ', it is assigned to ' || t.assignee)`;

function askedFor(askers: Asker[]): string {
  const wanted = ({ labels, anyLabels }: Asker): string =>
    [labels.length > 0 && JSON.stringify(labels), anyLabels.length > 0 && `one of ${JSON.stringify(anyLabels)}`]
      .filter(Boolean)
      .join(" with ") || "any labels";
  const lists = unique(askers.map(wanted));
  return `, and claims ask for ${clip(lists.join(" or "), 500)}.`;
}

/**
 * Of these tasks, the ready ones that fit no agent which asks for work in their project. Tasks with the same needs
 * are one row.
 */
function unfitAmong(ids: SQL, askers: Asker[], now: number, readyBy: number): SQL {
  // With no askers, the limit spares the reading.
  return sql`with askers as materialized (select value ->> 'agent' as agent, value ->> 'project' as project, value -> 'labels' as labels,
      value -> 'anyLabels' as anyLabels
      from json_each(${asJson(askers)}))
    select t.id, t.id as taskId, t.title, t.since, 'unfit' as reason, t.taskIds,
      'No agent that asks for work fits it' || iif(t.others > 0, ', or ' || t.others || ' more like it', '') || '. '
        || ${raw(NEEDS)} || ${askedFor(askers)} as detail
    from (select min(t.id) as id, t.title, t.createdAt as since, t.project, t.labels, t.requires, t.assignee,
        count(*) - 1 as others, iif(count(*) > 1, json_group_array(t.id), null) as taskIds
      from (select id from (${ids}) limit ${askers.length > 0 ? -1 : 0}) s cross join tasks t on t.id = s.id
      where t.status = 'queued' and t.blocked = 0 and t.createdAt <= ${readyBy} and coalesce(t.notBefore, 0) <= ${now}
      group by t.project, t.labels, t.requires, t.assignee) t
    where exists (${raw(IN_PROJECT)}) and not exists (${raw(FITS)})`;
}

export function unfitTasks(now: number, askers: Asker[]): SQL {
  return unfitAmong(raw(QUEUE_ENDS), askers, now, now - UNFIT_GRACE_MS);
}

/** Why no asking agent will take this task, if none will. */
export function whyUnfit(taskId: number, askers: Asker[], now: number): Query<string | undefined> {
  const rows = plainRows<{ detail: string }>(unfitAmong(sql`select ${taskId} as id`, askers, now, now));
  return mapQuery(first(rows), (row) => row?.detail);
}
