import { presentTask } from "../../rules/present.ts";
import { httpChecks } from "../../rules/work/checks.ts";
import { giveUp, release as releaseTask, revoke as revokeAllocation } from "../../rules/work/leases.ts";
import { brakeSpending } from "../../rules/work/spending.ts";
import {
  expectOutputFits,
  expectSettled,
  isSubmittable,
  submit as submitWork,
  takeOutput,
} from "../../rules/work/submit.ts";
import { isDeferred, recordIntent } from "../../rules/work/supervision.ts";
import { giveVerdict } from "../../rules/work/verification.ts";
import type { Handler } from "../../runtime/handler.ts";
import { probe } from "../../runtime/probe.ts";
import { checkedFacts } from "../../store/facts.ts";
import { taskOfAllocation } from "../../store/tasks/family.ts";
import { commitTask } from "../tasks/decisions.ts";
import { letGo, openAllocation } from "./allocation.ts";
import { commitAndClaim } from "./next-task.ts";
import { NO_STEP, planStep } from "./take-step.ts";

export const submit: Handler<"submit"> = async (ctx, input) => {
  const step = input.step && planStep(ctx, { ...input.step, id: input.id, spent: input.spent });
  const load = { facts: checkedFacts(taskOfAllocation(input.id)), novelty: step?.novelty ?? NO_STEP };
  const opened = await openAllocation(ctx, input, { kind: "work", fresh: true, load });
  const { draft, allocation, task, loaded, charged } = opened;
  const { unread } = ctx.session;
  takeOutput(task, input);
  const stepped = step?.take(opened, loaded.novelty).extras;
  if (charged) brakeSpending(draft, task);
  if (allocation.endedAt !== null) {
    task.handoff = input.summary ?? task.handoff;
    return ctx.commit(draft, { task: presentTask(task), checks: [], directive: "stop" as const, unread }, stepped);
  }
  if (isDeferred(allocation, input)) {
    expectSettled(task);
    if (!task.hasOpenChildren) expectOutputFits(task);
    recordIntent(draft, allocation, { action: "submit", note: input.summary });
    return ctx.commit(draft, { task: presentTask(task), checks: [], deferred: true as const, unread }, stepped);
  }
  const probes = isSubmittable(task) ? await probe(ctx.call, httpChecks(task.checks), ctx.policy.httpHosts) : [];
  const outcome = submitWork(draft, allocation, { summary: input.summary ?? null, facts: loaded.facts.values, probes });
  const reply = { task: presentTask(task), ...outcome, unread };
  return commitAndClaim(ctx, opened, reply, { ...stepped, requires: [loaded.facts.unchanged] }, input.next);
};

export const verdict: Handler<"verdict"> = async (ctx, input) => {
  const load = { facts: checkedFacts(taskOfAllocation(input.id)) };
  const { draft, allocation, task, loaded, charged } = await openAllocation(ctx, input, {
    kind: "verification",
    fresh: true,
    load,
  });
  giveVerdict(draft, allocation, input, loaded.facts.values);
  if (charged) brakeSpending(draft, task);
  return ctx.commit(
    draft,
    { task: presentTask(task), unread: ctx.session.unread },
    { requires: [loaded.facts.unchanged] },
  );
};

export const release: Handler<"release"> = (ctx, input) =>
  letGo(
    ctx,
    input,
    { action: "release", note: input.note, retryAfterSeconds: input.retryAfterSeconds },
    (draft, allocation) => releaseTask(draft, allocation, input),
  );

export const escalate: Handler<"escalate"> = (ctx, input) =>
  letGo(ctx, input, { action: "escalate", note: input.note, question: input.question }, (draft, allocation) =>
    giveUp(draft, allocation, input),
  );

export const revoke: Handler<"revoke"> = async (ctx, input) => {
  const { draft, allocation, task, charged } = await openAllocation(ctx, input, { anyone: true });
  revokeAllocation(draft, allocation, input.note);
  if (charged) brakeSpending(draft, task);
  return commitTask(ctx, draft, task);
};
