import type { SQL } from "drizzle-orm";
import type { LoadedTask } from "../../rules/model.ts";
import { httpChecks } from "../../rules/work/checks.ts";
import { expire, hasLapsed } from "../../rules/work/leases.ts";
import { continueVerification, redateVerification } from "../../rules/work/verification.ts";
import { attempt } from "../../runtime/attempts.ts";
import type { Call } from "../../runtime/call.ts";
import type { Context } from "../../runtime/context.ts";
import { probe } from "../../runtime/probe.ts";
import { checkedFacts } from "../../store/facts.ts";
import { dueTasks, idsOf, tasksToProbe } from "../../store/sweep.ts";
import { family } from "../../store/tasks/family.ts";

export const SETTLED_PER_PASS = 50;
const PROBED_PER_SWEEP = 5;

async function loadDue(ctx: Context, ids: SQL) {
  const loaded = await ctx.load({ ...family(ids), ids: idsOf(ids), facts: checkedFacts(ids) });
  const draft = ctx.draft(loaded);
  const commit = async (): Promise<number> => {
    if (loaded.ids.length > 0) await ctx.commit(draft, {}, { requires: [loaded.facts.unchanged], repeatable: true });
    return loaded.ids.length;
  };
  return { draft, tasks: loaded.ids.map((id) => draft.task(id)), facts: loaded.facts.values, commit };
}

/** Ends some lapsed leases and judges some verifications that are due. Any request that meets one does this first. */
export function settleDue(call: Call): Promise<number> {
  return attempt(call.asBoard(), async (ctx) => {
    const { draft, tasks, facts, commit } = await loadDue(ctx, dueTasks(ctx.now, SETTLED_PER_PASS));
    for (const task of tasks) {
      const holder = draft.holder(task);
      if (holder && hasLapsed(holder, ctx.now)) expire(draft, holder);
      redateVerification(draft, task);
      if (task.judgeAt !== null && task.judgeAt <= ctx.now) continueVerification(draft, task, facts);
    }
    return commit();
  });
}

function pendingHttpChecks(task: LoadedTask): ReturnType<typeof httpChecks> {
  return httpChecks(task.checks).filter((check) =>
    task.verification?.checks.some(({ id, result }) => id === check.id && result === "pending"),
  );
}

export function probeDue(call: Call): Promise<number> {
  return attempt(call.asBoard(), async (ctx) => {
    const { draft, tasks, facts, commit } = await loadDue(ctx, tasksToProbe(ctx.now, PROBED_PER_SWEEP));
    const results = await Promise.all(
      tasks.map((task) => probe(ctx.services, pendingHttpChecks(task), ctx.policy.httpHosts)),
    );
    for (const [index, task] of tasks.entries()) continueVerification(draft, task, facts, results[index]);
    return commit();
  });
}
