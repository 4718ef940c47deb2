import { expectOpen, refuseFrozen } from "../../rules/backup.ts";
import { refuse } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import { revoke } from "../../rules/work/leases.ts";
import type { Handler } from "../../runtime/handler.ts";
import { skipLostIds } from "../../store/backup/restore.ts";
import {
  awaitsGoAhead,
  dropAllTokens,
  giveGoAhead,
  HELD_TASKS,
  markRestored,
  NOTHING_HELD,
  TOKEN_HOLDERS,
} from "../../store/backup/state.ts";
import { dropAllSessions } from "../../store/console-sessions.ts";
import { raw } from "../../store/query.ts";
import { HEAD } from "../../store/session.ts";
import { family } from "../../store/tasks/family.ts";
import { loadForBackup } from "./loading.ts";

export const recover: Handler<"recover"> = async (ctx, { dropTokens = false }) => {
  const draft = ctx.draft(await loadForBackup(ctx, family(HELD_TASKS)));
  expectOpen(ctx.session.backupState, false);
  if (ctx.session.backupState.freeze) refuseFrozen();
  // First, so that not even this call's own events take a lost `seq`. Doing it twice does no harm.
  await ctx.call.db.batch(skipLostIds(ctx.now), {});

  draft.log("board.recovered", null, { dropTokens });
  // Any of these may have ended in the lost history, and an ended allocation never revives.
  const live = draft.liveAllocations();
  for (const allocation of live) revoke(draft, allocation, "The board was restored to an earlier time.");
  return ctx.commit(
    draft,
    { ended: live.length, tokens: [], head: 0 },
    {
      writes: [markRestored("time-travel", ctx.now), dropAllSessions(), ...(dropTokens ? [dropAllTokens()] : [])],
      ensures: [NOTHING_HELD],
      fill: { "$.tokens": TOKEN_HOLDERS, "$.head": raw(HEAD) },
    },
  );
};

export const goAhead: Handler<"goAhead"> = async (ctx) => {
  await ctx.load({});
  const { restored } = ctx.session.backupState;
  if (restored?.until !== null)
    refuse("wrong_status", "No restore awaits a go-ahead.", { hint: "Once-only effects are already allowed." });
  const restoredAt = iso(restored.since);
  const draft = ctx.draft();
  draft.log("effects.resumed", null, { restoredAt });
  return ctx.commit(
    draft,
    { restoredAt },
    { requires: [awaitsGoAhead(restored.since)], writes: [giveGoAhead(ctx.now)] },
  );
};
