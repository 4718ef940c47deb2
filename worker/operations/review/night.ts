import { sql } from "drizzle-orm";
import { fromMicroUsd } from "../../protocol/money.ts";
import { type Night, REVIEW_LIMITS } from "../../protocol/review.ts";
import type { Input } from "../../protocol/table.ts";
import { payload } from "../../rules/attention/webhook.ts";
import { nightLine, presentNightTask } from "../../rules/review/night.ts";
import { fingerprint, iso } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { presenceOf } from "../../runtime/presence.ts";
import { endpointOf, post } from "../../runtime/webhook.ts";
import { each } from "../../store/query.ts";
import { followUpsOf } from "../../store/review/follow-ups.ts";
import { doneSince, nightBeganAt, openCounts, spentSince, tasksAmong } from "../../store/review/night.ts";
import { attentionItems } from "../attention/list.ts";

const { listed } = REVIEW_LIMITS;

async function sumUp(ctx: Context, { since: asked, project }: Input<"getNight">): Promise<Night> {
  const { beganAt } = await ctx.load({ beganAt: nightBeganAt(project) });
  const since = asked === undefined ? (beganAt ?? ctx.now) : Date.parse(asked);
  const found = await attentionItems(ctx, [0, 0], listed + 1, project === undefined ? [] : [project]);
  const items = found.slice(0, listed);
  const { done, waitedFor, followUps, spent, open } = await ctx.load({
    done: tasksAmong(doneSince(since, project)),
    waitedFor: tasksAmong(each(items.flatMap(({ taskId }) => taskId ?? []))),
    followUps: followUpsOf(sql`select coalesce(reworkOf, id) from tasks where id in (${doneSince(since, project)})`),
    spent: spentSince(since, project),
    open: openCounts(project),
  });
  const held = new Map(waitedFor.map((task) => [task.id, presentNightTask(task, [])]));
  return {
    since: iso(since),
    spent: { tokens: spent.tokens, usd: fromMicroUsd(spent.microUsd) },
    landed: done.slice(-listed).map((task) => presentNightTask(task, followUps)),
    waiting: items.map(({ place: _place, ...item }) => ({ ...item, task: held.get(item.taskId ?? 0) })),
    open,
    complete: done.length <= listed && found.length <= listed,
  };
}

export const getNight: Handler<"getNight"> = sumUp;

export const postNight: Handler<"postNight"> = async (ctx, input) => {
  const night = await sumUp(ctx, input);
  const endpoint = endpointOf(ctx.services.env);
  if ("fault" in endpoint)
    return { attempted: Boolean(ctx.services.env.MUSTER_WEBHOOK_URL), delivered: false, detail: endpoint.fault };
  if (!ctx.policy.webhookKinds.includes("night"))
    return { attempted: false, delivered: false, detail: "The policy's webhookKinds leaves out night." };
  const data = { project: input.project ?? null, ...night };
  const { origin } = await presenceOf(ctx.services);
  const body = payload(
    "night.ended",
    ctx.now,
    nightLine(night, input.project),
    data,
    origin === null ? undefined : `${origin}/review`,
  );
  // The same for the same summary, so that a receiver can drop a repeat.
  const { delivered, detail } = await post(ctx.services, endpoint, { id: `msg_${fingerprint(data)}`, body });
  return { attempted: true, delivered, detail };
};
