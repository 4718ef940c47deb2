import { and, gt, type SQL, sql } from "drizzle-orm";
import { DEFAULT_SETTINGS, type Project, type ProjectSettings } from "../../protocol/projects.ts";
import { asJson, build, each, mapQuery, type Query, raw, run, select } from "../query.ts";
import { projects } from "../schema/projects.ts";

/** Moves the board's `rev`, which aborts every commit that was decided under the old settings. */
const SETTINGS_CHANGED = raw("update board set rev = rev + 1");

export function settingsByName(names: string[]): Query<Map<string, ProjectSettings>> {
  if (names.length === 0) return { decode: () => new Map() };
  const rows = select(
    build
      .select()
      .from(projects)
      .where(sql`${projects.name} in (${each(names)})`),
  );
  return mapQuery(rows, (found) => new Map(found.map(({ name, settings }) => [name, settings])));
}

/** `within` is an expression for a JSON list of names, which allows all when it is empty. */
export function projectPage(after: string, within: SQL, limit: number): Query<Project[]> {
  const allowed = sql`(${within} = '[]' or ${projects.name} in (select value from json_each(${within})))`;
  const rows = select(
    build
      .select()
      .from(projects)
      .where(and(gt(projects.name, after), allowed))
      .orderBy(projects.name)
      .limit(limit),
  );
  return mapQuery(rows, (found) => found.map(({ name, settings }) => ({ name, ...settings })));
}

export function storeSettings(name: string, settings: ProjectSettings): SQL[] {
  const upsert = build
    .insert(projects)
    .values({ name, settings })
    .onConflictDoUpdate({ target: projects.name, set: { settings } });
  return [run(upsert), SETTINGS_CHANGED];
}

/** A project comes to be when a task names it. */
export function ensureProjects(names: string[]): SQL[] {
  if (names.length === 0) return [];
  return [
    sql`insert or ignore into projects (name, settings) select value, ${asJson(DEFAULT_SETTINGS)} from (${each(names)})`,
  ];
}

/** True when `taskId`, an expression, names a task of this project. Undefined when no project is asked for. */
export function inProject(taskId: string, project: string | undefined): SQL | undefined {
  if (project === undefined) return undefined;
  return sql`(select p.project from tasks p where p.id = ${raw(taskId)}) = ${project}`;
}

/** Makes every holder in a project, or on the whole board, re-read. */
export function demandRereadsIn(project: string | undefined): SQL {
  return sql`update allocations indexed by allocations_expiry set rev = rev + 1, rereadReason = 'The house rules have changed.'
    where endedAt is null and ${inProject("allocations.taskId", project) ?? raw("1")}`;
}
