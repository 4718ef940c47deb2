import { isOpen } from "../protocol/tasks.ts";
import type { NewRecord } from "../rules/imports.ts";
import { importTasks as decide, importBatch, importRow, namedSources } from "../rules/imports.ts";
import { refuse } from "../rules/refusal.ts";
import { unique } from "../rules/values.ts";
import type { Handler } from "../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../runtime/paging.ts";
import { rolesOf } from "../store/agents.ts";
import { importPage, importsOf, importWrites, noneImported, originalParts } from "../store/imports.ts";
import { familyOf } from "../store/tasks/family.ts";
import { acyclicThrough } from "../store/tasks/graph.ts";
import { childCounts, contractsUnchanged, reserveTaskIds, takeChildren } from "../store/tasks/proposals.ts";
import { edgesAround, TRIAL_IDS } from "./tasks/proposals.ts";

/** The tasks already on the board that these arrivals have as parents. */
function earlierParents(arrivals: NewRecord[]): number[] {
  return unique(arrivals.flatMap(({ parent }) => (parent !== null && parent < TRIAL_IDS ? parent : [])));
}

export const importTasks: Handler<"importTasks"> = async (ctx, { records, originals = [] }) => {
  const { sources } = await ctx.load({ sources: importsOf(namedSources(records, originals)) });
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
  });
  decide(ctx.draft(known), trial, known);
  const created = trial.arrivals.length;
  const { firstId } = created > 0 ? await ctx.load({ firstId: reserveTaskIds(created) }) : { firstId: TRIAL_IDS };

  const draft = ctx.draft(known);
  const taken = importBatch(records, originals, sources, firstId);
  decide(draft, taken, known);
  return ctx.commit(
    draft,
    { created, existing: records.length - created, ids: taken.ids },
    {
      requires: [
        noneImported(taken.arrivals.map(({ record }) => record.source)),
        takeChildren(earlierParents(trial.arrivals.filter(({ record }) => isOpen(record.status)))),
        contractsUnchanged(known.tasks),
      ],
      writes: importWrites(taken.arrivals.map(importRow), taken.originals),
      // Every new cycle passes through one of these, and they are far fewer than their children.
      ensures: [mayCycle ? acyclicThrough(parents) : undefined],
    },
  );
};

export const listImports: Handler<"listImports"> = async (ctx, input) => {
  const { found } = await ctx.load({ found: importPage(input.system, placeIn(input.page)[0] ?? 0, rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ taskId }) => taskId);
  return { imports: rows, nextPage };
};

const ONE_PART = { limit: 1 };

export const getOriginal: Handler<"getOriginal"> = async (ctx, { id, page }) => {
  const { found } = await ctx.load({ found: originalParts(id, placeIn(page)[0] ?? -1, rowsToRead(ONE_PART)) });
  const { rows, nextPage } = pageOf(found, ONE_PART, ({ part }) => part);
  return { text: rows[0]?.text ?? refuse("not_found", `There is no original of task ${id}.`), nextPage };
};
