import { EXPORT_FORMAT } from "../../protocol/operations/backup.ts";
import type { Input } from "../../protocol/table.ts";
import { expectOpen, refuseFrozen } from "../../rules/backup.ts";
import { Refusal, refuse, refuseField } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { exportPage, exportRow, lastPositions } from "../../store/backup/export.ts";
import { EXPORTED_TABLES, type ExportedTable, exportedTable } from "../../store/backup/exported-tables.ts";
import { isCopiedEarly, stampsOf } from "../../store/backup/stamps.ts";
import { freeze, renewFreeze, TAKES_WRITES, thaw } from "../../store/backup/state.ts";
import { guard } from "../../store/commit.ts";
import { NEEDED_MIGRATION } from "../../store/migrations.ts";
import type { Queries } from "../../store/query.ts";
import { prunedSoFar } from "../../store/storage/size.ts";
import { loadForBackup } from "./loading.ts";

export const startExport: Handler<"startExport"> = async (ctx) => {
  await loadForBackup(ctx, {});
  const { backupState, migration } = ctx.session;
  expectOpen(backupState, false);
  if (backupState.freeze) refuseFrozen();
  if (migration !== NEEDED_MIGRATION) {
    refuse("wrong_status", `The database has ${migration}, which this Worker predates, so a copy could miss data.`, {
      hint: "Deploy the release that has that migration, then export.",
    });
  }
  const id = crypto.randomUUID();
  const { last, pruned } = await ctx.call.db.batch([...guard([TAKES_WRITES]), freeze(id, ctx.now)], {
    last: lastPositions(),
    pruned: prunedSoFar(),
  });
  const tables = EXPORTED_TABLES.map(({ name, columns, appendOnly }) => ({
    name,
    columns: columns.map((column) => column.name),
    last: last[name] ?? 0,
    appendOnly,
  }));
  return {
    id,
    format: EXPORT_FORMAT,
    schema: NEEDED_MIGRATION,
    exportedAt: iso(ctx.now),
    prunings: pruned.prunings,
    tables,
  };
};

function tableNamed(name: string): ExportedTable {
  return exportedTable(name) ?? refuseField("invalid", "table", `an export has no table ${name}.`);
}

/** Reads a page in one batch with `others`. */
function readPage<Set extends Queries>(ctx: Context, { table, after, last }: Input<"copyExport">, others: Set) {
  const read = (page: typeof exportPage) => ctx.load({ ...others, page: page(tableNamed(table), after, last) });
  return read(exportPage).catch((error: unknown) => {
    if (error instanceof Refusal && error.problem.code === "too_large") return read(exportRow);
    throw error;
  });
}

export const surveyExport: Handler<"surveyExport"> = async (ctx, { ends }) => {
  await loadForBackup(ctx, {});
  expectOpen(ctx.session.backupState, false);
  const early = EXPORTED_TABLES.filter(isCopiedEarly);
  const found = await ctx.load(
    Object.fromEntries(early.map((table) => [table.name, stampsOf(table, ends[table.name] ?? [])])),
  );
  return { tables: Object.entries(found).map(([name, survey]) => ({ name, ...survey })) };
};

export const copyExport: Handler<"copyExport"> = async (ctx, input) => {
  await loadForBackup(ctx, {});
  return (await readPage(ctx, input, {})).page;
};

export const readExport: Handler<"readExport"> = async (ctx, { id, prunings, ...stretch }) => {
  await loadForBackup(ctx, {});
  const { page, frozen, pruned } = await readPage(ctx, stretch, {
    frozen: renewFreeze(id, ctx.now),
    pruned: prunedSoFar(),
  });
  const refuseTorn = (why: string): never =>
    refuse("wrong_status", `${why}, so the rest of this export would not match its start.`, { hint: "Export again." });
  if (!frozen && !tableNamed(stretch.table).appendOnly) refuseTorn("The freeze has ended");
  if (prunings !== undefined && prunings !== pruned.prunings) refuseTorn("The board has been pruned");
  return page;
};

export const thawExport: Handler<"thawExport"> = async (ctx, { id }) => {
  await loadForBackup(ctx, {});
  await ctx.call.db.batch(thaw(id, ctx.now), {});
  return {};
};
