import type { SQL } from "drizzle-orm";
import { fromMicroUsd } from "../../protocol/money.ts";
import type { Tally } from "../../protocol/operations/log.ts";
import type { Input } from "../../protocol/table.ts";
import { refuseField } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import {
  boundedStart,
  firstEventAt,
  lastFinished,
  positionSince,
  type TallyRow,
  tallies,
} from "../../store/log/activity.ts";
import { cursorPosition, LOG_START, position, standingOf } from "../../store/log/events.ts";
import { scalar } from "../../store/query.ts";
import { expectPosition } from "./events.ts";

const STARTS = ["after", "cursor", "since"] as const;

function startOf(ctx: Context, { after, cursor, since }: Input<"getActivity">): SQL {
  if (cursor !== undefined) return cursorPosition(ctx.me, cursor);
  if (since !== undefined) return positionSince(Date.parse(since));
  return after === undefined ? LOG_START : position(after);
}

function addUp(rows: TallyRow[]): Tally {
  const sum = (field: Exclude<keyof TallyRow, "actor">): number => rows.reduce((total, row) => total + row[field], 0);
  return {
    ...{ proposed: sum("proposed"), done: sum("done"), escalated: sum("escalated") },
    ...{ steps: sum("steps"), noops: sum("noops"), tokens: sum("tokens"), usd: fromMicroUsd(sum("microUsd")) },
  };
}

export const getActivity: Handler<"getActivity"> = async (ctx, input) => {
  const from = startOf(ctx, input);
  const { start, cut, known } = await ctx.load({
    start: scalar<number>(from),
    cut: boundedStart(from, input.through),
    known: standingOf(from),
  });
  const [named = "after", second] = STARTS.filter((field) => input[field] !== undefined);
  if (second) refuseField("invalid", second, "give only one of after, cursor and since.");
  const { through = ctx.session.head, bucketSeconds = 3_600 } = input;
  expectPosition(ctx, named, start, known);
  expectPosition(ctx, "through", through, "kept");

  const stretch = { after: cut ?? Math.min(start, through), through };
  const { rows, finished, firstAt } = await ctx.load({
    rows: tallies(stretch, bucketSeconds * 1000, input.project),
    finished: lastFinished(stretch, input.project),
    firstAt: firstEventAt(stretch),
  });
  return {
    ...stretch,
    complete: cut === null,
    firstAt: iso(firstAt),
    total: addUp(rows),
    buckets: [...Map.groupBy(rows, ({ at }) => at)].map(([at, group]) => ({ at: iso(at), ...addUp(group) })),
    agents: [...Map.groupBy(rows, ({ actor }) => actor)].map(([agent, group]) => ({ agent, ...addUp(group) })),
    finished,
  };
};
