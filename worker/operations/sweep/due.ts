import type { SQL } from "drizzle-orm";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { postponeVerification } from "../../rules/projects/stops.ts";
import { Refusal } from "../../rules/refusal.ts";
import { setAside } from "../../rules/tasks/set-aside.ts";
import { httpChecks } from "../../rules/work/checks.ts";
import { expire, hasLapsed } from "../../rules/work/leases.ts";
import { continueVerification, redateVerification } from "../../rules/work/verification.ts";
import { attempt } from "../../runtime/attempts.ts";
import type { Call } from "../../runtime/call.ts";
import type { Context } from "../../runtime/context.ts";
import { logError } from "../../runtime/log.ts";
import { probe } from "../../runtime/probe.ts";
import { blamesRows } from "../../store/backup/restore.ts";
import { checkedFacts } from "../../store/facts.ts";
import { dueTasks, idsOf, tasksToProbe } from "../../store/sweep.ts";
import { family } from "../../store/tasks/family.ts";

export const SETTLED_PER_PASS = 50;
const PROBED_PER_SWEEP = 5;

type Change = (draft: Draft, task: LoadedTask) => void;

/** Whether a commit failed for what it held. After any other failure the same commit may yet succeed. */
function blamesTasks(error: unknown): boolean {
  return error instanceof Refusal ? error.problem.code === "too_large" : blamesRows(error);
}

async function loadDue(ctx: Context, due: SQL) {
  const loaded = await ctx.load({ ...family(due), ids: idsOf(due), facts: checkedFacts(due) });

  /** Returns the fault of these tasks, if their change cannot be committed. */
  const faultOf = async (ids: number[], change: Change): Promise<unknown> => {
    const draft = ctx.draft(loaded);
    try {
      for (const id of ids) change(draft, draft.task(id));
    } catch (error) {
      return error;
    }
    return ctx.commit(draft, {}, { requires: [loaded.facts.unchanged], repeatable: true }).then(
      () => undefined,
      (error: unknown) => (blamesTasks(error) ? error : Promise.reject(error)),
    );
  };

  /** Commits a change to each task, and counts them. Halving finds one that cannot be settled, to set it aside. */
  const settle = async (change: Change, ids = loaded.ids): Promise<number> => {
    if (ids.length === 0 || !ctx.call.canGoOn) return 0;
    const fault = await faultOf(ids, change);
    if (fault === undefined) return ids.length;
    const half = ids.length >> 1;
    if (half > 0) return (await settle(change, ids.slice(0, half))) + (await settle(change, ids.slice(half)));
    logError("task.unsettled", fault, { taskId: ids[0] as number });
    const cause = fault instanceof Refusal ? fault.message : "The Worker's log has the fault.";
    return (await faultOf(ids, (draft, task) => setAside(draft, task, cause))) === undefined ? 1 : 0;
  };

  const known = ctx.draft(loaded);
  return { tasks: loaded.ids.map((id) => known.task(id)), facts: loaded.facts.values, settle };
}

/** Ends some lapsed leases and judges some verifications that are due. Any request that meets one does this first. */
export function settleDue(call: Call): Promise<number> {
  return attempt(call.asBoard(), async (ctx) => {
    const { facts, settle } = await loadDue(ctx, dueTasks(ctx.now, SETTLED_PER_PASS));
    return settle((draft, task) => {
      const holder = draft.holder(task);
      if (holder && hasLapsed(holder, ctx.now)) expire(draft, holder);
      redateVerification(draft, task);
      postponeVerification(draft, task, ctx.session.stops);
      if (task.judgeAt !== null && task.judgeAt <= ctx.now) continueVerification(draft, task, facts);
    });
  });
}

function pendingHttpChecks(task: LoadedTask): ReturnType<typeof httpChecks> {
  return httpChecks(task.checks).filter((check) =>
    task.verification?.checks.some(({ id, result }) => id === check.id && result === "pending"),
  );
}

export function probeDue(call: Call): Promise<number> {
  return attempt(call.asBoard(), async (ctx) => {
    const { tasks, facts, settle } = await loadDue(ctx, tasksToProbe(ctx.now, PROBED_PER_SWEEP));
    const pending = tasks.map((task) => [task.id, pendingHttpChecks(task)] as const);
    const checks = pending.flatMap(([, own]) => own);
    const all = await probe(ctx.call, checks, ctx.policy.httpHosts);
    // A task that was not reached stays due, and so is first in the next sweep.
    const results = new Map(
      pending.flatMap(([id, { length }]) => (all.length > 0 || length === 0 ? [[id, all.splice(0, length)]] : [])),
    );
    return settle((draft, task) => {
      const own = results.get(task.id);
      if (!own) return;
      continueVerification(draft, task, facts, own);
      // All that were tried have passed, so there is no reason to put off the rest.
      if (task.probeAt !== null && own.length > 0 && own.every(({ result }) => result === "pass"))
        task.probeAt = ctx.now;
    });
  });
}
