import type { Output } from "../../worker/protocol/table.ts";
import type { Methods } from "../sdk/methods.ts";
import { checkExport, type Source } from "./check.ts";

export type Removed = Output<"prune">["removed"];

/**
 * Removes the history of what closed before a time. `saved` is an export of this board, which is read back first:
 * the board removes nothing that came after its last event.
 */
export async function pruneBoard(
  board: Methods,
  before: string,
  saved: Source,
  onProgress?: (removed: Removed) => void,
): Promise<Removed> {
  const { head: exportedThrough } = await checkExport(saved);
  const total: Removed = { histories: 0, tasks: 0, chains: 0, events: 0 };
  for (let page: string | null | undefined; page !== null; ) {
    const reply: Output<"prune"> = await board.prune({ before, exportedThrough, page });
    for (const kind of Object.keys(total) as (keyof Removed)[]) total[kind] += reply.removed[kind];
    onProgress?.(total);
    page = reply.nextPage;
  }
  return total;
}
