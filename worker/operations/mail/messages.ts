import { maySee, seesAllMail } from "../../rules/mail/addressing.ts";
import { idleMessagesAllowed } from "../../rules/mail/brakes.ts";
import { REVIEW_MS } from "../../rules/mail/chains/review.ts";
import { presentMessage } from "../../rules/mail/model.ts";
import type { Sending } from "../../rules/mail/sending.ts";
import { send } from "../../rules/mail/sending.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../../runtime/paging.ts";
import type { Extras } from "../../store/commit.ts";
import { raise } from "../../store/mail/alarms.ts";
import { messageById, messagePage } from "../../store/mail/messages.ts";
import {
  chainIsHeld,
  idleMessagesWithin,
  SENT_ID,
  sendFacts,
  sendingWrites,
  taskExists,
} from "../../store/mail/sending.ts";

/** The brakes' decision must still be right when it commits. */
function brakeGuards(ctx: Context, { message, chainHeld }: Sending, wasHeld = false): Extras {
  if (message.rootId === null || chainHeld === undefined) return {};
  return {
    requires: [chainIsHeld(message.rootId, wasHeld)],
    ensures: chainHeld ? [] : [idleMessagesWithin(message.rootId, idleMessagesAllowed(ctx.policy))],
  };
}

export const sendMessage: Handler<"sendMessage"> = async (ctx, letter) => {
  const known = await ctx.load({ ...sendFacts(ctx.me, letter, ctx.now), taskExists: taskExists(letter.taskId) });
  const draft = ctx.draft();
  const sending = send(draft, letter, known);
  if (letter.taskId !== undefined && !known.taskExists)
    refuseField("not_found", "taskId", `there is no task ${letter.taskId}.`);

  const { message, deliveries } = sending;
  const reply = { message: presentMessage({ id: 0, ...message, recipients: deliveries }), unread: ctx.session.unread };
  return ctx.commit(draft, reply, {
    ...brakeGuards(ctx, sending, known.chain?.held),
    writes: [...sendingWrites(sending, known), ...raise(sending.raised, ctx.now)],
    fill: { "$.message.id": SENT_ID, ...(message.rootId === null && { "$.message.chainId": SENT_ID }) },
    news: () => ({
      dueAt: ctx.now + (sending.chainHeld && !known.chain?.held ? 0 : REVIEW_MS),
      agents: deliveries.flatMap(({ name, wakes, postedAt }) => (wakes && postedAt !== null ? name : [])),
    }),
  });
};

export const getMessage: Handler<"getMessage"> = async (ctx, { id }) => {
  const { found } = await ctx.load({ found: messageById(id) });
  if (!found || !maySee(ctx.caller, found)) refuse("not_found", `There is no message ${id} that you can see.`);
  return { message: presentMessage(found) };
};

export const listMessages: Handler<"listMessages"> = async (ctx, input) => {
  await ctx.load({});
  const seenBy = seesAllMail(ctx.caller) ? undefined : ctx.caller.name;
  const { found } = await ctx.load({
    found: messagePage({ ...input, seenBy, from: placeIn(input.page)[0] }, rowsToRead(input)),
  });
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  return { messages: rows.map(presentMessage), nextPage };
};
