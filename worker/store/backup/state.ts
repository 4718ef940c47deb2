import { type SQL, sql } from "drizzle-orm";
import { FREEZE_MS, THAW_GRACE_MS } from "../../rules/backup.ts";
import { int, mapQuery, plainRows, type Query, raw } from "../query.ts";

/** An expression for the JSON of `BackupState`. */
export const BACKUP_STATE = `(select json_group_object(kind,
  json_object('id', id, 'since', since, 'until', until, 'loaded', loaded, 'indexed', "indexed")) from upkeep)`;

export const TAKES_WRITES = raw("not exists (select 1 from upkeep where kind != 'restored')");
export const HELD_TASKS = raw("select taskId from allocations indexed by allocations_held where endedAt is null");
export const NOTHING_HELD = sql`not exists (${HELD_TASKS})`;

export function freeze(id: string, now: number): SQL {
  return sql`insert into upkeep (kind, id, since, until) values ('freeze', ${id}, ${now}, ${now + FREEZE_MS})`;
}

/** Whether this export's freeze is still in force. No clock decides that: only a thaw lets a write through. */
export function renewFreeze(id: string, now: number): Query<boolean> {
  const statement = sql`update upkeep set until = max(until, ${now + FREEZE_MS}) where kind = 'freeze' and id = ${id} returning 1`;
  return mapQuery(plainRows(statement), (rows) => rows.length > 0);
}

/** Ends a freeze. Each lease that was running when it began gets that time back, within its task's `seconds`. */
export function thaw(id: string, now: number): SQL[] {
  const thisFreeze = sql`from upkeep where kind = 'freeze' and id = ${id}`;
  const extended = sql`expiresAt + (select max(0, min(until, ${int(now)}) - since) ${thisFreeze}) + ${int(THAW_GRACE_MS)}`;
  const budgetEnd = raw(
    "startedAt + (select (t.budget ->> 'seconds') * 1000 - t.heldMs from tasks t where t.id = taskId)",
  );
  return [
    sql`update allocations indexed by allocations_held
      set rev = rev + 1, expiresAt = case kind when 'work' then min(${extended}, ${budgetEnd}) else ${extended} end
      where endedAt is null and expiresAt > (select since ${thisFreeze})`,
    sql`delete ${thisFreeze}`,
  ];
}

/** Records a restore, which holds once-only effects until the go-ahead. */
export function markRestored(id: string, now: number, taskIdsAfter: number): SQL {
  return sql`insert or replace into upkeep (kind, id, since, taskIdsAfter) values ('restored', ${id}, ${now}, ${taskIdsAfter})`;
}

export function giveGoAhead(now: number): SQL {
  return sql`update upkeep set until = ${now} where kind = 'restored'`;
}

/** True while this is the last restore, and it awaits its go-ahead. */
export function awaitsGoAhead(restoredAt: number): SQL {
  return sql`exists (select 1 from upkeep where kind = 'restored' and since = ${restoredAt} and until is null)`;
}

export function dropAllTokens(): SQL {
  return raw("update agents set rev = rev + 1, tokenHash = null where tokenHash is not null");
}

export const TOKEN_HOLDERS = raw(
  "json((select json_group_array(name) from (select name from agents where tokenHash is not null order by name)))",
);
