import { type SQL, sql } from "drizzle-orm";
import type { TaskRow } from "../../rules/model.ts";
import type { Frequencies, Profile } from "../../rules/tasks/lookalikes.ts";
import { SEARCHED_CHARS, type Wording } from "../../rules/tasks/terms.ts";
import { unique } from "../../rules/values.ts";
import { asJson, each, insertRows, mapQuery, type Query, raw, rowsOf } from "../query.ts";
import { lookalikes, tasks } from "../schema/tasks.ts";
import { EVERY_TASK, SKIPPED } from "./search.ts";

/** A search visits about this many index entries, however large the board is. */
const POSTINGS = 1_000;
const SEARCHED_TERMS = 24;
const FEW_TERMS = 4;
/** The tasks fetched for one text, and the fewest for each of a plan's. */
const FETCHED = { alone: 20, inPlan: 3 };
const LATEST_PER_TITLE = 3;
/** How far back, in tasks, a title of common words is looked for. */
const TITLE_WINDOW = 20_000;
const RECENT_MS = 30 * 86_400_000;

export type Candidate = Wording & Pick<TaskRow, "id" | "status" | "dedupKey" | "project" | "input">;

export interface Neighbours {
  candidates: Candidate[];
  frequencies: Frequencies;
}

/** Each term once, since to count its holders is dear, with `[text, weight, place, inTitle]` for each text that has it. */
function termsWithUses(texts: Profile[]): [string, number[][]][] {
  const uses = new Map<string, number[][]>([[EVERY_TASK, []]]);
  for (const [text, { counts, titleTerms }] of texts.entries()) {
    for (const [place, [term, weight]] of [...counts].entries()) {
      if (!uses.has(term)) uses.set(term, []);
      uses.get(term)?.push([text, weight, place, Number(place < Math.min(titleTerms.length, SEARCHED_TERMS))]);
    }
  }
  return [...uses];
}

const TASK_COUNT = `(select iif(id > ${SKIPPED}, id - ${SKIPPED}, id) from (select max(id) as id from tasks))`;

/**
 * Plans the search for each text of `counted`, as two FTS queries. `anyOf` spends a fixed effort on the terms that say
 * most for what they cost. Where that leaves few, `allOf` asks for the title's common terms together. When the sample is
 * the whole board, a term that it lacks can match nothing.
 */
const PLANS = `select group_concat(quoted, ' OR ') filter (where searched) as anyOf,
    iif(total(searched) < ${FEW_TERMS} and total(inTitle and (searched or not held)) > 0,
      'title : (' || group_concat(quoted, ' AND ') filter (where inTitle and held and not searched) || ')', null) as allOf
  from (select text, quoted, inTitle, held,
      fits and count(*) over best <= ${SEARCHED_TERMS} and (not held or sum(cost) over best <= ${POSTINGS}) as searched
    from (select *, iif(held, cost <= ${POSTINGS}, scale > 1) as fits
      from (select u.value ->> 0 as text, u.value ->> 1 as weight, u.value ->> 2 as place, u.value ->> 3 as inTitle,
          '"' || term || '"' as quoted, holders is not null as held, (coalesce(holders, 0) + 0.5) * scale as cost, scale
        from sample cross join counted cross join json_each(uses) u))
    window best as (partition by text order by fits desc, cost / weight, place rows unbounded preceding))
  group by text`;

/** The ids that the FTS query `q` ranks first. More are ranked than are kept, since some will be long finished. */
function bestMatches(wanted: SQL, kept: number): SQL {
  return sql`select json_group_array(id) from (select t.id from
    (select rowid as id from search_index where search_index match q.value and rank match 'bm25(3, 1)' order by rank limit ${kept * 3}) r
    cross join tasks t on t.id = r.id where ${wanted} limit ${kept})`;
}

const LATEST_MATCHES = `select json_group_array(id) from (select rowid as id from search_index where search_index match q.value
  and rowid > (select max(id) from tasks) - ${SKIPPED} - ${TITLE_WINDOW} order by rowid desc limit ${LATEST_PER_TITLE})`;

function wholeTitle({ titleTerms }: Profile): string[] {
  const quoted = titleTerms.slice(0, SEARCHED_TERMS).map((term) => `"${term}"`);
  return quoted.length > 0 ? [`title : (${quoted.join(" AND ")})`] : [];
}

/**
 * The open or recently done tasks that are worth scoring against these texts, and how common the texts' terms are.
 * `projects` yields the names to look in, with an empty one for no project. If it yields none, nothing is searched.
 */
export function neighbours(texts: Profile[], projects: SQL, now: number): Query<Neighbours> {
  const kept = Math.max(FETCHED.inPlan, Math.ceil(FETCHED.alone / texts.length));
  const wanted = sql`(t.finishedAt is null or (+t.status = 'done' and t.finishedAt > ${now - RECENT_MS}))
    and coalesce(t.project, '') in searchedProjects`;
  const ifSearching = raw("limit iif(exists (select 1 from searchedProjects), -1, 0)");
  // One row has no task, and carries the counts in place of a title.
  const statement = sql`with searchedProjects as materialized (${projects}),
      counted as materialized (select value ->> 0 as term, value -> 1 as uses, (select doc from search_terms where term = value ->> 0) as holders
        from json_each(${asJson(termsWithUses(texts))}) ${ifSearching}),
      sample as materialized (select ${raw(TASK_COUNT)} * 1.0 / coalesce((select holders from counted limit 1), 1) as scale),
      plans as materialized (${raw(PLANS)})
    select t.id, t.title, substr(t.outcome, 1, ${SEARCHED_CHARS}) as outcome, t.status, t.dedupKey, t.project, t.input from tasks t
    where t.id in (select j.value from (select distinct anyOf as value from plans where anyOf is not null) q
        cross join json_each((${bestMatches(wanted, kept)})) j
      union all select j.value from (select * from (${each(unique(texts.flatMap(wholeTitle)))} ${ifSearching})
          union all select allOf from plans where allOf is not null) q
        cross join json_each((${raw(LATEST_MATCHES)})) j)
      and ${wanted}
    union all select null, json_group_object(term, holders), null, null, null, null, null from counted where holders is not null`;
  return mapQuery(rowsOf<Candidate>(tasks, statement), (rows) => {
    const counts = rows.find(({ id }) => id === null)?.title ?? "{}";
    const holders = new Map<string, number>(Object.entries(JSON.parse(counts)));
    return {
      candidates: rows.filter(({ id }) => id !== null),
      frequencies: { sampled: holders.get(EVERY_TASK) ?? 0, holders },
    };
  });
}

export function linkLookalikes(pairs: [number, number][]): SQL[] {
  const rows = pairs.flatMap(([a, b]) => [
    { taskId: a, otherId: b },
    { taskId: b, otherId: a },
  ]);
  return insertRows(lookalikes, rows, "insert or ignore");
}

export function unlinkLookalikes(ids: number[]): SQL[] {
  return [
    sql`delete from lookalikes where (taskId, otherId) in (select otherId, taskId from lookalikes where taskId in (${each(ids)}))`,
    sql`delete from lookalikes where taskId in (${each(ids)})`,
  ];
}
