import { and, eq, gte, lt, type SQL, sql } from "drizzle-orm";
import { toMicroUsd } from "../../protocol/money.ts";
import type { DailyBudget } from "../../protocol/projects.ts";
import type { Charge, Draft } from "../../rules/draft.ts";
import { dayAround } from "../../rules/projects/days.ts";
import { settingsOf } from "../../rules/projects/settings.ts";
import { build, int, type Query, raw, run, select } from "../query.ts";
import { dailySpend, spend } from "../schema/projects.ts";

export const QUARTER_MS = 15 * 60_000;

/** An expression for the JSON of every `Stop`, some of which may be of a day that has ended. */
export const STOPS = `(select json_group_array(json_object('project', nullif(project, ''), 'until', until)) from (
  select project, until from daily_spend indexed by daily_spend_reached where reachedAt is not null
  union all select name, null from projects indexed by projects_paused where settings ->> 'paused'))`;

/** True while neither the board's daily budget nor the project's is spent. */
export function withinDailyBudgets(project: string | null, now: number): SQL {
  return sql`not exists (select 1 from daily_spend where project in ('', ${project}) and reachedAt is not null and until > ${now})`;
}

/** True when no pause of its project and no daily budget holds the task `t`. */
export function notStopped(now: number): SQL {
  return sql`not exists (select 1 from daily_spend d where d.project in ('', t.project) and d.reachedAt is not null and d.until > ${now})
    and not exists (select 1 from projects p where p.name = t.project and p.settings ->> 'paused')`;
}

function markReached(project: string, now: number): SQL {
  return sql`update daily_spend set reachedAt = ${now}
    where project = ${project} and reachedAt is null and (tokens >= capTokens or microUsd >= capMicroUsd)`;
}

function countToday(project: string, budget: DailyBudget | null, { tokens, microUsd }: Charge, now: number): SQL[] {
  if (!budget) return [];
  const { end } = dayAround(now, budget.timeZone);
  // A clock that lags at midnight adds to the new day, and does not bring the old one back.
  const counting = sql`until between ${end} and ${end + 26 * 3_600_000}`;
  return [
    sql`update daily_spend set tokens = iif(${counting}, tokens, 0) + ${int(tokens)}, microUsd = iif(${counting}, microUsd, 0) + ${int(microUsd)},
      reachedAt = iif(${counting}, reachedAt, null), until = iif(${counting}, until, ${end}) where project = ${project}`,
    markReached(project, now),
  ];
}

/** Books a draft's spend, and counts it against each daily budget. */
export function spendWrites(draft: Draft): SQL[] {
  const { now, policy } = draft;
  return draft.charges.flatMap((charge) => [
    sql`insert into spend (at, taskId, agent, project, tokens, microUsd)
      values (${now - (now % QUARTER_MS)}, ${charge.taskId ?? 0}, ${draft.actor.name}, ${charge.project ?? ""}, ${charge.tokens}, ${charge.microUsd})
      on conflict do update set tokens = tokens + excluded.tokens, microUsd = microUsd + excluded.microUsd`,
    ...countToday("", policy.dailyBudget, charge, now),
    ...countToday(charge.project ?? "", settingsOf(draft, charge.project).dailyBudget, charge, now),
  ]);
}

/** Sets a daily budget's counter to what the day has cost so far. `project` is empty for the board. */
export function resetDailySpend(project: string, budget: DailyBudget | null, now: number): SQL[] {
  const forget = run(build.delete(dailySpend).where(eq(dailySpend.project, project)));
  if (!budget) return [forget];
  const { start, end } = dayAround(now, budget.timeZone);
  const capMicroUsd = budget.usd === undefined ? null : toMicroUsd(budget.usd);
  return [
    forget,
    sql`insert into daily_spend (project, capTokens, capMicroUsd, until, tokens, microUsd)
      select ${project}, ${budget.tokens ?? null}, ${capMicroUsd}, ${end}, total(tokens), total(microUsd)
      from spend where at >= ${start} and at < ${end} and ${project} in ('', project)`,
    markReached(project, now),
  ];
}

export function dailyCounters(): Query<(typeof dailySpend.$inferSelect)[]> {
  return select(build.select().from(dailySpend).orderBy(dailySpend.project));
}

export interface SpendFilter {
  since: number;
  until: number;
  project?: string;
}

export interface SpendSum {
  key: string | number;
  title: string | null;
  tokens: number;
  microUsd: number;
}

const GROUPS = { day: spend.at, project: spend.project, agent: spend.agent, task: spend.taskId };

/** The period's spend in groups, dearest first, or in one sum. A day is left as its quarters of an hour. */
export function spendSums(
  { since, until, project }: SpendFilter,
  by?: keyof typeof GROUPS,
  limit = -1,
): Query<SpendSum[]> {
  const key = by ? GROUPS[by] : raw("''");
  const fields = {
    key: sql<string | number>`${key}`.as("key"),
    title: sql<string | null>`${raw(by === "task" ? "(select title from tasks where id = spend.taskId)" : "null")}`.as(
      "title",
    ),
    tokens: sql<number>`total(${spend.tokens})`.as("sumTokens"),
    microUsd: sql<number>`total(${spend.microUsd})`.as("sumMicroUsd"),
  };
  const where = and(
    gte(spend.at, since),
    lt(spend.at, until),
    project === undefined ? undefined : eq(spend.project, project),
  );
  return select(
    build.select(fields).from(spend).where(where).groupBy(raw("1")).orderBy(raw("4 desc, 3 desc, 1")).limit(limit),
  );
}
