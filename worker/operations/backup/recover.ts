import { expectOpen, refuseFrozen, taskIdsAfterRestore } from "../../rules/backup.ts";
import { presentAgent } from "../../rules/present.ts";
import { expectLater, laterLimits } from "../../rules/recovery.ts";
import { refuse } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import { revoke } from "../../rules/work/leases.ts";
import type { Handler } from "../../runtime/handler.ts";
import { updateAgentRow } from "../../store/agents.ts";
import {
  allAgents,
  carryEffects,
  KEPT_ARE_SETTLED,
  lastChangeAt,
  taskCount,
  unsettledKept,
} from "../../store/backup/recovery.ts";
import { skipLostIds } from "../../store/backup/restore.ts";
import {
  awaitsGoAhead,
  dropAllTokens,
  giveGoAhead,
  HELD_TASKS,
  markRestored,
  NOTHING_HELD,
  TAKES_WRITES,
  TOKEN_HOLDERS,
} from "../../store/backup/state.ts";
import { guard } from "../../store/commit.ts";
import { dropAllSessions } from "../../store/console-sessions.ts";
import { raw } from "../../store/query.ts";
import { HEAD } from "../../store/session.ts";
import { family } from "../../store/tasks/family.ts";
import { loadForBackup } from "./loading.ts";

export const recover: Handler<"recover"> = async (ctx, { later, dropTokens = !later }) => {
  const { agents, count, changedAt, ...held } = await loadForBackup(ctx, {
    ...family(HELD_TASKS),
    ...{ agents: allAgents(), count: taskCount(ctx.now), changedAt: lastChangeAt() },
  });
  const draft = ctx.draft(held);
  expectOpen(ctx.session.backupState, false);
  if (ctx.session.backupState.freeze) refuseFrozen();
  if (later) expectLater(later, agents, changedAt ?? 0);
  // First, so that not even this call's own events take a lost `seq`. Doing it twice does no harm.
  await ctx.call.db.batch(skipLostIds(ctx.now), {});

  draft.log("board.recovered", null, { dropTokens });
  // Any of these may have ended in the lost history, and an ended allocation never revives.
  const live = draft.liveAllocations();
  for (const allocation of live) revoke(draft, allocation, "The board was restored to an earlier time.");
  const limits = agents.flatMap((agent) => {
    const then = later?.agents.find(({ name }) => name === agent.name);
    const change = then && laterLimits(agent, then);
    if (change?.status) draft.log("agent.updated", null, { agent: presentAgent({ ...agent, ...change }) });
    return change ? updateAgentRow(agent.name, change) : [];
  });
  const taskIdsAfter = taskIdsAfterRestore(Math.max(count.lastTaskId, later?.lastTaskId ?? 0), count.at, ctx.now);
  return ctx.commit(
    draft,
    { ended: live.length, tokens: [], head: 0 },
    {
      writes: [
        markRestored("time-travel", ctx.now, taskIdsAfter),
        dropAllSessions(),
        ...limits,
        ...(dropTokens ? [dropAllTokens()] : []),
      ],
      ensures: [NOTHING_HELD],
      fill: { "$.tokens": TOKEN_HOLDERS, "$.head": raw(HEAD) },
    },
  );
};

export const carryKeys: Handler<"carryKeys"> = async (ctx, { effects }) => {
  await loadForBackup(ctx, {});
  const { restored, freeze } = ctx.session.backupState;
  expectOpen(ctx.session.backupState, false);
  if (freeze) refuseFrozen();
  if (restored?.until !== null)
    refuse("wrong_status", "No restore awaits a go-ahead.", { hint: "Run `muster recover FILE`." });
  return ctx.call.db.batch(guard([TAKES_WRITES, awaitsGoAhead(restored.since)]), {
    carried: carryEffects(effects),
    unsettled: unsettledKept(),
  });
};

export const goAhead: Handler<"goAhead"> = async (ctx) => {
  const { unsettled } = await ctx.load({ unsettled: unsettledKept() });
  const { restored } = ctx.session.backupState;
  if (restored?.until !== null)
    refuse("wrong_status", "No restore awaits a go-ahead.", { hint: "Once-only effects are already allowed." });
  if (unsettled.length > 0) {
    refuse(
      "unsettled_effect",
      `Nobody knows whether these lost effects happened: ${unsettled.slice(0, 50).join(", ")}.`,
      {
        hint: "Find out, and run `muster settle` for each. The export that you recovered from has their keys.",
      },
    );
  }
  const restoredAt = iso(restored.since);
  const draft = ctx.draft();
  draft.log("effects.resumed", null, { restoredAt });
  return ctx.commit(
    draft,
    { restoredAt },
    { requires: [awaitsGoAhead(restored.since), KEPT_ARE_SETTLED], writes: [giveGoAhead(ctx.now)] },
  );
};
