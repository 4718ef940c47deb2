import { eq, type SQL, sql } from "drizzle-orm";
import type { Cursor } from "../../protocol/agents.ts";
import type { BoardEvent } from "../../protocol/events.ts";
import { withLaterFields } from "../../rules/log.ts";
import { iso } from "../../rules/values.ts";
import { inProject } from "../projects/settings.ts";
import { allOf, build, mapQuery, type Query, raw, run, scalar, select } from "../query.ts";
import { cursors, events } from "../schema/board.ts";

/** A filter by type or project alone has no index, so one read looks at this many events and moves `next` past them. */
const EVENTS_SCANNED = 10_000;

/** An expression for the last event that such a read looks at. It steps over the gap that a restore leaves. */
export function scanEnd(after: SQL): SQL {
  return sql`coalesce((select max(seq) from events
    where seq < (select min(seq) from events where seq > ${after}) + ${EVENTS_SCANNED}), ${after})`;
}

/** An expression for the position after which the log is whole. */
export const LOG_START = raw("(select prunedThrough from board)");

/** What became of a position. One that was `pruned` has events after it that are gone. */
export type Standing = "kept" | "pruned" | "lost";

/** With a `taskId`, only that task's events count, and a prune takes all of them or none. */
export function standingOf(seq: SQL, taskId?: number): Query<Standing> {
  const whole = sql`exists (select 1 from tasks where id = ${taskId ?? null} and prunedAt is null)`;
  return scalar(sql`case when ${seq} < ${LOG_START} then iif(${whole}, 'kept', 'pruned')
    when ${seq} = ${LOG_START} or exists (select 1 from events where seq = ${seq}) then 'kept' else 'lost' end`);
}

function eventsWhere(where: SQL, limit: number): Query<BoardEvent[]> {
  const rows = select(build.select().from(events).where(where).orderBy(events.seq).limit(limit));
  return mapQuery(rows, (found) =>
    found.map(({ at, taskId, ...event }) =>
      withLaterFields({ ...event, at: iso(at), taskId: taskId ?? undefined } as BoardEvent),
    ),
  );
}

/** `after` is an expression, so that a saved cursor can be read in the same batch. */
export function eventPage(
  filter: { after: SQL; taskId?: number; type?: string; project?: string },
  limit: number,
): Query<BoardEvent[]> {
  const { after, taskId, type, project } = filter;
  const bounded = (type ?? project) !== undefined && taskId === undefined && sql`seq <= ${scanEnd(after)}`;
  return eventsWhere(
    allOf(
      sql`seq > ${after}`,
      taskId !== undefined && sql`taskId = ${taskId}`,
      type !== undefined && sql`type = ${type}`,
      inProject("events.taskId", project),
      bounded,
    ),
    limit,
  );
}

/** The events that hold a task's contracts. The log is their only copy. */
export function contractEvents(taskId: number, after: number, limit: number): Query<BoardEvent[]> {
  const holdsContract = raw("(data -> '$.task.contract' is not null or data -> '$.changes.contract' is not null)");
  return eventsWhere(sql`taskId = ${taskId} and seq > ${after} and ${holdsContract}`, limit);
}

export function position(seq: number): SQL {
  return sql`${seq}`;
}

export function cursorPosition(agent: SQL, name: string, unsaved: SQL = LOG_START): SQL {
  return sql`coalesce((select seq from cursors where agent = ${agent} and name = ${name}), ${unsaved})`;
}

export function cursorsOf(agent: SQL): Query<Cursor[]> {
  return select(
    build
      .select({ name: cursors.name, seq: cursors.seq })
      .from(cursors)
      .where(eq(cursors.agent, agent))
      .orderBy(cursors.name),
  );
}

export function advanceCursor(agent: string, { name, seq }: Cursor): SQL {
  return run(
    build
      .insert(cursors)
      .values({ agent, name, seq })
      .onConflictDoUpdate({
        target: [cursors.agent, cursors.name],
        set: { seq },
        setWhere: sql`${cursors.seq} < ${seq}`,
      }),
  );
}
