import type { LoadedTask } from "../../rules/model.ts";
import { presentTask } from "../../rules/present.ts";
import { refuse } from "../../rules/refusal.ts";
import { type LoadedSchedule, presentSchedule, recordFiling, reviseSchedule, taskFrom } from "../../rules/schedules.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, rowsToRead } from "../../runtime/paging.ts";
import {
  deleteSchedule,
  scheduleByName,
  schedulePage,
  scheduleUnchanged,
  storeSchedule,
} from "../../store/schedules.ts";
import { draftProposal } from "../tasks/proposals.ts";
import { inTemplate, namedBy, tryTemplate } from "./filing.ts";

async function loadSchedule(ctx: Context, name: string): Promise<LoadedSchedule> {
  const { found } = await ctx.load({ found: scheduleByName(name) });
  return found ?? refuse("not_found", `There is no schedule called ${name}.`);
}

export const setSchedule: Handler<"setSchedule"> = async (ctx, input) => {
  const { name, task } = input;
  const { before, ...named } = await ctx.load({ before: scheduleByName(name), ...namedBy(task ? [task] : []) });
  const after = reviseSchedule(before, input, ctx.now);
  if (task) tryTemplate(ctx, task, named);
  const schedule = presentSchedule(after);
  const draft = ctx.draft();
  draft.log("schedule.set", null, { schedule });
  return ctx.commit(
    draft,
    { schedule },
    {
      requires: [scheduleUnchanged(name, before)],
      writes: [storeSchedule(after)],
      news: () => ({ dueAt: after.nextAt ?? undefined }),
    },
  );
};

export const listSchedules: Handler<"listSchedules"> = async (ctx, input) => {
  const { found } = await ctx.load({ found: schedulePage(input.page ?? "", rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ name }) => name);
  return { schedules: rows.map(presentSchedule), nextPage };
};

export const getSchedule: Handler<"getSchedule"> = async (ctx, { name }) => ({
  schedule: presentSchedule(await loadSchedule(ctx, name)),
});

export const runSchedule: Handler<"runSchedule"> = async (ctx, { name }) => {
  const before = await loadSchedule(ctx, name);
  if (before.openTaskId !== null) {
    refuse("wrong_status", `Task ${before.openTaskId}, which ${name} filed last, is still open.`, {
      hint: "Wait for it to finish, or cancel it.",
    });
  }
  const entries = [taskFrom(before.task, null, ctx.now)];
  const { draft, tasks, extras } = await draftProposal(ctx, { entries, at: inTemplate });
  const task = tasks[0] as LoadedTask;
  const after = recordFiling(draft, before, task.id);
  return ctx.commit(
    draft,
    { schedule: presentSchedule(after), task: presentTask(task) },
    {
      ...extras,
      requires: [...(extras.requires ?? []), scheduleUnchanged(name, before)],
      writes: [...(extras.writes ?? []), storeSchedule(after)],
    },
  );
};

export const removeSchedule: Handler<"removeSchedule"> = async (ctx, { name }) => {
  const before = await loadSchedule(ctx, name);
  const draft = ctx.draft();
  draft.log("schedule.removed", null, { name });
  return ctx.commit(
    draft,
    { schedule: presentSchedule(before) },
    { requires: [scheduleUnchanged(name, before)], writes: [deleteSchedule(name)] },
  );
};
