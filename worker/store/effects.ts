import { eq, inArray, type SQL, sql } from "drizzle-orm";
import { keyFreed } from "../rules/effects.ts";
import type { EffectRow } from "../rules/model.ts";
import { inProject } from "./projects/settings.ts";
import {
  allOf,
  asJson,
  assignments,
  build,
  commas,
  each,
  first,
  insertRows,
  type Query,
  raw,
  rowsOf,
  run,
  select,
} from "./query.ts";
import { effects } from "./schema/work.ts";

const HOLDS_KEY = raw("onceKey is not null and happened is not 0");
export const UNSETTLED = "onceKey is not null and happened is null";
export const NEWEST_EFFECT = raw("(select max(id) from effects)");

/** The unsettled effects of other tasks, under whose keys the task `t` was refused. */
export const AWAITED_EFFECTS = `select e.id, e.taskId from refused_effects r cross join effects e on e.id = r.effectId
  where r.taskId = t.id and +e.taskId != t.id and +e.happened is null`;

export function effectsById(ids: number[]): Query<EffectRow[]> {
  return select(
    build
      .select()
      .from(effects)
      .where(inArray(effects.id, sql`(${each(ids)})`)),
  );
}

/** An effect whose task was pruned, or was lost in a restore. */
export function keptEffect(id: number): Query<EffectRow | undefined> {
  return first(rowsOf(effects, sql`select * from kept_effects where id = ${id}`));
}

/** One that did not happen is forgotten, which frees its key. */
export function storeKeptSettlement({ id, happened, result, settledAt, settledBy }: EffectRow): SQL {
  if (!happened) return sql`delete from kept_effects where id = ${id}`;
  return sql`update kept_effects set ${commas(assignments(effects, { happened, result, settledAt, settledBy }))} where id = ${id}`;
}

export function taskOfEffect(id: number): SQL {
  return sql`select taskId from effects where id = ${id}`;
}

/** The effect that holds a once-only key. `key` is an expression. */
export function keyHolder(key: SQL): Query<EffectRow | undefined> {
  const statement = sql`select * from kept_effects where onceKey = ${key}
    union all select * from effects where onceKey = ${key} and ${HOLDS_KEY}`;
  return first(rowsOf(effects, statement));
}

export function givenKey(key: string | null | undefined): SQL {
  return sql`${key ?? null}`;
}

export function keyOfEffect(id: number): SQL {
  return sql`(select onceKey from effects where id = ${id})`;
}

export function insertEffect(effect: Omit<EffectRow, "id">): SQL[] {
  return insertRows(effects, [effect]);
}

export function insertRefusal(taskId: number, effectId: number): SQL[] {
  return [
    sql`insert or ignore into refused_effects (taskId, effectId) select ${taskId}, id from effects where id = ${effectId}`,
  ];
}

export function effectsUnchanged(loaded: EffectRow[]): SQL {
  return sql`not exists (select 1 from json_each(${asJson(loaded.map(({ id, happened }) => [id, happened]))}) j
    cross join effects e on e.id = j.value ->> 0 where e.happened is not j.value ->> 1)`;
}

export function storeSettlement({ id, taskId, onceKey, happened, result, settledAt, settledBy }: EffectRow): SQL[] {
  const stored = run(build.update(effects).set({ happened, result, settledAt, settledBy }).where(eq(effects.id, id)));
  if (happened || onceKey === null) return [stored];
  // Whoever was refused its key must not finish in the belief that the change was made.
  const reason = keyFreed(onceKey);
  return [
    stored,
    sql`update allocations set rev = rev + 1, rereadReason = coalesce(rereadReason || ' ', '') || ${reason}
      where endedAt is null and instr(coalesce(rereadReason, ''), ${reason}) = 0
      and taskId in (select taskId from refused_effects where effectId = ${id} and taskId != ${taskId})`,
  ];
}

export function effectPage(
  filter: { project?: string; taskId?: number; onceKey?: string; unsettled?: boolean; after: number },
  limit: number,
): Query<EffectRow[]> {
  const { taskId, onceKey, unsettled, after } = filter;
  const where = allOf(
    sql`id > ${after}`,
    inProject("effects.taskId", filter.project),
    taskId !== undefined && sql`taskId = ${taskId}`,
    onceKey !== undefined && sql`onceKey = ${onceKey}`,
    unsettled !== undefined && raw(unsettled ? UNSETTLED : `not (${UNSETTLED})`),
  );
  const index = raw(unsettled ? "indexed by effects_unsettled" : "");
  const kept = onceKey === undefined ? raw("") : sql`union select * from kept_effects effects where ${where}`;
  return rowsOf(effects, sql`select * from effects ${index} where ${where} ${kept} order by id limit ${limit}`);
}

export function unsettledCount(taskId: number, count: number): SQL {
  return sql`(select count(*) from effects indexed by effects_unsettled where taskId = ${taskId} and ${raw(UNSETTLED)}) = ${count}`;
}
