import { EVERY_INBOX } from "../../rules/mail/addressing.ts";
import { refuse } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { dropChain, heldMail, releaseChain, stillHolds } from "../../store/mail/held.ts";

/** How many of a chain's messages are held. It refuses when there are none. */
export async function countHeld(ctx: Context, chainId: number): Promise<number> {
  const { held } = await ctx.load({ held: heldMail(chainId) });
  if (!held) refuse("not_found", `There is no chain ${chainId}.`, { hint: "Use a message's chainId." });
  if (held.count === 0) refuse("wrong_status", `Chain ${chainId} has no held mail.`);
  return held.count;
}

export const releaseMail: Handler<"releaseMail"> = async (ctx, { id }) => {
  const released = await countHeld(ctx, id);
  const draft = ctx.draft();
  draft.log("chain.released", null, { chainId: id, messages: released });
  return ctx.commit(
    draft,
    { released },
    { requires: [stillHolds(id, released)], writes: releaseChain(id, ctx.now), news: () => ({ agents: EVERY_INBOX }) },
  );
};

export const dropMail: Handler<"dropMail"> = async (ctx, { id }) => {
  const dropped = await countHeld(ctx, id);
  const draft = ctx.draft();
  draft.log("chain.dropped", null, { chainId: id, messages: dropped });
  return ctx.commit(draft, { dropped }, { requires: [stillHolds(id, dropped)], writes: dropChain(id, ctx.now) });
};
