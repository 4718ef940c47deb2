import { rateAlarms } from "../../rules/mail/chains/alarms.ts";
import { figures } from "../../rules/mail/chains/report.ts";
import { daysToTally, nextReviewAt, weeksToJudge } from "../../rules/mail/chains/review.ts";
import type { Day, Period } from "../../rules/mail/chains/tally.ts";
import { WEEK_MS, weekStart } from "../../rules/mail/chains/tally.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import { attempt } from "../../runtime/attempts.ts";
import type { Call } from "../../runtime/call.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import {
  alarmById,
  alarmIsOpen,
  alarmsIn,
  chainsBehind,
  closeAlarm,
  keysRaised,
  raise,
} from "../../store/mail/alarms.ts";
import { markReviewed, reviewState, storeDays } from "../../store/mail/review.ts";
import { daysOf, tallyQueries } from "../../store/mail/tallies.ts";

const RAISED_AT_ONCE = 20;

/** Raises, as the board, the alarms that these days call for and that are new. Returns whether there were any. */
export async function raiseRateAlarms({ call, now }: Context, period: Period, days: Day[]): Promise<boolean> {
  const due = rateAlarms(period, days, now);
  if (due.length === 0) return false;
  return attempt(call.asBoard(), async (ctx) => {
    const { known } = await ctx.load({ known: keysRaised(due.map(({ key }) => key)) });
    const fresh = due.filter(({ key }) => !known.includes(key)).slice(0, RAISED_AT_ONCE);
    if (fresh.length === 0) return false;
    const chains = await ctx.load(
      Object.fromEntries(fresh.map(({ key, suspects }) => [key, chainsBehind(suspects, now)])),
    );
    const raised = fresh.map((alarm) => ({ ...alarm, chainIds: chains[alarm.key] ?? [] }));
    await ctx.commit(ctx.draft(), {}, { writes: raise(raised, now), repeatable: true, news: () => ({ dueAt: now }) });
    return true;
  });
}

const DEFAULT_WEEKS = 12;

export const chainHealth: Handler<"chainHealth"> = async (ctx, input) => {
  const until = input.until === undefined ? ctx.now + 1 : Date.parse(input.until);
  const since =
    input.since === undefined ? weekStart(until - 1) - (DEFAULT_WEEKS - 1) * WEEK_MS : Date.parse(input.since);
  const period = { since, until: Math.max(since, until) };
  const loaded = await ctx.load({ ...tallyQueries(period, ctx.now), alarms: alarmsIn(period) });
  if (input.until !== undefined && since > until) refuseField("invalid", "since", "must not be after until.");

  // The report never shows a figure over its line without the alarm, whether or not a sweep has run.
  const days = daysOf(loaded);
  const { alarms } = (await raiseRateAlarms(ctx, period, days)) ? await ctx.load({ alarms: alarmsIn(period) }) : loaded;
  return {
    ...figures(period, days),
    alarms: alarms.filter(({ level }) => level === "alarm"),
    notes: alarms.filter(({ level }) => level === "note"),
  };
};

export const dismissAlarm: Handler<"dismissAlarm"> = async (ctx, { id }) => {
  const { alarm } = await ctx.load({ alarm: alarmById(id) });
  if (!alarm) refuse("not_found", `There is no alarm ${id}.`);
  if (alarm.closedAt !== null) return { alarm };
  if (alarm.kind === "held_chain") {
    refuse("wrong_status", `Chain ${alarm.chainIds[0]} still has held mail.`, {
      hint: "Release or drop its mail, which closes this alarm.",
    });
  }
  const draft = ctx.draft();
  draft.log("alarm.dismissed", null, { alarmId: id });
  return ctx.commit(
    draft,
    { alarm: { ...alarm, closedAt: iso(ctx.now) } },
    { requires: [alarmIsOpen(id)], writes: [closeAlarm(id, ctx.now)] },
  );
};

/** The sweep's part in chain health: it stores finished days, and raises alarms though nobody asks. Returns when it is next due. */
export function reviewChains(call: Call): Promise<number | null> {
  return attempt(call.asBoard(), async (ctx) => {
    const { now } = ctx;
    let { state } = await ctx.load({ state: reviewState() });
    const dueAt = nextReviewAt(state);
    if (dueAt === null || dueAt > now) return dueAt;

    const finish = async (writes: ReturnType<typeof storeDays>): Promise<typeof state> => {
      const { read } = await ctx.commitAndRead(
        ctx.draft(),
        {},
        { writes, reads: { state: reviewState() }, repeatable: true },
      );
      return read.state;
    };
    const finished = daysToTally(state, now);
    if (finished) state = await finish(storeDays(daysOf(await ctx.load(tallyQueries(finished, now))), finished.until));
    // Judging waits until a backlog is stored, so that each sweep reads at most a week of mail.
    if (daysToTally(state, now)) return now;

    const weeks = weeksToJudge(now);
    await raiseRateAlarms(ctx, weeks, daysOf(await ctx.load(tallyQueries(weeks, now))));
    return nextReviewAt(await finish([markReviewed(now)]));
  });
}
