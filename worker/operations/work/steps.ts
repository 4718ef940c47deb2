import { presentAllocation } from "../../rules/present.ts";
import { renew } from "../../rules/work/leases.ts";
import { brakeSpending } from "../../rules/work/spending.ts";
import { recordIntent } from "../../rules/work/supervision.ts";
import type { Handler } from "../../runtime/handler.ts";
import { storeUpload } from "../../store/attachments.ts";
import { taskOfAllocation } from "../../store/tasks/family.ts";
import { briefFacts } from "../../store/work/brief.ts";
import { briefFor, openAllocation, refuseIfEnded } from "./allocation.ts";
import { planStep } from "./take-step.ts";

export const step: Handler<"step"> = async (ctx, input) => {
  const { novelty, take } = planStep(ctx, input);
  const opened = await openAllocation(ctx, input, { kind: "work", fresh: true, load: { novelty } });
  const { reply, extras } = take(opened, opened.loaded.novelty);
  return ctx.commit(opened.draft, { ...reply, unread: ctx.session.unread }, extras);
};

export const heartbeat: Handler<"heartbeat"> = async (ctx, input) => {
  const { draft, allocation, task, charged } = await openAllocation(ctx, input);
  if (charged) brakeSpending(draft, task);
  renew(draft, allocation);
  const reply = {
    allocation: presentAllocation(allocation),
    unread: ctx.session.unread,
    rereadRequired: allocation.rereadReason !== null,
  };
  const writes = input.attach && storeUpload(allocation, input.attach, ctx.now);
  return ctx.commit(draft, reply, { writes, repeatable: !charged });
};

export const reread: Handler<"reread"> = async (ctx, input) => {
  const opened = await openAllocation(ctx, input, { load: { briefFacts: briefFacts(taskOfAllocation(input.id)) } });
  const { draft, allocation, task, loaded, charged } = opened;
  if (charged) brakeSpending(draft, task);
  await refuseIfEnded(ctx, opened);
  // This is what the refusals asked for.
  if (allocation.rereadReason !== null) allocation.refusals = 0;
  allocation.rereadReason = null;
  allocation.contractVersion = task.version;
  renew(draft, allocation);
  draft.log("allocation.reread", task, { allocationId: allocation.id });
  // A replay makes the brief afresh, so its idempotency record need not hold one.
  await ctx.commit(draft, {});
  return { brief: briefFor(draft, allocation, loaded.briefFacts), unread: ctx.session.unread };
};

export const askToContinue: Handler<"continue"> = async (ctx, input) => {
  const { draft, allocation, task, charged } = await openAllocation(ctx, input, { kind: "work" });
  recordIntent(draft, allocation, { action: "continue", note: input.note });
  if (charged) brakeSpending(draft, task);
  const deferred = allocation.supervised || undefined;
  return ctx.commit(draft, { allocation: presentAllocation(allocation), deferred, unread: ctx.session.unread });
};
