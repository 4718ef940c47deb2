import type { SQL } from "drizzle-orm";
import type { Draft } from "../../rules/draft.ts";
import type { LoadedTask } from "../../rules/model.ts";
import { refuse } from "../../rules/refusal.ts";
import { endHolder, enqueue } from "../../rules/tasks/lifecycle.ts";
import { unique } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import { each } from "../../store/query.ts";
import { idsOf } from "../../store/sweep.ts";
import { noneAwaitsDependency, notDone, underWayBelow } from "../../store/tasks/dependents.ts";
import { family } from "../../store/tasks/family.ts";

function dependenciesOf(draft: Draft, task: LoadedTask): number[] {
  return draft.ancestry(task).flatMap(({ dependsOn }) => dependsOn);
}

/**
 * Sends back to the queue, at no cost, all work at or below `roots` that the draft has left with an open dependency.
 * `reopened` is a task that the draft has made open again. Returns what must hold after the commit, should a claim race it.
 */
export async function stopDependents(ctx: Context, draft: Draft, roots: SQL, reopened?: number): Promise<SQL> {
  const underWay = underWayBelow(roots);
  const loaded = await ctx.load({ ...family(underWay), ids: idsOf(underWay) });
  draft.include(loaded);
  const tasks = loaded.ids.map((id) => draft.task(id)).filter(({ status }) => ["active", "verifying"].includes(status));
  const dependencies = unique(tasks.flatMap((task) => dependenciesOf(draft, task)));
  const { open } = dependencies.length > 0 ? await ctx.load({ open: notDone(dependencies) }) : { open: [] as number[] };
  for (const task of tasks) {
    const awaited = dependenciesOf(draft, task).find((id) => id === reopened || open.includes(id));
    if (awaited === undefined) continue;
    endHolder(draft, task, "amended");
    enqueue(draft, task, `It now waits for task ${awaited}.`);
  }
  return noneAwaitsDependency(underWay);
}

/** Refuses to verify a task that gained a dependency while it was escalated. Returns what holds that against a race. */
export async function expectDependenciesDone(ctx: Context, draft: Draft, task: LoadedTask): Promise<SQL> {
  const dependencies = dependenciesOf(draft, task);
  const [awaited] = dependencies.length > 0 ? (await ctx.load({ open: notDone(dependencies) })).open : [];
  if (awaited !== undefined)
    refuse("wrong_status", `Task ${task.id} depends on task ${awaited}, which is not done.`, {
      hint: "Retry it instead: it then waits for that task.",
    });
  return noneAwaitsDependency(each([task.id]));
}
