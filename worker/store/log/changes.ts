import { type SQL, sql } from "drizzle-orm";
import type { Change } from "../../rules/tasks/stale.ts";
import { first, plainRows, type Query, raw } from "../query.ts";

const CHANGES_READ = 50;

const COLUMNS = raw(`type, actor, at, data ->> '$.changes.contract.version' as version, data ->> 'action' as action,
  iif(type = 'allocation.granted' and data ->> 'kind' = 'work', 'active', data ->> '$.changes.status') as status,
  substr(coalesce(data ->> '$.changes.guidance', data ->> 'detail', data ->> 'reason'), 1, 400) as words`);

function changesWhere(taskId: number, condition: SQL, limit: number): Query<Change[]> {
  return plainRows(sql`select ${COLUMNS} from events indexed by events_task
    where taskId = ${taskId} and (${condition}) order by seq desc limit ${limit}`);
}

/** The last events that moved a task's etag, newest first. */
export function latestChanges(taskId: number): Query<Change[]> {
  return changesWhere(taskId, raw("type in ('task.amended', 'task.resolved') or status is not null"), CHANGES_READ);
}

/** The last time that anyone but `agent`, which is an expression, decided an escalation of the task. */
export function resolvedByOther(taskId: number, agent: SQL): Query<Change | undefined> {
  return first(changesWhere(taskId, sql`type = 'task.resolved' and actor != ${agent}`, 1));
}
