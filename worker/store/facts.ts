import { and, eq, gt, gte, lt, type SQL, sql } from "drizzle-orm";
import type { Facts } from "../rules/model.ts";
import { build, each, first, insertRows, mapQuery, type Query, rowsOf, select } from "./query.ts";
import { facts } from "./schema/work.ts";

export type FactRow = typeof facts.$inferSelect;

export interface CheckedFacts {
  values: Facts;
  /** True while no fact among those asked for has changed or arrived. */
  unchanged: SQL | undefined;
}

type Found = Omit<FactRow, "mark"> & { mark: string | null };

/** The facts that these tasks' checks name. */
export function checkedFacts(taskIds: SQL): Query<CheckedFacts> {
  const statement = sql`select k.value as key, f.mark, f.value from tasks t cross join json_each(t.checkedFacts) k
    left join facts f on f.key = k.value where t.id in (${taskIds})`;
  return mapQuery(rowsOf<Found>(facts, statement), (rows) => {
    const present = rows.filter((row): row is FactRow => row.mark !== null);
    const unchanged = sql`not exists (select 1 from facts where key in (${each(rows.map(({ key }) => key))})
      and mark not in (${each(present.map(({ mark }) => mark))}))`;
    return {
      values: new Map(present.map(({ key, value }) => [key, value])),
      unchanged: rows.length > 0 ? unchanged : undefined,
    };
  });
}

export function factByKey(key: string): Query<FactRow | undefined> {
  return first(select(build.select().from(facts).where(eq(facts.key, key))));
}

export function factVersionIs(key: string, version: number | null): SQL {
  return sql`(select version from facts where key = ${key}) is ${version}`;
}

/** Stores a fact, and makes the verifications that wait for it due. */
export function storeFact(fact: FactRow): SQL[] {
  return [
    ...insertRows(facts, [fact], "insert or replace"),
    sql`update tasks set rev = rev + 1, judgeAt = 0 where id in (select id from tasks t indexed by tasks_fact_waits
      where status = 'verifying' and checkedFacts != '[]' and exists (select 1 from json_each(t.checkedFacts) where value = ${fact.key}))`,
  ];
}

export function factPage(filter: { prefix?: string; after?: string }, limit: number): Query<FactRow[]> {
  const { prefix, after } = filter;
  const where = and(
    prefix === undefined ? undefined : and(gte(facts.key, prefix), lt(facts.key, `${prefix}\u{10FFFF}`)),
    after === undefined ? undefined : gt(facts.key, after),
  );
  return select(build.select().from(facts).where(where).orderBy(facts.key).limit(limit));
}
