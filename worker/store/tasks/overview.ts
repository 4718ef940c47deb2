import { type SQL, sql } from "drizzle-orm";
import { OVERVIEW_BOUNDS } from "../../protocol/limits.ts";
import type { GraphTask } from "../../protocol/operations/tasks.ts";
import { type Status, status } from "../../protocol/tasks.ts";
import { inProject } from "../projects/settings.ts";
import { notStopped } from "../projects/spend.ts";
import { asJson, jsonScalar, mapQuery, plainRows, type Query, raw, scalar } from "../query.ts";
import { passesLiveGates } from "./gates.ts";
import { queueOrder, ready } from "./queue.ts";

const { counted, graphTasks, readyTasks } = OVERVIEW_BOUNDS;

export function statusCounts(project?: string): Query<Record<Status, number>> {
  const own = project === undefined ? raw("") : sql`and project = ${project}`;
  return jsonScalar(sql`(select json_group_object(s.value, (select count(*) from
    (select 1 from tasks indexed by tasks_status where status = s.value ${own} limit ${counted}))) from json_each(${asJson(status.options)}) s)`);
}

/** How many tasks at the front of the queue pass their own gates. The board's are for the caller to judge. */
export function readyCount(now: number, project?: string): Query<number> {
  const own = project === undefined ? raw("") : sql`and project = ${project}`;
  return scalar(sql`(select count(*) from (select id from tasks indexed by tasks_ready where ${raw(ready())} ${own}
    order by ${raw(queueOrder())} limit ${readyTasks}) front cross join tasks t on t.id = front.id
    where coalesce(t.notBefore, 0) <= ${now} and ${notStopped(now)} and ${raw(passesLiveGates())})`);
}

export function lastWorkGrantedAt(project?: string): Query<number | null> {
  return scalar(
    sql`(select max(startedAt) from (select startedAt, kind, taskId from allocations order by id desc limit ${readyTasks}) l
      where kind = 'work' and ${inProject("l.taskId", project) ?? raw("1")})`,
  );
}

/** A subquery's first ids, as a table. A recursive step would otherwise queue every child of a huge goal. */
function some(ids: string): SQL {
  return raw(`json_each((select json_group_array(id) from (${ids} limit ${graphTasks})))`);
}

/** What the ancestors of the task with this id depend on. */
function inheritedBy(id: string): string {
  return `select distinct d.dependsOn as id from (with recursive up(id) as (select parent from tasks where id = ${id}
    union select p.parent from up cross join tasks p on p.id = up.id) select id from up) up cross join dependencies d on d.taskId = up.id`;
}

/** The tasks around a goal, nearest first, with one more than is shown. `projects` is a JSON list that confines titles, or is empty. */
export function goalGraph(id: number, projects: SQL): Query<GraphTask[]> {
  const rows = plainRows<Omit<GraphTask, "dependsOn" | "inherited"> & Record<"dependsOn" | "inherited", string>>(
    sql`with recursive near(id) as (select cast(${id} as integer)
        union select j.value from near cross join ${some("select c.id from tasks c indexed by tasks_parent where c.parent = near.id")} j
        union select d.dependsOn from near cross join dependencies d on d.taskId = near.id
        union select j.value from near cross join ${some(inheritedBy("near.id"))} j
        union select t.duplicateOf from near cross join tasks t on t.id = near.id where t.duplicateOf is not null
        limit ${graphTasks + 1}),
      shown(id) as (select id from near union all
        select taskId from dependencies where dependsOn = ${id} and taskId not in near limit ${graphTasks + 1})
    select t.id, iif(${projects} = '[]' or t.project in (select value from json_each(${projects})), t.title, 'A task outside your projects') as title,
      t.status, t.parent, t.dependsOn, t.duplicateOf,
      (select json_group_array(id) from (${raw(inheritedBy("t.id"))} limit ${graphTasks})) as inherited
    from shown cross join tasks t on t.id = shown.id`,
  );
  return mapQuery(rows, (found) =>
    found.map((row) => ({ ...row, dependsOn: JSON.parse(row.dependsOn), inherited: JSON.parse(row.inherited) })),
  );
}
