import type { Manifest } from "../../protocol/operations/backup.ts";
import type { BackupState } from "../../rules/backup.ts";
import { refuse, refuseField } from "../../rules/refusal.ts";
import type { Context } from "../../runtime/context.ts";
import { type ExportedTable, exportedTable } from "../../store/backup/exported-tables.ts";
import type { Queries, Results } from "../../store/query.ts";

/** Loads for a call that a closed board still serves. There it takes the admin, since other tokens are in doubt. */
export async function loadForBackup<Set extends Queries>(ctx: Context, queries: Set): Promise<Results<Set>> {
  ctx.forBackup = true;
  const loaded = await ctx.load(queries);
  const closed = ctx.services.env.MUSTER_CLOSED || ctx.session.backupState.restoring;
  if (closed && ctx.call.options.credential.kind !== "admin")
    refuse("forbidden", "While the board is closed or being restored, only MUSTER_ADMIN_TOKEN may do this.");
  return loaded;
}

/** This release's table for one in a file, with only the columns that the file has. */
export function tableInFile({ name, columns }: Manifest["tables"][number]): ExportedTable {
  const table = exportedTable(name) ?? refuseField("invalid", "table", `this board has no table ${name}.`);
  const unknown = columns.find((column) => !table.columns.some((known) => known.name === column));
  if (unknown !== undefined) refuseField("invalid", "table", `${name} has no column ${unknown} on this board.`);
  if (columns.length === 0) refuseField("invalid", "table", `name the columns of ${name}.`);
  return { ...table, columns: table.columns.filter((column) => columns.includes(column.name)) };
}

export function restoreInProgress(ctx: Context, checksum: string): NonNullable<BackupState["restoring"]> {
  const { restoring } = ctx.session.backupState;
  if (restoring?.id === checksum) return restoring;
  refuse("wrong_status", "The board is not restoring this file.", { hint: "Run `muster restore` again." });
}
