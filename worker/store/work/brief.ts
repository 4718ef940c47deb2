import { type SQL, sql } from "drizzle-orm";
import type { EffectRow } from "../../rules/model.ts";
import type { BriefFacts } from "../../rules/work/brief.ts";
import { mapQuery, plainRows, type Query, type Results, raw } from "../query.ts";
import { BRIEF_COMMENTS, historyIn } from "../tasks/comments.ts";
import { type FamilyQueries, family } from "../tasks/family.ts";
import { RELATED_ROWS, type RelatedRow, relativesIn } from "./related.ts";

const EFFECTS_LISTED = 50;
const REFUSALS_LISTED = 20;
/** Marks the rows that are comments. The lists of related tasks count from 0. */
const COMMENT_LIST = -1;

const EFFECT = `json_object('id', id, 'taskId', taskId, 'allocationId', allocationId, 'agent', agent,
      'target', target, 'onceKey', onceKey, 'happened', happened, 'result', json(result), 'createdAt', createdAt, 'settledAt', settledAt, 'settledBy', settledBy)`;

const BACKGROUND = `json_object(
  'facts', json((select json_group_array(json_array(f.key, json(f.value))) from facts f
    where f.key in (select value from json_each(t.checkedFacts) union select value from json_each(t.watchedFacts)))),
  'refusedEffects', json((select json_group_array(${EFFECT}) from (select e.* from refused_effects r cross join effects e on e.id = r.effectId
    where r.taskId = t.id and e.taskId != t.id order by r.effectId desc limit ${REFUSALS_LISTED}))),
  'effects', json((select json_group_array(${EFFECT})
    from (select * from effects indexed by effects_task where taskId = t.id order by onceKey is null, id desc limit ${EFFECTS_LISTED + 1}))))`;

interface Stored {
  facts: [string, never][];
  effects: EffectRow[];
  refusedEffects: EffectRow[];
}

function decodeEffect(effect: EffectRow): EffectRow {
  return { ...effect, happened: effect.happened === null ? null : Boolean(effect.happened) };
}

function decode(background: string, related: RelatedRow[]): BriefFacts {
  const stored: Stored = JSON.parse(background);
  const effects = stored.effects.slice(0, EFFECTS_LISTED).map(decodeEffect);
  const refusedEffects = stored.refusedEffects.map(decodeEffect);
  const { capped, ...relatives } = relativesIn(related);
  if (stored.effects.length > EFFECTS_LISTED) capped.push("effects");
  const { goesOn, ...history } = historyIn(
    related.flatMap(({ list, content }) => (list === COMMENT_LIST && content) || []),
  );
  if (goesOn) capped.push("comments");
  return { ...stored, ...relatives, ...history, facts: new Map(stored.facts), effects, refusedEffects, capped };
}

/** What the briefs of these tasks tell of the world around them, by task id. A task's own row is in no list. */
export function briefFacts(taskIds: SQL): Query<Map<number, BriefFacts>> {
  const rows = plainRows<RelatedRow>(
    sql`with wanted(id) as (${taskIds}) ${raw(`${RELATED_ROWS}
    union all select taskId, ${COMMENT_LIST}, null, null, null, null, comment from (${BRIEF_COMMENTS})
    union all select t.id, null, null, null, null, null, ${BACKGROUND} from wanted cross join tasks t on t.id = wanted.id`)}`,
  );
  return mapQuery(rows, (found) => {
    const own = found.filter(({ list }) => list === null);
    const related = Map.groupBy(found, ({ taskId }) => taskId);
    return new Map(own.map(({ taskId, content }) => [taskId, decode(content as string, related.get(taskId) ?? [])]));
  });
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
