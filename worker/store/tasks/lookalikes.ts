import { type SQL, sql } from "drizzle-orm";
import type { TaskRow } from "../../rules/model.ts";
import {
  FEW_TERMS,
  type Frequencies,
  POSTINGS,
  type Profile,
  SEARCHED_TERMS,
  type Search,
} from "../../rules/tasks/lookalikes.ts";
import { SEARCHED_CHARS, type Wording } from "../../rules/tasks/terms.ts";
import { unique } from "../../rules/values.ts";
import { asJson, each, insertRows, mapQuery, plainRows, type Query, raw, rowsOf } from "../query.ts";
import { lookalikes, tasks } from "../schema/tasks.ts";
import { EVERY_TASK, SKIPPED } from "./search.ts";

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

const TASK_COUNT = `(select iif(id > ${SKIPPED}, id - ${SKIPPED}, id) from (select max(id) as id from tasks))`;

function decodeFrequencies(taskCount: number | null, holdersJson: string): Frequencies {
  const holders = new Map<string, number>(Object.entries(JSON.parse(holdersJson)));
  return { tasks: taskCount ?? 0, sampled: holders.get(EVERY_TASK) ?? 0, holders };
}

export function frequencies(asked: string[]): Query<Frequencies> {
  const rows = plainRows<{ tasks: number | null; holders: string }>(
    sql`select ${raw(TASK_COUNT)} as tasks, json_group_object(v.term, v.doc) as holders
      from json_each(${asJson([EVERY_TASK, ...asked])}) j cross join search_terms v on v.term = j.value`,
  );
  return mapQuery(rows, ([row]) => decodeFrequencies(row?.tasks ?? null, row?.holders ?? "{}"));
}

function quoted(list: string[], joint: "AND" | "OR"): string {
  return list.map((term) => `"${term}"`).join(` ${joint} `);
}

const inTitle = (list: string[]): string => `title : (${quoted(list, "AND")})`;

const LATEST_MATCHES = `select json_group_array(id) from (select rowid as id from search_index where search_index match q.value
  and rowid > (select max(id) from tasks) - ${SKIPPED} - ${TITLE_WINDOW} order by rowid desc limit ${LATEST_PER_TITLE})`;

/**
 * The open or recently done tasks that FTS queries find: the best `kept` for each that `ranked` yields, and the latest for
 * each of `titles`. `projects` yields the names to look in, with an empty one for no project.
 */
function found(queries: { ranked: SQL; titles: SQL }, kept: number, projects: SQL, now: number): SQL {
  const wanted = sql`(t.finishedAt is null or (+t.status = 'done' and t.finishedAt > ${now - RECENT_MS}))
    and coalesce(t.project, '') in (${projects})`;
  // More are ranked than are kept, since some will be long finished.
  const best = sql`select json_group_array(id) from (select t.id from
    (select rowid as id from search_index where search_index match q.value and rank match 'bm25(3, 1)' order by rank limit ${kept * 3}) r
    cross join tasks t on t.id = r.id where ${wanted} limit ${kept})`;
  return sql`select t.id, t.title, substr(t.outcome, 1, ${SEARCHED_CHARS}) as outcome, t.status, t.dedupKey, t.project, t.input from tasks t
    where t.id in (select j.value from (${queries.ranked}) q cross join json_each((${best})) j
      union all select j.value from (${queries.titles}) q cross join json_each((${raw(LATEST_MATCHES)})) j)
    and ${wanted}`;
}

/** The tasks of these projects that these searches find. */
export function candidates(searches: Search[], projects: (string | null)[], now: number): Query<Candidate[]> {
  const ranked = each(unique(searches.flatMap(({ anyOf }) => (anyOf.length > 0 ? quoted(anyOf, "OR") : []))));
  const titles = each(unique(searches.flatMap((search) => search.titles.map(inTitle))));
  const kept = Math.max(FETCHED.inPlan, Math.ceil(FETCHED.alone / searches.length));
  return rowsOf(tasks, found({ ranked, titles }, kept, each(projects.map((name) => name ?? "")), now));
}

/** `planSearch` for the terms in `counted`, but for one thing: it takes no held term after the first that does not fit. */
const PLAN = `select group_concat(quoted, ' OR ') filter (where searched) as anyOf,
    iif(total(searched) < ${FEW_TERMS} and total(inTitle and (searched or not held)) > 0,
      'title : (' || group_concat(quoted, ' AND ') filter (where inTitle and held and not searched) || ')', null) as commonTerms
  from (select quoted, inTitle, held,
      fits and count(*) over best <= ${SEARCHED_TERMS} and (not held or sum(cost) over best <= ${POSTINGS}) as searched
    from (select *, iif(held, cost <= ${POSTINGS}, scale > 1) as fits
      from (select place, weight, inTitle, '"' || term || '"' as quoted, holders is not null as held,
          (coalesce(holders, 0) + 0.5) * scale as cost, scale
        from (select ${TASK_COUNT} * 1.0 / coalesce(max(holders), 1) as scale from counted) cross join counted where place > 0))
    window best as (order by fits desc, cost / weight, place rows unbounded preceding))`;

/**
 * `frequencies` and `candidates` for one text, in one statement that plans its own search. That reads several rows for each
 * term, so it is for short texts. If `project` yields no name, nothing is searched.
 */
export function neighbours({ counts, titleTerms }: Profile, project: SQL, now: number): Query<Neighbours> {
  const title = titleTerms.slice(0, SEARCHED_TERMS);
  const terms = [[EVERY_TASK, 0], ...counts];
  const ifSearching = raw("limit iif(exists (select 1 from searchedProject), -1, 0)");
  const ranked = raw("select anyOf as value from plan where anyOf is not null");
  const titles = sql`select * from (${each(title.length > 0 ? [inTitle(title)] : [])} ${ifSearching})
    union all select commonTerms from plan where commonTerms is not null`;
  // One row is no task's. It has the counts as its title, and the number of tasks as its outcome.
  const statement = sql`with searchedProject as materialized (${project}),
      counted as materialized (select key as place, value ->> 0 as term, value ->> 1 as weight, key <= ${title.length} as inTitle,
        (select doc from search_terms where term = value ->> 0) as holders from json_each(${asJson(terms)}) ${ifSearching}),
      plan as materialized (${raw(PLAN)})
    ${found({ ranked, titles }, FETCHED.alone, raw("select * from searchedProject"), now)}
    union all select null, json_group_object(term, holders), ${raw(TASK_COUNT)}, null, null, null, null from counted where holders is not null`;
  return mapQuery(rowsOf<Candidate>(tasks, statement), (rows) => {
    const totals = rows.find(({ id }) => id === null) as Candidate;
    return {
      candidates: rows.filter((row) => row !== totals),
      frequencies: decodeFrequencies(Number(totals.outcome), totals.title),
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
