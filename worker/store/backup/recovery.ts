import { type SQL, sql } from "drizzle-orm";
import type { EffectRow } from "../../rules/model.ts";
import type { AgentRow } from "../agents.ts";
import { asJson, build, jsonScalar, type Query, raw, scalar, select } from "../query.ts";
import { agents } from "../schema/board.ts";

/** How far the board has counted its tasks, and when it last changed. A board that never did has lost nothing yet. */
export function taskCount(now: number): Query<{ lastTaskId: number; at: number }> {
  return jsonScalar(sql`json_object(
    'lastTaskId', max((select lastTaskId from board), coalesce((select taskIdsAfter from upkeep where kind = 'restored'), 0)),
    'at', coalesce((select at from events order by seq desc limit 1), ${now}))`);
}

/** When the board last changed other than by a recovery, so that one can be run again. */
export function lastChangeAt(): Query<number | null> {
  return scalar(
    raw(`(select at from events where at not in (select at from events where type = 'board.recovered')
      order by seq desc limit 1)`),
  );
}

export function allAgents(): Query<AgentRow[]> {
  return select(build.select().from(agents).orderBy(agents.name));
}

/** Takes the keys of these effects, but for those of which the board knows as much already. Yields a row for each. */
export function carryEffects(effects: EffectRow[]): Query<number> {
  const columns = [
    "id",
    "taskId",
    "allocationId",
    "agent",
    "target",
    "onceKey",
    "happened",
    "createdAt",
    "settledAt",
    "settledBy",
  ];
  const statement = sql`insert or ignore into kept_effects (${raw(columns.join(", "))}, result)
    select ${raw(columns.map((name) => `j.value ->> '${name}'`).join(", "))}, nullif(j.value -> 'result', 'null') from json_each(${asJson(effects)}) j
    where not exists (select 1 from effects e where e.id = j.value ->> 'id' and e.happened is j.value ->> 'happened') returning 1`;
  return { sql: statement, decode: (rows) => rows.length };
}

const UNSETTLED_KEPT = raw("select id from kept_effects where happened is null");
export const KEPT_ARE_SETTLED: SQL = sql`not exists (${UNSETTLED_KEPT})`;

/** The carried effects whose fate nobody knows. */
export function unsettledKept(): Query<number[]> {
  return jsonScalar(sql`(select json_group_array(id) from (${UNSETTLED_KEPT}))`);
}
