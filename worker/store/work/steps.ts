import { type SQL, sql } from "drizzle-orm";
import { SKEW_MS } from "../../rules/clock.ts";
import type { Draft } from "../../rules/draft.ts";
import { HOUR_MS } from "../../rules/work/mutations.ts";
import type { SeenValues } from "../../rules/work/step.ts";
import type { Extras } from "../commit.ts";
import { each, insertRows, mapQuery, plainRows, type Query } from "../query.ts";
import { seenValues } from "../schema/tasks.ts";

/** Which of these marks, and of its watched facts' marks, the task has never seen. */
export function novelty(taskId: SQL, marks: string[]): Query<SeenValues> {
  const statement = sql`select m.mark, m.isFact from (select value as mark, 0 as isFact from (${each(marks)})
      union all select f.mark, 1 from tasks t cross join json_each(t.watchedFacts) w cross join facts f on f.key = w.value where t.id = (${taskId})) m
    where not exists (select 1 from seen_values s where s.taskId = (${taskId}) and s.mark = m.mark)`;
  return mapQuery(plainRows<{ mark: string; isFact: number }>(statement), (rows) => ({
    state: new Set(rows.flatMap(({ mark, isFact }) => (isFact ? [] : mark))),
    facts: rows.flatMap(({ mark, isFact }) => (isFact ? mark : [])),
  }));
}

export function rememberValues(taskId: number, marks: string[]): SQL[] {
  return insertRows(
    seenValues,
    marks.map((mark) => ({ taskId, mark })),
    "insert or ignore",
  );
}

/** Adds to the actor's mutations this hour, and holds the cap against its other allocations' writes. */
export function countMutations(
  { actor, now, policy }: Draft,
  count: number,
): Required<Pick<Extras, "writes" | "ensures">> {
  if (count === 0) return { writes: [], ensures: [] };
  const fresh = sql`windowStartedAt + ${HOUR_MS} <= ${now} or windowStartedAt > ${now + SKEW_MS}`;
  return {
    writes: [
      sql`update agents set windowMutations = iif(${fresh}, 0, windowMutations) + ${count}, windowStartedAt = iif(${fresh}, ${now}, windowStartedAt)
        where name = ${actor.name}`,
    ],
    ensures: [sql`(select windowMutations from agents where name = ${actor.name}) <= ${policy.mutationsPerHour}`],
  };
}
