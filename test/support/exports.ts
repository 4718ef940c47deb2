import { exportBoard } from "../../client/backup/export.ts";
import { pruneBoard } from "../../client/backup/prune.ts";
import { restoreBoard } from "../../client/backup/restore.ts";

export async function exportText(admin) {
  return (await Array.fromAsync(exportBoard(admin))).join("");
}

export function restoreText(admin, text) {
  return restoreBoard(admin, () => [text]);
}

/** An export's lines without its header and trailer, which hold its time. */
export function rowLines(text) {
  return text.trimEnd().split("\n").slice(1, -1);
}

/** Prunes what closed more than `seconds` ago by the board's clock, under this export or a new one. */
export async function pruneNow({ admin, clock }, seconds, saved = undefined) {
  const text = saved ?? (await exportText(admin));
  return pruneBoard(admin, new Date(clock.now - seconds * 1000).toISOString(), () => [text]);
}
