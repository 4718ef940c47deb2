import type { Contract } from "../../protocol/contract.ts";
import type { EventData } from "../../protocol/events.ts";
import { OVERVIEW_BOUNDS } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import { presentTask } from "../../rules/present.ts";
import { refuse } from "../../rules/refusal.ts";
import { allConstraints } from "../../rules/tasks/constraints.ts";
import { waitingOn } from "../../rules/tasks/waiting.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../../runtime/paging.ts";
import { askersOf } from "../../runtime/presence.ts";
import { projectsOf } from "../../store/agents.ts";
import { whyUnfit } from "../../store/attention/unfit.ts";
import { contractEvents } from "../../store/log/events.ts";
import { familyOf } from "../../store/tasks/family.ts";
import { edgesOf } from "../../store/tasks/graph.ts";
import { goalGraph, statusCounts } from "../../store/tasks/overview.ts";
import type { GatedTask } from "../../store/tasks/reads.ts";
import { gatedTask, taskPage } from "../../store/tasks/reads.ts";
import { compareTask } from "./lookalikes.ts";

export function presentGated(ctx: Context, task: GatedTask): Task {
  const record = presentTask(task);
  return {
    ...record,
    waitingOn: waitingOn(record, task.blockers, { ...ctx.policy, stops: ctx.session.stops }, ctx.now),
  };
}

export const getTask: Handler<"getTask"> = async (ctx, { id }) => {
  const { gated, tasks } = await ctx.load({ gated: gatedTask(id), tasks: familyOf(id).tasks });
  const draft = ctx.draft({ tasks, allocations: [] });
  const inheritedConstraints = allConstraints(draft, { ...draft.task(id), constraints: [] });
  const task = presentGated(ctx, gated as GatedTask);
  const askers = task.status === "queued" && task.waitingOn.length === 0 ? await askersOf(ctx.services) : [];
  const fit = askers.length > 0 ? await ctx.load({ unfit: whyUnfit(id, askers, ctx.now) }) : {};
  return { task, inheritedConstraints, ...fit };
};

export const listTasks: Handler<"listTasks"> = async (ctx, input) => {
  const { found } = await ctx.load({ found: taskPage(input, placeIn(input.page)[0], rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  return { tasks: rows.map((task) => presentGated(ctx, task)), nextPage };
};

export const listSimilar: Handler<"listSimilar"> = async (ctx, { id }) => {
  const { task } = await ctx.load({ task: gatedTask(id) });
  const { similar } = await compareTask(ctx, task ?? refuse("not_found", `There is no task ${id}.`));
  return { similar: similar.flat() };
};

type Versioning = Partial<EventData<"task.proposed"> & EventData<"task.amended">>;

export const listContracts: Handler<"listContracts"> = async (ctx, input) => {
  const [after = 0] = placeIn(input.page);
  const { found, tasks } = await ctx.load({
    found: contractEvents(input.id, after, rowsToRead(input)),
    tasks: edgesOf([input.id]),
  });
  if (tasks.length === 0) refuse("not_found", `There is no task ${input.id}.`);
  const { rows, nextPage } = pageOf(found, input, ({ seq }) => seq);
  const contracts = rows.map(({ actor, at, data }) => {
    const { task, changes, reason = null } = data as Versioning;
    return { ...((task ?? changes)?.contract as Contract), author: actor, reason, at };
  });
  return { contracts, nextPage };
};

export const countTasks: Handler<"countTasks"> = async (ctx, { project }) => ({
  ...(await ctx.load({ counts: statusCounts(project) })),
  cap: OVERVIEW_BOUNDS.counted,
});

export const getGraph: Handler<"getGraph"> = async (ctx, { id }) => {
  const { found } = await ctx.load({ found: goalGraph(id, projectsOf(ctx.me)) });
  if (found.length === 0) refuse("not_found", `There is no task ${id}.`);
  return { tasks: found.slice(0, OVERVIEW_BOUNDS.graphTasks), complete: found.length <= OVERVIEW_BOUNDS.graphTasks };
};
