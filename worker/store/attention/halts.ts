import { eq, type SQL, sql } from "drizzle-orm";
import { UNATTENDED_MS } from "../../protocol/attention.ts";
import type { Asker } from "../../rules/presence.ts";
import { unique } from "../../rules/values.ts";
import { notStopped } from "../projects/spend.ts";
import { build, each, first, type Query, raw, run, select } from "../query.ts";
import { halts } from "../schema/halts.ts";
import { queueOrder, ready } from "../tasks/queue.ts";

type HaltRow = typeof halts.$inferSelect;

/** A runner that has not spoken this long after its next try was due has gone. */
const OVERDUE_MS = 30 * 60_000;
const SAMPLED = 50;

/** The latest allocations, with their tasks' projects. */
const LATEST = `select l.kind, l.startedAt, l.endedAt, p.project
  from (select taskId, kind, startedAt, endedAt from allocations order by id desc limit ${SAMPLED}) l cross join tasks p on p.id = l.taskId`;

export function haltOf(agent: string): Query<HaltRow | undefined> {
  return first(select(build.select().from(halts).where(eq(halts.agent, agent))));
}

export function storeHalt(row: HaltRow): SQL {
  return run(build.insert(halts).values(row).onConflictDoUpdate({ target: halts.agent, set: row }));
}

export function dropHalt(agent: string): SQL {
  return run(build.delete(halts).where(eq(halts.agent, agent)));
}

/** An outage counts until its runner takes it back. A cap counts while work waits, and until any is granted again. */
function inForce(now: number): SQL {
  return sql`iif(h.reason = 'outage', coalesce(h.until, h.since) > ${now - OVERDUE_MS},
    exists (select 1 from tasks w indexed by tasks_status where w.status in ('queued', 'verifying') and w.project is h.project)
    and not exists (select 1 from (${raw(LATEST)}) l where l.project is h.project and l.startedAt > h.since
      and l.kind = iif(a.role = 'verifier', 'verification', 'work')))`;
}

export function haltedRunners(now: number): SQL {
  return sql`select h.rowid as id, null as taskId, h.since, h.reason,
      'The runner of ' || h.agent || iif(h.reason = 'cap', ' has stopped at its cap', ' is waiting out an outage') as title,
      h.detail || coalesce(' It tries again at ' || strftime('%Y-%m-%dT%H:%M:%SZ', h.until / 1000, 'unixepoch') || '.', '') as detail
    from halts h cross join agents a on a.name = h.agent where a.status != 'revoked' and ${inForce(now)}`;
}

/** One row for each project in which work is ready and no worker has asked for any, or held any, for a while. */
export function unattendedWork(now: number, askers: Asker[]): SQL {
  const asked = unique(askers.map(({ project }) => project ?? ""));
  return sql`select * from (select id, id as taskId, title, 'unattended' as reason,
      'Work is ready, and no agent has asked for any. Start a runner, or find out why it stopped.' as detail,
      max(readyAt, coalesce((select max(coalesce(l.endedAt, ${now})) from (${raw(LATEST)}) l where l.kind = 'work' and l.project is r.project), 0)) as since
    from (select t.id, t.title, t.project, min(max(t.createdAt, coalesce(t.notBefore, 0))) as readyAt
      from (select id from tasks indexed by tasks_ready where ${raw(ready())} order by ${raw(queueOrder())} limit ${SAMPLED}) front
      cross join tasks t on t.id = front.id
      where coalesce(t.project, '') not in (${each(asked)}) and ${notStopped(now)} group by t.project) r
    where not coalesce((select policy ->> 'paused' from board), 0)
      and not exists (select 1 from halts h cross join agents a on a.name = h.agent where h.project is r.project and ${inForce(now)}))
    where since <= ${now - UNATTENDED_MS}`;
}
