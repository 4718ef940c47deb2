import type { Manifest } from "../../protocol/operations/backup.ts";
import { EXPORT_FORMAT } from "../../protocol/operations/backup.ts";
import { refuseFrozen, taskIdsAfterRestore } from "../../rules/backup.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import { fitOldRow } from "../../rules/tasks/old-rows.ts";
import type { Handler } from "../../runtime/handler.ts";
import { taskCount } from "../../store/backup/recovery.ts";
import {
  beginRestore,
  blamesRows,
  completeRestore,
  IS_EMPTY,
  loadRows,
  markIndexed,
  restoreUnchanged,
  tasksToIndex,
} from "../../store/backup/restore.ts";
import { TAKES_WRITES } from "../../store/backup/state.ts";
import { guard } from "../../store/commit.ts";
import { Conflict } from "../../store/failures.ts";
import { NEEDED_MIGRATION } from "../../store/migrations.ts";
import { scalar } from "../../store/query.ts";
import { indexWrites } from "../../store/tasks/search.ts";
import { loadForBackup, restoreInProgress, tableInFile } from "./loading.ts";

function expectReadable({ format, schema, tables }: Manifest): void {
  if (format > EXPORT_FORMAT || schema > NEEDED_MIGRATION) {
    refuseField("invalid", "schema", `a later release wrote this file (format ${format}, ${schema}).`, {
      hint: "Upgrade this board, then restore.",
    });
  }
  for (const table of tables) tableInFile(table);
}

export const startRestore: Handler<"startRestore"> = async (ctx, { checksum, ...manifest }) => {
  await loadForBackup(ctx, {});
  const { backupState, head } = ctx.session;
  const { freeze, restoring, restored } = backupState;
  expectReadable(manifest);
  if (restoring?.id === checksum) return { loaded: restoring.loaded, complete: false };
  if (!restoring && restored?.id === checksum && restored.until === null) return { loaded: 0, complete: true };
  if (!restoring && head > 0) {
    refuse("wrong_status", "This board is not empty: its log has events.", {
      hint: "Restore into a new board: `muster serve --data NEW_FOLDER`, or `muster deploy --name NEW_NAME`.",
    });
  }
  if (freeze) refuseFrozen();
  const stillSo = restoring ? [restoreUnchanged(restoring)] : [IS_EMPTY, TAKES_WRITES];
  await ctx.call.db.batch([...guard(stillSo), ...beginRestore(checksum, ctx.now)], {});
  return { loaded: 0, complete: false };
};

export const loadRestore: Handler<"loadRestore"> = async (ctx, { checksum, offset, table, rows }) => {
  await loadForBackup(ctx, {});
  const restoring = restoreInProgress(ctx, checksum);
  const loaded = offset + rows.length;
  // The same rows again, after a reply was lost.
  if (loaded <= restoring.loaded) return { loaded: restoring.loaded };
  if (offset !== restoring.loaded) refuseField("invalid", "offset", `the board has ${restoring.loaded} rows.`);

  const unchanged = restoreUnchanged(restoring);
  const fitted = rows.map((row) => fitOldRow(table.name, row));
  await ctx.call.db.batch([...guard([unchanged]), ...loadRows(tableInFile(table), fitted)], {}).catch(async (error) => {
    // A conflict that no other call caused is a key that the rows repeat.
    const repeatsKey = error instanceof Conflict && (await ctx.load({ still: scalar(unchanged) })).still;
    if (!repeatsKey && !blamesRows(error)) throw error;
    refuseField("invalid", "rows", `one of rows ${offset + 1} to ${loaded} does not fit the table ${table.name}.`, {
      hint: "Restore another export; the board drops what it has loaded of this one.",
    });
  });
  return { loaded };
};

const INDEXED_PER_CALL = 200;

export const finishRestore: Handler<"finishRestore"> = async (ctx, { checksum, rows }) => {
  const { tasks, count } = await loadForBackup(ctx, {
    tasks: tasksToIndex(INDEXED_PER_CALL),
    count: taskCount(ctx.now),
  });
  const { backupState } = ctx.session;
  if (!backupState.restoring && backupState.restored?.id === checksum) return { complete: true };
  const restoring = restoreInProgress(ctx, checksum);
  if (restoring.loaded !== rows) refuseField("invalid", "rows", `the board has ${restoring.loaded} of them.`);

  const last = tasks.at(-1);
  const taskIdsAfter = taskIdsAfterRestore(count.lastTaskId, count.at, ctx.now);
  const writes = last
    ? [...indexWrites(tasks), markIndexed(last.id)]
    : completeRestore(checksum, ctx.now, taskIdsAfter);
  await ctx.call.db.batch([...guard([restoreUnchanged(restoring)]), ...writes], {});
  return { complete: !last };
};
