import type { SQL } from "drizzle-orm";
import { expectOpen } from "../../rules/backup.ts";
import { refuseField } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import type { Handler } from "../../runtime/handler.ts";
import { placeIn } from "../../runtime/paging.ts";
import type { Query } from "../../store/query.ts";
import type { Batch, Cutoff } from "../../store/storage/prunable.ts";
import { finishedChains, looseEvents, tasksWithOldHistory, unneededTasks } from "../../store/storage/prunable.ts";
import {
  cutoffFor,
  foldSpend,
  markPruned,
  removeChains,
  removeEvents,
  removeHistories,
  removeTasks,
} from "../../store/storage/prune.ts";
import { prunedSoFar } from "../../store/storage/size.ts";
import { loadForBackup } from "../backup/loading.ts";

const NOTHING = { histories: 0, tasks: 0, chains: 0, events: 0 };

interface Stage {
  counts: keyof typeof NOTHING;
  find: (cutoff: Cutoff, after: number) => Query<Batch>;
  remove: (ids: number[], now: number) => SQL[];
}

const STAGES: Stage[] = [
  { counts: "histories", find: tasksWithOldHistory, remove: removeHistories },
  { counts: "tasks", find: (_cutoff, after) => unneededTasks(after), remove: removeTasks },
  { counts: "chains", find: finishedChains, remove: removeChains },
  { counts: "events", find: looseEvents, remove: removeEvents },
];

/** It settles no lapsed lease first, since a full database could not store that. */
export const prune: Handler<"prune"> = async (ctx, { exportedThrough, page, ...input }) => {
  const before = Date.parse(input.before);
  const { cutoff, pruned } = await loadForBackup(ctx, {
    cutoff: cutoffFor(before, exportedThrough),
    pruned: prunedSoFar(),
  });
  expectOpen(ctx.session.backupState, false);
  if (before > ctx.now) refuseField("invalid", "before", "must not be in the future.");
  if (exportedThrough > ctx.session.head)
    refuseField(
      "invalid",
      "exportedThrough",
      `the log ends at ${ctx.session.head}, so that export is not of this board.`,
    );
  const [index = 0, after = 0] = placeIn(page, 2);
  const stage = STAGES[index] ?? refuseField("invalid", "page", "pass the nextPage of the previous reply.");
  const { batch } = await ctx.load({ batch: stage.find(cutoff, after) });

  const draft = ctx.draft();
  // This also keeps the log's head from going back.
  if (cutoff.through > pruned.prunedThrough)
    draft.log("board.pruned", null, { before: iso(cutoff.before), through: cutoff.through });
  const nextStage = index + 1 < STAGES.length ? `${index + 1}.0` : null;
  const nextPage = batch.next === null ? nextStage : `${index}.${batch.next}`;
  const writes = [
    ...stage.remove(batch.ids, ctx.now),
    ...(nextPage === null ? foldSpend(cutoff, ctx.now) : []),
    markPruned(cutoff),
  ];
  const removed = { ...NOTHING, [stage.counts]: batch.ids.length };
  return ctx.commit(draft, { removed, nextPage }, { requires: [batch.unchanged], writes });
};
