import { askersAmong } from "../../rules/presence.ts";
import { presentAllocation, presentSpent } from "../../rules/present.ts";
import { refuse } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import type { Bell } from "../../runtime/bell.ts";
import { ASKING_MS } from "../../runtime/bell.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../../runtime/paging.ts";
import { raw, scalar } from "../../store/query.ts";
import { ACTIVE_TASKS } from "../../store/tasks/gates.ts";
import { lastWorkGrantedAt, readyCount } from "../../store/tasks/overview.ts";
import { allocationById, allocationPage } from "../../store/work/allocations.ts";

export const getAllocation: Handler<"getAllocation"> = async (ctx, { id }) => {
  const { found } = await ctx.load({ found: allocationById(id) });
  return { allocation: presentAllocation(found ?? refuse("not_found", `There is no allocation ${id}.`)) };
};

export const listAllocations: Handler<"listAllocations"> = async (ctx, input) => {
  const { found } = await ctx.load({
    found: allocationPage({ ...input, before: placeIn(input.page)[0] }, rowsToRead(input)),
  });
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  const allocations = rows.map((row) => ({
    ...presentAllocation(row),
    task: { title: row.title, status: row.status, budget: row.budget, spent: presentSpent(row) },
  }));
  return { allocations, nextPage };
};

/** Idle agents write no rows, so only the doorbell knows of them, and it may be down. */
async function whoAsks(bell: Bell, project: string | undefined, now: number): Promise<string[] | null> {
  try {
    const names = await bell.asking();
    if (project === undefined) return names;
    const askers = askersAmong(await bell.presence(), now).filter((asker) => asker.project === project);
    return names.filter((name) => askers.some(({ agent }) => agent === name));
  } catch {
    return null;
  }
}

export const getDemand: Handler<"getDemand"> = async (ctx, { project }) => {
  const { passing, active, grantedAt } = await ctx.load({
    passing: readyCount(ctx.now, project),
    active: scalar<number>(raw(ACTIVE_TASKS)),
    grantedAt: lastWorkGrantedAt(project),
  });
  const { paused, maxActive } = ctx.policy;
  const ready = paused || active >= (maxActive ?? Infinity) ? 0 : passing;
  const asking = await whoAsks(ctx.services.bell, project, ctx.now);
  const justGranted = grantedAt !== null && grantedAt > ctx.now - ASKING_MS;
  return {
    ready,
    asking,
    lastGrantedAt: iso(grantedAt),
    unattended: ready > 0 && asking?.length === 0 && !justGranted,
  };
};
