import { sql } from "drizzle-orm";
import type { Input, Output } from "../../protocol/table.ts";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { presentTask } from "../../rules/present.ts";
import { refuseField } from "../../rules/refusal.ts";
import { fileRevert, fileRework, holdUp, type Work } from "../../rules/review/follow-ups.ts";
import { expectSomethingSaid, recordRemarks } from "../../rules/review/remark.ts";
import { spentBudget } from "../../rules/tasks/budget.ts";
import { expectStatus } from "../../rules/tasks/lifecycle.ts";
import { resolve } from "../../rules/tasks/resolution.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import type { Extras } from "../../store/commit.ts";
import {
  doneOnTopOf,
  followUpsNumber,
  followUpsOf,
  forgetAsTwins,
  noOtherDependents,
  openDependents,
  originalOf,
  targetsChangedBy,
} from "../../store/review/follow-ups.ts";
import { idsOf } from "../../store/sweep.ts";
import { decisionsUnchanged, decisionTotals } from "../../store/tasks/comments.ts";
import { family } from "../../store/tasks/family.ts";
import { acyclicThrough, reachableEdges } from "../../store/tasks/graph.ts";
import { contractsUnchanged, reserveTaskIds, takeChildren } from "../../store/tasks/proposals.ts";
import { demandRereads } from "../../store/tasks/subtree.ts";
import { openTask } from "../tasks/decisions.ts";
import { TRIAL_IDS } from "../tasks/proposals.ts";

type Decision = Input<"sendBack"> | Input<"revert">;
type Loaded = Awaited<ReturnType<typeof loadWork>>;

function loadWork(ctx: Context, id: number) {
  return ctx.load({
    ...family(sql`select ${id} union ${originalOf(id)} union select id from (${openDependents(id)})`),
    followUps: followUpsOf(originalOf(id)),
    decided: decisionTotals(id),
    dependents: idsOf(openDependents(id)),
  });
}

function openWork(ctx: Context, loaded: Loaded, input: Decision): Work & { draft: Draft } {
  const { draft, task } = openTask(ctx, loaded, input);
  return { draft, task, original: draft.task(task.reworkOf ?? task.id), followUps: loaded.followUps };
}

/** Files the follow-up of a done task, holds up its dependents, and says what the commit must check. */
async function draftFollowUp(
  ctx: Context,
  loaded: Loaded,
  input: Decision,
  file: (draft: Draft, id: number, work: Work, changed: string[]) => LoadedTask,
): Promise<Work & { draft: Draft; next: LoadedTask; extras: Extras }> {
  // A refusal must change nothing, so it is tried before an id is set aside.
  const trial = openWork(ctx, loaded, input);
  const { parent, reverts } = file(trial.draft, TRIAL_IDS, trial, []);
  const parents = parent === null ? [] : [parent];
  const { id, edges, changed } = await ctx.load({
    changed: targetsChangedBy(reverts ?? []),
    id: reserveTaskIds(1),
    edges: reachableEdges([...loaded.dependents, ...parents]),
  });
  const work = openWork(ctx, loaded, input);
  const { draft, task, original, followUps } = work;
  const next = file(draft, id, work, changed);
  holdUp(
    draft,
    loaded.dependents.map((dependent) => draft.task(dependent)),
    next,
    edges,
  );
  const requires = [
    followUpsNumber(original.id, followUps.length),
    noOtherDependents(task.id, loaded.dependents),
    takeChildren(parents),
    contractsUnchanged(loaded.tasks),
  ];
  return { ...work, next, extras: { requires, reliesOn: [task.id], ensures: [acyclicThrough([id])] } };
}

function retryHeld(ctx: Context, loaded: Loaded, input: Input<"sendBack">): Promise<Output<"sendBack">> {
  const { draft, task } = openTask(ctx, loaded, input);
  const { remark, lines = [], budget } = input;
  const { decided } = loaded;
  draft.log("task.sent_back", task, { followUp: null, remark: remark ?? null, lines });
  const guidance = remark ?? "See the comments on its lines.";
  const known = { standsForOperator: false, effects: [], facts: new Map(), probes: [], decided };
  resolve(draft, task, { action: "retry", guidance, budget }, known);
  recordRemarks(draft, task, { lines }, { count: decided.count + 1, chars: decided.chars + guidance.length });
  const spent = spentBudget(task);
  if (spent) refuseField("over_limit", "budget", `${spent} Give it a higher total with the send-back.`);
  const requires = [decisionsUnchanged(task.id, decided)];
  const writes = [demandRereads(task.id, `Task ${task.id}, from which yours inherits, has a new decision.`)];
  return ctx.commit(draft, { task: presentTask(task), heldUp: [] }, { requires, writes });
}

export const sendBack: Handler<"sendBack"> = async (ctx, input) => {
  const loaded = await loadWork(ctx, input.id);
  const named = openTask(ctx, loaded, input).task;
  expectStatus(named, ["done", "escalated"], "send it back");
  expectSomethingSaid(input);
  if (named.status === "escalated") return retryHeld(ctx, loaded, input);

  const { draft, task, next, extras } = await draftFollowUp(ctx, loaded, input, (draft, id, work) =>
    fileRework(draft, id, work, input),
  );
  draft.log("task.sent_back", task, { followUp: next.id, remark: input.remark ?? null, lines: input.lines ?? [] });
  return ctx.commit(draft, { task: presentTask(next), heldUp: loaded.dependents }, extras);
};

export const revert: Handler<"revert"> = async (ctx, input) => {
  const loaded = await loadWork(ctx, input.id);
  const { draft, task, next, extras } = await draftFollowUp(ctx, loaded, input, (draft, id, work, changed) =>
    fileRevert(draft, id, work, { ...input, changed }),
  );
  const reverts = next.reverts ?? [];
  const { builtOn } = await ctx.load({ builtOn: doneOnTopOf(reverts) });
  const data = { followUp: next.id, reason: input.reason ?? null, builtOn: builtOn.map(({ id }) => id) };
  draft.log("task.revert_requested", task, data);
  const reply = { task: presentTask(next), heldUp: loaded.dependents, builtOn };
  return ctx.commit(draft, reply, { ...extras, writes: [forgetAsTwins(reverts)] });
};
