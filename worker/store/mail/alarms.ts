import { eq, inArray, type SQL, sql } from "drizzle-orm";
import type { Alarm } from "../../protocol/chains.ts";
import type { Raised, Suspects } from "../../rules/mail/chains/alarms.ts";
import { DELIVERY_MS, type Period } from "../../rules/mail/chains/tally.ts";
import { iso } from "../../rules/values.ts";
import {
  allOf,
  asJson,
  build,
  each,
  first,
  int,
  mapQuery,
  plainRows,
  type Query,
  raw,
  rowsOf,
  run,
  select,
} from "../query.ts";
import { alarms } from "../schema/mail.ts";
import { SENDS, TALLIED, within } from "./tallies.ts";

const CHAINS_LINKED = 10;
const LISTED = 100;

function presented(query: Query<(typeof alarms.$inferSelect)[]>): Query<Alarm[]> {
  return mapQuery(query, (rows) =>
    rows.map(({ key: _key, ...row }) => ({ ...row, raisedAt: iso(row.raisedAt), closedAt: iso(row.closedAt) })),
  );
}

export function alarmById(id: number): Query<Alarm | undefined> {
  return first(presented(select(build.select().from(alarms).where(eq(alarms.id, id)))));
}

/** The latest that were raised in the period, and the alarms that are still open. */
export function alarmsIn({ since, until }: Period): Query<Alarm[]> {
  const raised = (level: Alarm["level"]): SQL => sql`select * from (select * from alarms indexed by alarms_raised
    where level = ${level} and raisedAt >= ${since} and raisedAt < ${until} order by raisedAt desc limit ${LISTED})`;
  const open = sql`select * from (select * from alarms indexed by alarms_open where level = 'alarm' and closedAt is null order by id desc limit ${LISTED})`;
  return presented(rowsOf(alarms, sql`${raised("alarm")} union ${raised("note")} union ${open} order by id desc`));
}

export function keysRaised(keys: string[]): Query<string[]> {
  return mapQuery(
    select(
      build
        .select({ key: alarms.key })
        .from(alarms)
        .where(inArray(alarms.key, sql`(${each(keys)})`)),
    ),
    (rows) => rows.map(({ key }) => key),
  );
}

/** The chains that did most to cause an alarm. */
export function chainsBehind({ since, until, kinds, agents, undelivered }: Suspects, now: number): Query<number[]> {
  const during = (source: keyof typeof TALLIED): SQL => within(TALLIED[source], [int(since), int(until)]);
  const weighed = undelivered
    ? sql`select (select coalesce(rootId, id) from messages where id = messageId) as chainId, 1 as weight
        from ${during("posted")} and coalesce(readAt, ${now}) - postedAt > ${DELIVERY_MS}`
    : sql`select chainId, ${raw(SENDS)} as weight from ${during("turns")}
        and ${allOf(kinds && sql`kind in (${each(kinds)})`, agents && sql`agent in (${each(agents)}) and sender in (${each(agents)})`)}`;
  const statement = sql`select chainId from (${weighed}) where weight > 0 group by chainId order by sum(weight) desc, chainId limit ${CHAINS_LINKED}`;
  return mapQuery(plainRows<{ chainId: number }>(statement), (rows) => rows.map(({ chainId }) => chainId));
}

/** Stores and logs those of these alarms that have not been raised before. */
export function raise(raised: Raised[], now: number): SQL[] {
  if (raised.length === 0) return [];
  return [
    sql`insert or ignore into alarms (key, kind, level, raisedAt, chainIds, title, detail)
      select value ->> 'key', value ->> 'kind', value ->> 'level', ${now}, value -> 'chainIds', value ->> 'title', value ->> 'detail'
      from json_each(${asJson(raised)})`,
    sql`insert into events (at, type, actor, data)
      select raisedAt, 'alarm.raised', 'board', json_object('alarmId', id, 'kind', kind, 'level', level, 'title', title, 'chainIds', json(chainIds))
      from alarms where id > (select max(id) from alarms) - changes()`,
  ];
}

export function alarmIsOpen(id: number): SQL {
  return sql`(select closedAt from alarms where id = ${id}) is null`;
}

export function closeAlarm(id: number, now: number): SQL {
  return run(build.update(alarms).set({ closedAt: now }).where(eq(alarms.id, id)));
}
