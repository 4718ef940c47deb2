import { type SQL, sql } from "drizzle-orm";
import { taskTerms, terms, type Wording } from "../../rules/tasks/terms.ts";
import { fingerprint, unique } from "../../rules/values.ts";
import { asJson, raw } from "../query.ts";

// `search_index` finds tasks by their terms. `search_sample` holds a thinning sample of them, because
// counting a common term's holders in the whole index would take longer as the board grows.

const SAMPLED_WHOLE = 1_000;
/** Every sampled task holds this term, which no text can yield, so its count is the sample's size. */
export const EVERY_TASK = "§";
const TASKS_PER_STATEMENT = 100;

export type Worded = Wording & { id: number; labels: string[] };

/** How many ids were passed over after restores. Without them, an id tells how many tasks came before. */
export const SKIPPED = "(select skippedTaskIds from board)";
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

/** An FTS query for the tasks that carry these labels and hold every word, the last of which may be unfinished. */
export function matchingAll(text: string, labels: string[]): string | undefined {
  const wanted = unique(terms(text));
  // The lone character that ends a run of pairs may begin a pair in the task.
  const unfinished = (term: string): boolean => term === wanted.at(-1) || /^\P{ASCII}$/u.test(term);
  const words = wanted.map((term) => `"${term}"${unfinished(term) ? " *" : ""}`);
  return [...words, ...labels.map((label) => `"${labelTerm(label)}"`)].join(" AND ") || undefined;
}
