import { type SQL, sql } from "drizzle-orm";
import type { PlannedTask } from "../../protocol/operations/work.ts";
import type { Input } from "../../protocol/table.ts";
import { FINAL_STATUSES, OPEN_STATUSES, type Status } from "../../protocol/tasks.ts";
import type { TaskRow } from "../../rules/model.ts";
import { terms } from "../../rules/tasks/terms.ts";
import type { Blockers } from "../../rules/tasks/waiting.ts";
import { allOf, asJson, each, first, int, mapQuery, type Query, raw, rowsOf } from "../query.ts";
import { tasks } from "../schema/tasks.ts";
import { type Claim, carriesLabels } from "../work/claims.ts";
import { BLOCKERS } from "./gates.ts";
import { matchingAll } from "./search.ts";

export type GatedTask = TaskRow & { blockers: Blockers };

const FEW_TASKS = 1_000;
const SAMPLED_PER_STATUS = 3;
/** A sample looks at this many tasks for those with a claim's labels and project. */
const TASKS_SEEN = 100;

export function gatedTasks(ids: SQL, order = "t.id"): Query<GatedTask[]> {
  const rows = rowsOf<TaskRow & { blockers: string }>(
    tasks,
    sql`select t.*, ${raw(BLOCKERS)} as blockers from tasks t where t.id in (${ids}) order by ${raw(order)}`,
  );
  return mapQuery(rows, (found) => found.map((row) => ({ ...row, blockers: JSON.parse(row.blockers) })));
}

export function gatedTask(id: number): Query<GatedTask | undefined> {
  return first(gatedTasks(sql`${id}`));
}

/** The statuses that a filter lets through, or undefined for any. */
function statusesOf({ status, open }: Input<"listTasks">): readonly Status[] | undefined {
  const named = status && [...new Set([status].flat())];
  if (open === undefined) return named;
  return [...(open ? OPEN_STATUSES : FINAL_STATUSES)].filter((one) => named?.includes(one) ?? true);
}

function hasStatus(statuses: readonly Status[] | undefined): SQL | undefined {
  return statuses && raw(`t.status in (${statuses.map((status) => `'${status}'`)})`);
}

export function taskPage(filter: Input<"listTasks">, after: number | undefined, limit: number): Query<GatedTask[]> {
  const { assignee, label, parent, project, q } = filter;
  const statuses = statusesOf(filter);
  const newest = filter.order === "newest";
  const direction = newest ? "desc" : "asc";
  const text = q?.trim() ?? "";
  const match = matchingAll(text, label === undefined ? [] : [label]);
  const group = (among = statuses): SQL => allOf(hasStatus(among), parent !== undefined && sql`t.parent = ${parent}`);
  const page = (source: string, place: string, size: SQL, among = statuses): SQL => {
    const where = allOf(
      after !== undefined && sql`${raw(`${place} ${newest ? "<" : ">"}`)} ${int(after)}`,
      group(among),
      project !== undefined && sql`t.project = ${project}`,
      assignee !== undefined && sql`t.assignee = ${assignee}`,
      label !== undefined && carriesLabels([label]),
      match !== undefined && sql`search_index match ${match}`,
      // Text without a word, such as an emoji, is looked for in titles as it stands.
      text !== "" && terms(text).length === 0 && sql`instr(t.title, ${text}) > 0`,
    );
    return sql`select id from (select t.id from ${raw(source)} where ${where} order by ${raw(`${place} ${direction}`)} limit ${size})`;
  };
  // The index has each status's tasks in order, so a page of each holds the page of them all.
  const merged = (source: string, size: SQL): SQL => {
    if (!statuses || statuses.length < 2) return page(source, "t.id", size);
    const pages = statuses.map((status) => page(source, "t.id", int(limit), [status]));
    // D1 takes only five terms in one union.
    const all = pages.reduce((before, next) => sql`select id from (${before}) union all ${next}`);
    return sql`select id from (select id from (${all}) order by id ${raw(direction)} limit ${size})`;
  };
  if (!match) return gatedTasks(merged("tasks t", int(limit)), `t.id ${direction}`);

  // A common word among the few tasks of one status or parent is found from their side, not from the word's.
  const narrowed = statuses !== undefined || parent !== undefined;
  const few = narrowed
    ? sql`(select count(*) from (select 1 from tasks t where ${group()} limit ${FEW_TASKS})) < ${FEW_TASKS}`
    : raw("0");
  const byWords = page(
    "search_index s cross join tasks t on t.id = s.rowid",
    "s.rowid",
    sql`iif(${few}, 0, ${int(limit)})`,
  );
  const byGroup = merged("tasks t cross join search_index s on s.rowid = t.id", sql`iif(${few}, ${int(limit)}, 0)`);
  return gatedTasks(narrowed ? sql`${byWords} union all ${byGroup}` : byWords, `t.id ${direction}`);
}

/** A few open tasks of each status, from which an empty claim learns what the queue waits on. */
export function queueSample({
  taskId,
  labels,
  project,
}: Pick<Claim, "taskId" | "labels" | "project">): Query<GatedTask[]> {
  if (taskId !== undefined) return gatedTasks(sql`${taskId}`);
  if (labels.length > 0) {
    return gatedTasks(sql`select t.id from
      (select rowid as id from search_index where search_index match ${matchingAll("", labels)} order by rowid desc limit ${TASKS_SEEN}) s
      cross join tasks t on t.id = s.id where t.project is ${project} and t.finishedAt is null and +t.status != 'active' and ${carriesLabels(labels)} limit ${SAMPLED_PER_STATUS * 3}`);
  }
  const some = (where: string, index = "tasks_status"): SQL =>
    sql`select id from (select id from (select t.id, t.project from tasks t indexed by ${raw(index)} where ${raw(where)} limit ${TASKS_SEEN})
      where project is ${project} limit ${SAMPLED_PER_STATUS})`;
  const samples = ["queued", "proposed", "verifying", "escalated"].map((status) => some(`t.status = '${status}'`));
  return gatedTasks(
    sql.join([some("t.status = 'queued' and t.blocked = 0", "tasks_ready"), ...samples], raw(" union ")),
  );
}

/** Some open tasks, the queued ones last, since there may be any number of those. */
export function openTasks(limit: number, projects: string[]): Query<PlannedTask[]> {
  const statuses = [...OPEN_STATUSES.filter((status) => status !== "queued"), "queued"];
  return rowsOf(
    tasks,
    sql`select t.id, t.title, t.status, t.parent, t.dependsOn,
        (select agent from allocations indexed by allocations_one_holder where taskId = t.id and endedAt is null) as holder
      from (select o.id from json_each(${asJson(statuses)}) s cross join tasks o indexed by tasks_status on o.status = s.value
        where ${projects.length === 0 ? raw("1") : sql`o.project in (${each(projects)})`} limit ${limit}) o
      cross join tasks t on t.id = o.id order by t.id`,
  );
}
