import { type SQL, sql } from "drizzle-orm";
import type { Related } from "../../protocol/brief.ts";
import type { EffectRow } from "../../rules/model.ts";
import type { BriefFacts } from "../../rules/work/brief.ts";
import { mapQuery, plainRows, type Query, type Results, raw } from "../query.ts";
import { type FamilyQueries, family } from "../tasks/family.ts";
import { KEYS_AGREE } from "../tasks/gates.ts";
import { ancestry } from "../tasks/graph.ts";

const LISTED = 200;
const EFFECTS_LISTED = 50;
const LOOKALIKES_LISTED = 5;

function related(ids: string, limit = LISTED): string {
  return `json((select json_group_array(json_object('id', s.id, 'title', s.title, 'status', s.status,
      'summary', substr(coalesce(s.result ->> 'summary', s.handoff), 1, 1000),
      'commit', case when json_type(s.state, '$.commit') = 'text' then substr(s.state ->> 'commit', 1, 200) end))
    from (select distinct coalesce(o.duplicateOf, o.id) as id from (${ids} limit ${limit}) r cross join tasks o on o.id = r.id) r
    cross join tasks s on s.id = r.id where s.id != t.id))`;
}

const BACKGROUND = `json_object(
  'dependencies', ${related(`select d.dependsOn as id from ${ancestry("t")} cross join dependencies d on d.taskId = a.id`)},
  'children', ${related("select id from tasks where parent = t.id")},
  'lookalikes', ${related(
    `select id from (select h.id from tasks h indexed by tasks_done_title
        where h.titleKey = t.titleKey and h.twinHorizon is not null and ${KEYS_AGREE} order by h.twinHorizon desc limit 2)
      union all select id from tasks indexed by tasks_twin_done where twinKey = t.twinKey and twinHorizon >= t.id
      union all select h.id from lookalikes l cross join tasks h on h.id = l.otherId where l.taskId = t.id and ${KEYS_AGREE}`,
    LOOKALIKES_LISTED,
  )},
  'facts', json((select json_group_array(json_array(f.key, json(f.value))) from facts f
    where f.key in (select value from json_each(t.checkedFacts) union select value from json_each(t.watchedFacts)))),
  'effects', json((select json_group_array(json_object('id', id, 'taskId', taskId, 'allocationId', allocationId, 'agent', agent,
      'target', target, 'onceKey', onceKey, 'happened', happened, 'result', json(result), 'createdAt', createdAt, 'settledAt', settledAt, 'settledBy', settledBy))
    from (select * from effects indexed by effects_task where taskId = t.id order by onceKey is null, id desc limit ${EFFECTS_LISTED}))))`;

type Stored = Record<"dependencies" | "children" | "lookalikes", Related[]> & {
  facts: [string, never][];
  effects: EffectRow[];
};

/** What the briefs of these tasks tell of the world around them, by task id. */
export function briefFacts(taskIds: SQL): Query<Map<number, BriefFacts>> {
  const rows = plainRows<{ id: number; background: string }>(
    sql`select t.id, ${raw(BACKGROUND)} as background from tasks t where t.id in (${taskIds})`,
  );
  const decode = (text: string): BriefFacts => {
    const stored: Stored = JSON.parse(text);
    const effects = stored.effects.map((effect) => ({
      ...effect,
      happened: effect.happened === null ? null : Boolean(effect.happened),
    }));
    return { ...stored, facts: new Map(stored.facts), effects };
  };
  return mapQuery(rows, (found) => new Map(found.map(({ id, background }) => [id, decode(background)])));
}

type BriefingQueries = FamilyQueries & { briefFacts: Query<Map<number, BriefFacts>> };
export type BriefRows = Results<BriefingQueries>;

/** All that the brief of one allocation needs. `allocationId` is an expression. */
export function briefRows(allocationId: SQL): BriefingQueries {
  const taskId = sql`select taskId from allocations where id = ${allocationId}`;
  return { ...family(taskId, allocationId), briefFacts: briefFacts(taskId) };
}

export function briefRowsById(allocationId: number): BriefingQueries {
  return briefRows(sql`${allocationId}`);
}
