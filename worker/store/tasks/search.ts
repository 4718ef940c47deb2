import { type SQL, sql } from "drizzle-orm";
import type { TaskRow } from "../../rules/model.ts";
import type { Frequencies, Search } from "../../rules/tasks/lookalikes.ts";
import { SEARCHED_CHARS, taskTerms, terms, type Wording } from "../../rules/tasks/terms.ts";
import { fingerprint, unique } from "../../rules/values.ts";
import { asJson, each, insertRows, mapQuery, plainRows, type Query, raw, rowsOf } from "../query.ts";
import { lookalikes, tasks } from "../schema/tasks.ts";

// `search_index` finds tasks by their terms. `search_sample` holds a thinning sample of them, because
// counting a common term's holders in the whole index would take longer as the board grows.

const SAMPLED_WHOLE = 1_000;
/** Every sampled task holds this term, which no text can yield, so its count is the sample's size. */
const EVERY_TASK = "§";
const TASKS_PER_STATEMENT = 100;
const LATEST_PER_TITLE = 3;
/** How far back, in tasks, a title of common words is looked for. */
const TITLE_WINDOW = 20_000;
const RECENT_MS = 30 * 86_400_000;

export type Worded = Wording & { id: number; labels: string[] };
export type Candidate = Wording & Pick<TaskRow, "id" | "status" | "dedupKey" | "project" | "input">;

/** How many ids were passed over after restores. Without them, an id tells how many tasks came before. */
const SKIPPED = "(select skippedTaskIds from board)";
const ORDINAL = `iif(value ->> 0 > ${SKIPPED}, (value ->> 0) - ${SKIPPED}, value ->> 0)`;
const IS_SAMPLED = raw(`${ORDINAL} % ((${ORDINAL} - 1) / ${SAMPLED_WHOLE} + 1) = 0`);

/** A label as one term that no text can yield. Two labels may share one, so a match is only a candidate. */
function labelTerm(label: string): string {
  return EVERY_TASK + fingerprint(label).replace(/[-_]/g, "");
}

function inStatements(rows: unknown[], head: SQL, where = raw("1")): SQL[] {
  const count = Math.ceil(rows.length / TASKS_PER_STATEMENT);
  const chunk = (index: number): unknown[] =>
    rows.slice(index * TASKS_PER_STATEMENT, (index + 1) * TASKS_PER_STATEMENT);
  return Array.from(
    { length: count },
    (_, index) => sql`${head} from json_each(${asJson(chunk(index))}) where ${where}`,
  );
}

/** Indexes new tasks, or indexes tasks anew. */
export function indexWrites(tasks: Worded[]): SQL[] {
  const found = tasks.map((task) => ({ id: task.id, labels: task.labels.map(labelTerm), ...taskTerms(task) }));
  const index = found.map(({ id, title, outcome, labels }) => [
    id,
    title.join(" "),
    outcome.join(" "),
    labels.join(" "),
  ]);
  const sample = found.map(({ id, title, outcome }) => [id, unique([EVERY_TASK, ...title, ...outcome]).join(" ")]);
  return [
    ...inStatements(
      index,
      sql`replace into search_index (rowid, title, outcome, labels) select value ->> 0, value ->> 1, value ->> 2, value ->> 3`,
    ),
    ...inStatements(sample, sql`replace into search_sample (rowid, terms) select value ->> 0, value ->> 1`, IS_SAMPLED),
  ];
}

export function frequencies(asked: string[]): Query<Frequencies> {
  const rows = plainRows<{ tasks: number | null; holders: string }>(
    sql`select (select iif(id > ${raw(SKIPPED)}, id - ${raw(SKIPPED)}, id) from (select max(id) as id from tasks)) as tasks, json_group_object(v.term, v.doc) as holders
      from json_each(${asJson([EVERY_TASK, ...asked])}) j cross join search_terms v on v.term = j.value`,
  );
  return mapQuery(rows, ([row]) => {
    const holders = new Map<string, number>(Object.entries(JSON.parse(row?.holders ?? "{}")));
    return { tasks: row?.tasks ?? 0, sampled: holders.get(EVERY_TASK) ?? 0, holders };
  });
}

function quoted(list: string[], joint: "AND" | "OR"): string {
  return list.map((term) => `"${term}"`).join(` ${joint} `);
}

/** The open or recently done tasks of these projects that these searches find, about `perSearch` for each. */
export function candidates(
  searches: Search[],
  perSearch: number,
  now: number,
  projects: (string | null)[],
): Query<Candidate[]> {
  const wanted = sql`${current(now)} and coalesce(t.project, '') in (${each(projects.map((name) => name ?? ""))})`;
  const ranked = searches.flatMap(({ anyOf }) => (anyOf.length > 0 ? quoted(anyOf, "OR") : []));
  const titles = searches.flatMap((search) => search.titles.map((list) => `title : (${quoted(list, "AND")})`));
  // More are ranked than are kept, since some will be long finished.
  const best = sql`select json_group_array(id) from (select t.id from
    (select rowid as id from search_index where search_index match q.value and rank match 'bm25(3, 1)' order by rank limit ${perSearch * 3}) r
    cross join tasks t on t.id = r.id where ${wanted} limit ${perSearch})`;
  const latest = sql`select json_group_array(id) from (select rowid as id from search_index
    where search_index match q.value and rowid > (select max(id) from tasks) - ${raw(SKIPPED)} - ${TITLE_WINDOW} order by rowid desc limit ${LATEST_PER_TITLE})`;
  return rowsOf(
    tasks,
    sql`select t.id, t.title, substr(t.outcome, 1, ${SEARCHED_CHARS}) as outcome, t.status, t.dedupKey, t.project, t.input from tasks t
    where t.id in (select j.value from json_each(${asJson(unique(ranked))}) q cross join json_each((${best})) j
      union all select j.value from json_each(${asJson(unique(titles))}) q cross join json_each((${latest})) j)
    and ${wanted}`,
  );
}

function current(now: number): SQL {
  return sql`(t.finishedAt is null or (+t.status = 'done' and t.finishedAt > ${now - RECENT_MS}))`;
}

/** An FTS query for the tasks that carry these labels and hold every word, the last of which may be unfinished. */
export function matchingAll(text: string, labels: string[]): string | undefined {
  const wanted = unique(terms(text));
  // The lone character that ends a run of pairs may begin a pair in the task.
  const unfinished = (term: string): boolean => term === wanted.at(-1) || /^\P{ASCII}$/u.test(term);
  const words = wanted.map((term) => `"${term}"${unfinished(term) ? " *" : ""}`);
  return [...words, ...labels.map((label) => `"${labelTerm(label)}"`)].join(" AND ") || undefined;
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
