import type { Handler } from "../../runtime/handler.ts";
import { dropHalt, haltOf, storeHalt } from "../../store/attention/halts.ts";

export const reportHalt: Handler<"reportHalt"> = async (ctx, { halt, project = null }) => {
  // The caller is known only after a load.
  await ctx.load({});
  const agent = ctx.caller.name;
  const { before } = await ctx.load({ before: haltOf(agent) });
  if (!halt && !before) return { halted: false };
  const draft = ctx.draft();
  draft.log("runner.halted", null, { reason: halt?.reason ?? null });
  if (!halt) return ctx.commit(draft, { halted: false }, { writes: [dropHalt(agent)] });
  // One outage is one item, however many tries it takes.
  const since = halt.reason === "outage" && before?.reason === "outage" ? before.since : ctx.now;
  const until = halt.until === undefined ? null : Date.parse(halt.until);
  return ctx.commit(draft, { halted: true }, { writes: [storeHalt({ ...halt, agent, project, since, until })] });
};
