import { presentTask } from "../../rules/present.ts";
import { release } from "../../rules/work/leases.ts";
import { fanOut } from "../../rules/work/spawn.ts";
import { brakeSpending } from "../../rules/work/spending.ts";
import { expectSettled } from "../../rules/work/submit.ts";
import { isDeferred, recordIntent } from "../../rules/work/supervision.ts";
import type { Handler } from "../../runtime/handler.ts";
import { draftProposal } from "../tasks/proposals.ts";
import { openAllocation, refuseIfEnded } from "./allocation.ts";

/** The children and the release share one commit, so a worker that dies leaves all of its fan-out or none. */
export const spawn: Handler<"spawn"> = async (ctx, input) => {
  const opened = await openAllocation(ctx, input, { kind: "work", fresh: true });
  const { draft, allocation, task, charged } = opened;
  if (charged) brakeSpending(draft, task);
  await refuseIfEnded(ctx, opened);
  expectSettled(task);

  const { tasks, extras } = await draftProposal(ctx, fanOut(task, input.tasks), draft);
  task.hasOpenChildren = true;
  const deferred = isDeferred(allocation, input) || undefined;
  if (deferred) recordIntent(draft, allocation, { action: "release", note: input.note });
  else release(draft, allocation, { note: input.note });
  const children = tasks.map(({ id, title, status }) => ({ id, title, status }));
  return ctx.commit(draft, { task: presentTask(task), children, deferred, unread: ctx.session.unread }, extras);
};
