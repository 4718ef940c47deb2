import { type SQL, sql } from "drizzle-orm";
import { ROLE_PREFIX } from "../../protocol/mail.ts";
import type { Draft } from "../../rules/draft.ts";
import { noticesOf, progressBy } from "../../rules/mail/notices.ts";
import { asJson, raw } from "../query.ts";
import { LAST_MESSAGE_ID } from "./messages.ts";

/** True of the agents `g` that get the notice `n`. */
function reaches(actor: string | null): SQL {
  return sql`(g.name = n.address or (g.role = substr(n.address, ${raw(String(ROLE_PREFIX.length + 1))}) and instr(n.address, ${ROLE_PREFIX}) = 1
    and g.name is not ${actor})) and g.status != 'revoked' and g.role not in ('reporter', 'observer')
    and (g.projects = '[]' or (select project from tasks where id = n.taskId) in (select value from json_each(g.projects)))`;
}

/** Posts the notices that `source` yields as `address, taskId, body`. One that nobody would get is not stored. */
function postNotices(source: SQL, actor: string | null, now: number): SQL[] {
  return [
    sql`insert into messages (hop, idleHops, deepens, sender, origin, address, kind, taskId, sentAt, body)
      select 1, 1, 0, 'board', 'board', n.address, 'fyi', n.taskId, ${now}, n.body from (${source}) n
      where exists (select 1 from agents g where ${reaches(actor)})`,
    // `changes()` is the number of messages that the statement before this one inserted.
    sql`insert into deliveries (messageId, recipient, wakes, counted, owesReply, postedAt)
      select n.id, g.name, 1, 0, 0, n.sentAt from messages n cross join agents g
      where n.id > ${raw(LAST_MESSAGE_ID)} - changes() and ${reaches(actor)}`,
  ];
}

/** What any commit owes to the mail: the board's notices, and word of progress for the chains' brakes. */
export function mailWrites(draft: Draft): SQL[] {
  const notices = noticesOf(draft);
  const source = sql`select value ->> 'address' as address, value ->> 'taskId' as taskId, value ->> 'body' as body from json_each(${asJson(notices)})`;
  const mover = progressBy(draft);
  const last = raw(LAST_MESSAGE_ID);
  return [
    ...(notices.length > 0 ? postNotices(source, draft.actor.name, draft.now) : []),
    // This writes no row unless there has been mail since the agent's last progress.
    ...(mover
      ? [sql`update agents set progressAfter = ${last} where name = ${mover} and progressAfter < ${last}`]
      : []),
  ];
}
