import { type SQL, sql } from "drizzle-orm";
import type { Task } from "../protocol/tasks.ts";
import { EVENTS_TOLD, topicsOfEvents } from "../rules/event-topics.ts";
import { commas, each, first, int, mapQuery, plainRows, type Query, type Row, raw } from "./query.ts";
import { HEAD } from "./session.ts";
import { blockersOf } from "./tasks/gates.ts";

/** An expression for the blockers of these tasks, by id. */
export function blockersById(shown: Task[]): SQL {
  return sql`json((select json_group_object(t.id, json(${raw(blockersOf(shown))}))
    from tasks t where t.id in (${each(shown.map(({ id }) => id))})))`;
}

export interface IdempotencyKey {
  agent: string;
  key: string;
  request: string;
  at: number;
}

function storeResult({ agent, key, request, at }: IdempotencyKey, result: string, fill: Record<string, SQL>): SQL {
  const parts = Object.entries(fill).map(([path, value]) => sql`${path}, ${value}`);
  const filled = parts.length > 0 ? sql`json_set(${result}, ${commas(parts)})` : sql`${result}`;
  return sql`insert into receipts (agent, key, request, at, result) select ${agent}, ${key}, ${request}, ${int(at)}, ${filled}`;
}

function setAt(target: Row, [key = "", ...deeper]: string[], value: unknown): void {
  if (deeper.length > 0) setAt(target[key] as Row, deeper, value);
  else target[key] = value;
}

/**
 * Ends a commit. It completes `result` with values that only the batch knows (`fill` maps JSON paths to
 * expressions) and, under an idempotency key and while `when` holds, stores what it returns. `logged` has the
 * topics of the events after `since`.
 */
export function conclusion(
  since: number,
  result: object,
  fill: Record<string, SQL>,
  idempotencyRecord?: IdempotencyKey,
  when: SQL = raw("1"),
): Query<{ result: object; head: number; logged: string[] } | undefined> {
  // Some events are made in SQL, so only the log knows them all.
  const news = sql`${raw(HEAD)} as head, (select json_group_array(json_array(e.taskId, e.type, (select project from tasks where id = e.taskId)))
    from (select taskId, type from events where seq > ${since} limit ${EVENTS_TOLD}) e) as logged`;
  const [text, paths] = [JSON.stringify(result), Object.keys(fill)];
  const statement = idempotencyRecord
    ? sql`${storeResult(idempotencyRecord, text, fill)} where ${when}
        returning json_array(${commas(paths.map((path) => sql`result -> ${path}`))}) as filled, ${news}`
    : sql`select json_array(${commas(Object.values(fill))}) as filled, ${news} where ${when}`;
  return mapQuery(first(plainRows<{ filled: string; head: number; logged: string }>(statement)), (row) => {
    if (!row) return undefined;
    // The result can be long, so only its new parts come back.
    const [whole, values] = [JSON.parse(text), JSON.parse(row.filled)];
    for (const [index, path] of paths.entries()) setAt(whole, path.split(".").slice(1), values[index]);
    return { result: whole, head: row.head, logged: topicsOfEvents(JSON.parse(row.logged)) };
  });
}

/** Makes way for a new record, where the old one has expired or only told its caller to wait. */
export function deleteIdempotencyRecord({ agent, key }: IdempotencyKey, before: number): SQL {
  return sql`delete from receipts where agent = ${agent} and key = ${key} 
    and (at <= ${before} or result ->> '$.problem.code' = 'rate_limited')`;
}
