import { isOpen } from "../protocol/tasks.ts";
import type { NewRecord } from "../rules/imports.ts";
import {
  importTasks as decide,
  importBatch,
  importRow,
  namedSources,
  renameSources,
  setImportStatus as setStatus,
} from "../rules/imports.ts";
import { refuse } from "../rules/refusal.ts";
import { unique } from "../rules/values.ts";
import type { Handler } from "../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../runtime/paging.ts";
import { rolesOf } from "../store/agents.ts";
import {
  importPage,
  importsAt,
  importsOfTasks,
  importUpdates,
  importWrites,
  noneImported,
  originalParts,
  placesOf,
  releaseHolds,
} from "../store/imports.ts";
import { settingsByName } from "../store/projects/settings.ts";
import { familyOf } from "../store/tasks/family.ts";
import { acyclicThrough } from "../store/tasks/graph.ts";
import { childCounts, contractsUnchanged, reserveTaskIds, takeChildren } from "../store/tasks/proposals.ts";
import { commitTask, openTask } from "./tasks/decisions.ts";
import { edgesAround, TRIAL_IDS } from "./tasks/proposals.ts";

/** The tasks already on the board that these arrivals have as parents. */
function earlierParents(arrivals: NewRecord[]): number[] {
  return unique(arrivals.flatMap(({ parent }) => (parent !== null && parent < TRIAL_IDS ? parent : [])));
}

export const importTasks: Handler<"importTasks"> = async (ctx, { records, originals = [], project, list }) => {
  const { sources } = await ctx.load({ sources: importsAt(placesOf(namedSources(records, originals), project)) });
  const trial = importBatch(records, originals, sources, TRIAL_IDS);
  const parents = earlierParents(trial.arrivals);
  const named = unique(trial.arrivals.flatMap(({ dependsOn }) => dependsOn));
  const dependencies = named.filter((id) => id < TRIAL_IDS);
  const { edges, mayCycle } = edgesAround(parents, dependencies, named.length > dependencies.length);
  const known = await ctx.load({
    ...familyOf(...parents, ...trial.released),
    edges,
    roles: rolesOf(records.flatMap(({ assignee }) => assignee ?? [])),
    childCounts: childCounts([], ctx.me),
    projects: settingsByName(project ? [project] : []),
  });
  decide(ctx.draft(known), trial, known, project ?? null);
  const created = trial.arrivals.length;
  const { firstId } = created > 0 ? await ctx.load({ firstId: reserveTaskIds(created) }) : { firstId: TRIAL_IDS };

  const draft = ctx.draft(known);
  const taken = importBatch(records, originals, sources, firstId);
  decide(draft, taken, known, project ?? null);
  const rows = taken.arrivals.map((arrival) => importRow(arrival, { project, list }));
  return ctx.commit(
    draft,
    { created, existing: records.length - created, ids: taken.ids },
    {
      requires: [
        noneImported(rows),
        takeChildren(earlierParents(trial.arrivals.filter(({ record }) => isOpen(record.status)))),
        contractsUnchanged(known.tasks),
      ],
      writes: [...importWrites(rows, taken.originals), ...releaseHolds(taken.released)],
      // Every new cycle passes through one of these, and they are far fewer than their children.
      ensures: [mayCycle ? acyclicThrough(parents) : undefined],
    },
  );
};

export const listImports: Handler<"listImports"> = async (ctx, input) => {
  const { found } = await ctx.load({
    found: importPage(input.system, input.project ?? "", placeIn(input.page)[0] ?? 0, rowsToRead(input)),
  });
  const { rows, nextPage } = pageOf(found, input, ({ taskId }) => taskId);
  return { imports: rows, nextPage };
};

export const updateImports: Handler<"updateImports"> = async (ctx, { updates, project = "" }) => {
  const known = await ctx.load({
    ...familyOf(...updates.flatMap(({ taskId, sourceId }) => (sourceId === undefined ? [] : taskId))),
    imports: importsOfTasks(updates.map(({ taskId }) => taskId)),
  });
  const draft = ctx.draft(known);
  const places = renameSources(
    draft,
    updates,
    known.imports.filter((row) => row.project === project),
  );
  const [holder] = places.length > 0 ? (await ctx.load({ holders: importsAt(places) })).holders : [];
  if (holder) refuse("invalid", `Task ${holder.taskId} has the source id ${holder.sourceId}.`);
  const extras = { requires: [noneImported(places)], writes: [importUpdates(updates)] };
  return ctx.commit(draft, { updated: updates.length }, extras);
};

export const setImportStatus: Handler<"setImportStatus"> = async (ctx, input) => {
  const { draft, task } = openTask(ctx, await ctx.load(familyOf(input.id)), input);
  setStatus(draft, task, input);
  return commitTask(ctx, draft, task);
};

const ONE_PART = { limit: 1 };

export const getOriginal: Handler<"getOriginal"> = async (ctx, { id, page }) => {
  const { found } = await ctx.load({ found: originalParts(id, placeIn(page)[0] ?? -1, rowsToRead(ONE_PART)) });
  const { rows, nextPage } = pageOf(found, ONE_PART, ({ part }) => part);
  return { text: rows[0]?.text ?? refuse("not_found", `There is no original of task ${id}.`), nextPage };
};
