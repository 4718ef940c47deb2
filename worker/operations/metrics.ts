import { OVERVIEW_BOUNDS } from "../protocol/limits.ts";
import { ATTENTION_COUNTED, metricsText } from "../rules/metrics.ts";
import type { Handler } from "../runtime/handler.ts";
import { askersOf } from "../runtime/presence.ts";
import { attentionSamples } from "../store/attention/list.ts";
import type { Checkpoint, EventSum } from "../store/metrics.ts";
import { checkpoint, openTaskSamples, storeCheckpoint, sumsSinceCheckpoint } from "../store/metrics.ts";

/** Scrapes read this many events again and again before one of them saves its sums. */
const EVENTS_PER_CHECKPOINT = 50;

function advance(from: Checkpoint, sums: EventSum[]): Checkpoint {
  const totals = { ...from.totals };
  for (const { name, events, tokens, microUsd } of sums) {
    for (const [counter, amount] of Object.entries({ [name]: events, tokens, microUsd }))
      totals[counter] = (totals[counter] ?? 0) + amount;
  }
  return { seq: Math.max(from.seq, ...sums.map(({ lastSeq }) => lastSeq)), totals };
}

/** The counters are sums over the event log, so the work that they count pays nothing for them. */
export const getMetrics: Handler<"getMetrics"> = async (ctx) => {
  const { from, sums, statuses } = await ctx.load({
    from: checkpoint(),
    sums: sumsSinceCheckpoint(OVERVIEW_BOUNDS.scrapedEvents),
    statuses: openTaskSamples(ctx.now),
  });
  const attention = Object.values(
    await ctx.load(attentionSamples(ctx.now, await askersOf(ctx.services), ATTENTION_COUNTED)),
  ).flat();
  const reached = advance(from, sums);
  const summed = sums.reduce((count, { events }) => count + events, 0);
  if (summed >= EVENTS_PER_CHECKPOINT && !ctx.session.backupState.freeze)
    await ctx.commit(ctx.draft(), {}, { writes: [storeCheckpoint(reached)], repeatable: true });
  const current = reached.seq >= ctx.session.head;
  const { now, policy } = ctx;
  return { text: metricsText({ now, paused: policy.paused, statuses, attention, totals: reached.totals, current }) };
};
