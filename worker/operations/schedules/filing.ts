import type { TaskTemplate } from "../../protocol/schedules.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { Refusal } from "../../rules/refusal.ts";
import { nextOccurrence, recordFiling, recordSkip, taskFrom } from "../../rules/schedules.ts";
import { proposeTasks } from "../../rules/tasks/admission.ts";
import { attempt } from "../../runtime/attempts.ts";
import type { Call } from "../../runtime/call.ts";
import type { Context } from "../../runtime/context.ts";
import { rolesOf } from "../../store/agents.ts";
import { settingsByName } from "../../store/projects/settings.ts";
import type { Results } from "../../store/query.ts";
import { dueSchedules, scheduleUnchanged, storeSchedule } from "../../store/schedules.ts";
import { draftProposal, TRIAL_IDS } from "../tasks/proposals.ts";

/** The sweep comes back at once for the rest. */
const FILED_PER_SWEEP = 10;

export const inTemplate = (): string => "task.";

/** The assignees and projects that these templates name. */
export function namedBy(templates: TaskTemplate[]) {
  return {
    roles: rolesOf(templates.flatMap(({ assignee }) => assignee ?? [])),
    projects: settingsByName(templates.flatMap(({ project }) => project ?? [])),
  };
}

/** Refuses a template that could not be filed as things stand. */
export function tryTemplate(ctx: Context, template: TaskTemplate, named: Results<ReturnType<typeof namedBy>>): void {
  const draft = ctx.draft({ tasks: [], allocations: [], projects: named.projects });
  const proposal = { entries: [taskFrom(template, null, ctx.now)], at: inTemplate };
  proposeTasks(draft, proposal, { edges: [], roles: named.roles, childCounts: new Map(), openProposals: 0 }, TRIAL_IDS);
}

/** The policy or an assignee may have changed since the template was taken, and that must not stop the others. */
function faultOf(...trial: Parameters<typeof tryTemplate>): string | null {
  try {
    tryTemplate(...trial);
    return null;
  } catch (error) {
    if (error instanceof Refusal) return error.problem.detail;
    throw error;
  }
}

/** The sweep's part in schedules. Each moves on to its first occurrence after now, so that missed ones become one. */
export function fileDueSchedules(call: Call): Promise<number> {
  return attempt(call.asBoard(), async (ctx) => {
    const { due } = await ctx.load({ due: dueSchedules(ctx.now, FILED_PER_SWEEP) });
    if (due.length === 0) return 0;
    const naming = due.map(({ task }) => task).filter(({ assignee, project }) => assignee ?? project);
    const named = naming.length > 0 ? await ctx.load(namedBy(naming)) : { roles: new Map(), projects: new Map() };
    const faults = new Map(due.map((one) => [one, one.openTaskId === null ? faultOf(ctx, one.task, named) : null]));
    const ready = due.filter((one) => one.openTaskId === null && !faults.get(one));

    const entries = ready.map(({ task, nextAt }) => taskFrom(task, nextAt, ctx.now));
    const filed = ready.length > 0 ? await draftProposal(ctx, { entries, at: inTemplate }) : undefined;
    const { draft = ctx.draft(), tasks = [], extras = {} } = filed ?? {};
    const writes = due.map((one) => {
      const task: LoadedTask | undefined = tasks[ready.indexOf(one)];
      const after = task ? recordFiling(draft, one, task.id) : recordSkip(draft, one, faults.get(one) ?? null);
      return storeSchedule({ ...after, nextAt: nextOccurrence(one, ctx.now) });
    });
    await ctx.commit(
      draft,
      {},
      {
        ...extras,
        requires: [...(extras.requires ?? []), ...due.map((one) => scheduleUnchanged(one.name, one))],
        writes: [...(extras.writes ?? []), ...writes],
        repeatable: true,
      },
    );
    return ready.length;
  });
}
