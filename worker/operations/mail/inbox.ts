import type { Message } from "../../protocol/mail.ts";
import type { Output } from "../../protocol/table.ts";
import { addressesOf } from "../../rules/mail/addressing.ts";
import { REVIEW_MS } from "../../rules/mail/chains/review.ts";
import { presentMessage } from "../../rules/mail/model.ts";
import { type Delivered, openerOf } from "../../rules/mail/turns.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { acknowledge, acknowledgesAny, markRead, openTurn, pendingMail, stillUnread } from "../../store/mail/inbox.ts";
import { unreadOf } from "../../store/session.ts";

const DEFAULT_LIMIT = 50;
/** Keeps a reply, and so its idempotency record, well under D1's 2 MB for a row. */
const BATCH_CHARS = 250_000;

/** The first messages that fit in one reply, as they will stand once they are read. */
function batchOf(ctx: Context, pending: Delivered[]): Message[] {
  let room = BATCH_CHARS;
  return pending
    .map(({ recipients, ...row }) => ({
      ...row,
      recipients: recipients.map((one) =>
        one.name === ctx.caller.name ? { ...one, readAt: one.readAt ?? ctx.now } : one,
      ),
    }))
    .map(presentMessage)
    .filter((message, index) => {
      room -= JSON.stringify(message).length;
      return index === 0 || room >= 0;
    });
}

async function deliver(ctx: Context, pending: Delivered[], through: number | undefined): Promise<Output<"inbox">> {
  const messages = batchOf(ctx, pending);
  const batch = pending.slice(0, messages.length);
  const messageIds = batch.flatMap(({ id, fresh }) => (fresh ? id : []));
  const writes = through === undefined ? [] : [acknowledge(ctx.me, through, ctx.now)];
  const reply = { messages, unread: ctx.session.unread };
  const draft = ctx.draft();
  if (messageIds.length === 0)
    return writes.length === 0 ? reply : ctx.commit(draft, reply, { writes, repeatable: true });

  const { name } = ctx.caller;
  const opener = openerOf(batch);
  draft.log("message.read", null, { messageIds, turnOpenedBy: opener?.id ?? null });
  return ctx.commit(draft, reply, {
    requires: [stillUnread(name, messageIds)],
    writes: [...writes, markRead(name, messageIds, ctx.now), ...(opener ? [openTurn(ctx.me, opener, ctx.now)] : [])],
    fill: { "$.unread": unreadOf(ctx.me) },
    news: () => ({ dueAt: opener?.counted ? ctx.now + REVIEW_MS : undefined }),
  });
}

export const inbox: Handler<"inbox"> = async (ctx, { handledThrough = 0, limit = DEFAULT_LIMIT, waitSeconds }) => {
  const { pending, acknowledges } = await ctx.load({
    pending: pendingMail(ctx.me, handledThrough, limit),
    acknowledges: acknowledgesAny(ctx.me, handledThrough),
  });
  let through = acknowledges ? handledThrough : undefined;
  if (waitSeconds && ctx.session.unread === 0 && !pending.some(({ wakes }) => wakes)) {
    // The acknowledgement must not wait for the next message.
    await deliver(ctx, [], through);
    through = undefined;
    await ctx.waitAndRestart({ names: addressesOf(ctx.caller) }, waitSeconds);
  }
  // Mail that nobody is left to hear of stays unread, so that it still wakes the agent.
  return deliver(ctx, ctx.call.abandoned ? [] : pending, through);
};
