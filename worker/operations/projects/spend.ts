import { fromMicroUsd, toMicroUsd } from "../../protocol/money.ts";
import { SPEND_BOUNDS, type SpendRow, type SpentToday } from "../../protocol/operations/projects.ts";
import type { DailyBudget } from "../../protocol/projects.ts";
import { dateOf, dayAround } from "../../rules/projects/days.ts";
import { stopWaits } from "../../rules/projects/stops.ts";
import { refuseField } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import type { Handler } from "../../runtime/handler.ts";
import { ensureProjects, settingsByName } from "../../store/projects/settings.ts";
import { dailyCounters, QUARTER_MS, type SpendSum, spendSums } from "../../store/projects/spend.ts";

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 30;

export const reportSpend: Handler<"reportSpend"> = async (ctx, { spent, project }) => {
  const names = project === undefined ? [] : [project];
  const draft = ctx.draft({ tasks: [], allocations: [], ...(await ctx.load({ projects: settingsByName(names) })) });
  const waitingOn = stopWaits(ctx.session.stops, project ?? null, ctx.now).filter(
    ({ gate }) => gate === "daily_budget",
  );
  const amount = { tokens: spent?.tokens ?? 0, microUsd: toMicroUsd(spent?.usd ?? 0) };
  if (amount.tokens + amount.microUsd === 0) return { waitingOn };
  draft.charges.push({ taskId: null, project: project ?? null, ...amount });
  draft.log("spend.reported", null, {
    project: project ?? null,
    tokens: amount.tokens,
    usd: fromMicroUsd(amount.microUsd),
  });
  return ctx.commit(draft, { waitingOn }, { writes: ensureProjects(names) });
};

function addUp(sums: SpendSum[]): { tokens: number; usd: number } {
  const total = (field: "tokens" | "microUsd"): number => sums.reduce((sum, row) => sum + row[field], 0);
  return { tokens: total("tokens"), usd: fromMicroUsd(total("microUsd")) };
}

function byDay(quarters: SpendSum[], timeZone: string | undefined): SpendRow[] {
  const inOrder = quarters.toSorted((a, b) => Number(a.key) - Number(b.key));
  const days = Map.groupBy(inOrder, ({ key }) => dayAround(Number(key), timeZone).start);
  return [...days].map(([start, sums]) => ({ key: dateOf(dayAround(start, timeZone), timeZone), ...addUp(sums) }));
}

export const getSpend: Handler<"getSpend"> = async (ctx, { by = "day", project, ...input }) => {
  const until = input.until === undefined ? ctx.now + 1 : Date.parse(input.until);
  const asked = input.since === undefined ? until - DEFAULT_DAYS * DAY_MS : Date.parse(input.since);
  const tooLong = until - asked > SPEND_BOUNDS.days * DAY_MS;
  const period = { since: tooLong ? until : asked - (asked % QUARTER_MS), until, project };
  const { sums, total, counters } = await ctx.load({
    sums: spendSums(period, by, by === "day" ? undefined : SPEND_BOUNDS.rows),
    total: spendSums(period),
    counters: dailyCounters(),
  });
  if (tooLong) refuseField("over_limit", "since", `a period may span ${SPEND_BOUNDS.days} days.`);
  if (asked > until) refuseField("invalid", "since", "must not be after until.");

  const shown = counters.filter((counter) => project === undefined || ["", project].includes(counter.project));
  const names = shown.flatMap((counter) => counter.project || []);
  const { settings } = names.length > 0 ? await ctx.load({ settings: settingsByName(names) }) : { settings: undefined };
  const budgetOf = (name = ""): DailyBudget | null | undefined =>
    name ? settings?.get(name)?.dailyBudget : ctx.policy.dailyBudget;
  const today = shown.map((counter): SpentToday => {
    const { timeZone, ...cap } = budgetOf(counter.project) ?? {};
    const current = counter.until > ctx.now;
    return {
      project: counter.project || null,
      ...{ tokens: current ? counter.tokens : 0, usd: current ? fromMicroUsd(counter.microUsd) : 0 },
      ...{ cap, until: iso(dayAround(ctx.now, timeZone).end) },
    };
  });
  const rows =
    by === "day"
      ? byDay(sums, input.timeZone ?? (budgetOf(project) ?? budgetOf())?.timeZone)
      : sums.map((sum) => ({ key: sum.key ? String(sum.key) : null, title: sum.title ?? undefined, ...addUp([sum]) }));
  return { rows, total: addUp(total), today };
};
