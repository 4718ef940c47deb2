import type { ConsoleSession } from "../protocol/operations/sessions.ts";
import { refuse } from "../rules/refusal.ts";
import { iso } from "../rules/values.ts";
import type { Context } from "../runtime/context.ts";
import type { Handler } from "../runtime/handler.ts";
import { dropSession, liveSessions } from "../store/console-sessions.ts";

async function loadSessions(ctx: Context): Promise<ConsoleSession[]> {
  const { found } = await ctx.load({ found: liveSessions(ctx.now) });
  return found.map(({ createdAt, expiresAt, ...session }) => ({
    ...session,
    current: session.id === ctx.call.options.credential.sessionId,
    createdAt: iso(createdAt),
    expiresAt: iso(expiresAt),
  }));
}

export const listSessions: Handler<"listSessions"> = async (ctx) => ({ sessions: await loadSessions(ctx) });

export const endSession: Handler<"endSession"> = async (ctx, { id }) => {
  const session =
    (await loadSessions(ctx)).find((one) => one.id === id) ??
    refuse("not_found", `There is no session ${id}.`, { hint: "It may have ended already." });
  const draft = ctx.draft();
  draft.log("session.ended", null, { sessionId: id, name: session.agent });
  return ctx.commit(draft, { session }, { writes: [dropSession(id)] });
};
