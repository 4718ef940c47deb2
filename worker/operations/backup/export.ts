import { EXPORT_FORMAT } from "../../protocol/operations/backup.ts";
import { expectOpen, refuseFrozen } from "../../rules/backup.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import { iso } from "../../rules/values.ts";
import type { Handler } from "../../runtime/handler.ts";
import { exportPage, lastPositions } from "../../store/backup/export.ts";
import { EXPORTED_TABLES, exportedTable } from "../../store/backup/exported-tables.ts";
import { freeze, renewFreeze, TAKES_WRITES, thaw } from "../../store/backup/state.ts";
import { guard } from "../../store/commit.ts";
import { NEEDED_MIGRATION } from "../../store/migrations.ts";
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
  const { last } = await ctx.call.db.batch([...guard([TAKES_WRITES]), freeze(id, ctx.now)], { last: lastPositions() });
  const tables = EXPORTED_TABLES.map(({ name, columns, appendOnly }) => ({
    name,
    columns: columns.map((column) => column.name),
    last: last[name] ?? 0,
    appendOnly,
  }));
  return { id, format: EXPORT_FORMAT, schema: NEEDED_MIGRATION, exportedAt: iso(ctx.now), tables };
};

export const readExport: Handler<"readExport"> = async (ctx, { id, table: name, after, last }) => {
  await loadForBackup(ctx, {});
  const table = exportedTable(name) ?? refuseField("invalid", "table", `an export has no table ${name}.`);
  const { page, frozen } = await ctx.load({ page: exportPage(table, after, last), frozen: renewFreeze(id, ctx.now) });
  if (!frozen && !table.appendOnly) {
    refuse("wrong_status", "This export's freeze has ended, so the rest of it would not match its start.", {
      hint: "Export again.",
    });
  }
  return page;
};

export const thawExport: Handler<"thawExport"> = async (ctx, { id }) => {
  await loadForBackup(ctx, {});
  await ctx.call.db.batch(thaw(id, ctx.now), {});
  return {};
};
