import type { SQL } from "drizzle-orm";
import type { Post, WebhookState } from "../../rules/attention/webhook.ts";
import { mayHaveChanged, newPost, nextLookAt, payload, postContent, retryAt } from "../../rules/attention/webhook.ts";
import { type Asker, askersAmong } from "../../rules/presence.ts";
import { refuse } from "../../rules/refusal.ts";
import { earliest, fingerprint } from "../../rules/values.ts";
import { attempt } from "../../runtime/attempts.ts";
import type { Call } from "../../runtime/call.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { logError } from "../../runtime/log.ts";
import { presenceOf } from "../../runtime/presence.ts";
import type { Endpoint } from "../../runtime/webhook.ts";
import { endpointOf, post } from "../../runtime/webhook.ts";
import type { PlacedItem } from "../../store/attention/list.ts";
import {
  markGone,
  markLooked,
  newlyDone,
  queuePosts,
  reschedule,
  takeDuePosts,
  unseenItems,
  webhookState,
} from "../../store/attention/webhook.ts";

const QUEUED_PER_SOURCE = 200;
/** About one a second over time, which is what Slack takes. */
const POSTS_PER_SWEEP = 5;
const PAUSE_MS = 5_000;

async function look(ctx: Context, askers: Asker[]): Promise<SQL[]> {
  const { now, policy, session } = ctx;
  const skipped = { decode: () => ({ items: [], through: session.head }) };
  const { done, ...unseen } = await ctx.load({
    ...unseenItems(now, askers, QUEUED_PER_SOURCE),
    done: policy.webhookKinds.includes("done") ? newlyDone(now) : skipped,
  });
  const found = Object.values<PlacedItem[]>(unseen);
  const items = [...found.flat().map(({ place: _place, ...item }) => item), ...done.items];
  const complete = found.every(({ length }) => length < QUEUED_PER_SOURCE) && done.through >= session.head;
  const posts = items.map((item) => newPost(item, policy, now));
  return [...queuePosts(posts, now, askers), markLooked(complete ? now : null, done.through)];
}

async function deliver(ctx: Context, endpoint: Endpoint, posts: Post[], origin: string | null): Promise<WebhookState> {
  const draft = ctx.draft();
  const writes = await Promise.all(
    posts.map(async (due) => {
      const outcome = await post(ctx.services, endpoint, postContent(due, origin));
      const nextAt = retryAt(due, outcome, ctx.now, Math.random());
      if (!outcome.delivered) logError("webhook.failed", outcome.detail, { attempts: due.attempts });
      if (!outcome.delivered && nextAt === null)
        draft.log("webhook.abandoned", null, { key: due.key, attempts: due.attempts, detail: outcome.detail });
      return [reschedule(due, nextAt), ...(outcome.status === 410 ? [markGone(fingerprint(endpoint.url))] : [])];
    }),
  );
  return (
    await ctx.commitAndRead(draft, {}, { writes: writes.flat(), reads: { state: webhookState() }, repeatable: true })
  ).read.state;
}

function nextDue(state: WebhookState, anyoneAsks: boolean, now: number): number | null {
  const dueAt = earliest(state.postAt, nextLookAt(state, anyoneAsks));
  return dueAt === null ? null : Math.max(dueAt, now + PAUSE_MS);
}

/** The sweep's part in the webhook: it queues what is new on the attention list, and posts some. Returns when it is next due. */
export async function postAttention(call: Call): Promise<number | null> {
  const { env } = call.services;
  if (!env.MUSTER_WEBHOOK_URL) return null;
  const endpoint = endpointOf(env);
  if ("fault" in endpoint) {
    logError("webhook.misconfigured", endpoint.fault);
    return null;
  }
  const presence = await presenceOf(call.services);
  return attempt(call.asBoard(), async (ctx) => {
    const { now } = ctx;
    const { state } = await ctx.load({ state: webhookState() });
    if (state.gone === fingerprint(endpoint.url)) return null;
    const askers = askersAmong(presence, now);
    const anyoneAsks = askers.length > 0;
    const writes = mayHaveChanged(state, anyoneAsks, now) ? await look(ctx, askers) : [];
    if (writes.length === 0 && (state.postAt ?? Infinity) > now)
      return earliest(state.postAt, nextLookAt(state, anyoneAsks));
    const reads = { posts: takeDuePosts(now, POSTS_PER_SWEEP), state: webhookState() };
    const { read } = await ctx.commitAndRead(ctx.draft(), {}, { writes, reads, repeatable: true });
    const after = read.posts.length > 0 ? await deliver(ctx, endpoint, read.posts, presence.origin) : read.state;
    return nextDue(after, anyoneAsks, now);
  });
}

export const testWebhook: Handler<"testWebhook"> = async (ctx) => {
  const { state } = await ctx.load({ state: webhookState() });
  const endpoint = endpointOf(ctx.services.env);
  if ("fault" in endpoint)
    refuse("wrong_status", endpoint.fault, { hint: "Set MUSTER_WEBHOOK_URL and MUSTER_WEBHOOK_SECRET on the board." });
  const body = payload("webhook.test", ctx.now, "Muster will post here when something needs attention.", {});
  const { delivered, status, detail } = await post(ctx.services, endpoint, { id: `msg_${crypto.randomUUID()}`, body });
  const reply = { delivered, status, detail };
  // A receiver that was gone is back.
  const back = delivered && state.gone !== null;
  return back ? ctx.commit(ctx.draft(), reply, { writes: [markGone(null)], repeatable: true }) : reply;
};
