import { UserError } from "../common/user-error.ts";
import { type Client, type Imported, isOpen, isRefusal, MusterError } from "../sdk/index.ts";
import { allPages } from "../sdk/pages.ts";
import type { Note } from "./backlog.ts";
import { type Batch, toBatches } from "./batches.ts";
import type { Plan, Planned } from "./plan.ts";

/** A plan, set against what one board already has. */
export interface Placed extends Plan {
  system: string;
  existing: number;
}

// With fewer shared ids than this, other titles may as well be edits.
const IDS_TO_TELL = 3;

async function importsOf(board: Client, system: string): Promise<Map<string, Imported>> {
  const pages = await allPages((paging) => board.listImports({ system, ...paging }));
  return new Map(pages.flatMap(({ imports }) => imports).map((imported) => [imported.sourceId, imported]));
}

/** Takes a new child from a parent that the board has closed since an earlier run. */
function withoutClosedParent(record: Planned, onBoard: Map<string, Imported>, notes: Note[]): Planned {
  const parent = onBoard.get(record.parent ?? "");
  const closed = parent && (!isOpen(parent.status) || parent.status === "verifying");
  if (!closed || !isOpen(record.status) || onBoard.has(record.id)) return record;
  notes.push({ kind: "closed_parent", at: record.id, detail: `${record.parent} is ${parent.status} on the board` });
  return { ...record, parent: undefined };
}

/**
 * Compares a plan with the board. Every project has a task 1, so a backlog whose ids the board knows under other
 * titles is another backlog: it gets the next system name, such as `csv-2`, on this run and on every later one.
 */
export async function place(board: Client, plan: Plan, chosen?: string): Promise<Placed> {
  for (let round = 1; ; round += 1) {
    const system = chosen ?? (round === 1 ? plan.format : `${plan.format}-${round}`);
    const onBoard = await importsOf(board, system);
    const shared = plan.records.filter(({ id }) => onBoard.has(id));
    const changed = shared.filter(({ id, title }) => onBoard.get(id)?.title !== title);
    if (chosen === undefined && changed.length * 2 > shared.length) {
      if (shared.length >= IDS_TO_TELL) continue;
      throw new UserError(
        `The board has ${changed[0]?.id} under another title. If this is the same backlog, pass --system ${system}; ` +
          "if it is another, pass --system with a name for it.",
      );
    }
    const renamed = changed.map(({ id, title }): Note => ({ kind: "changed", at: id, detail: `now "${title}"` }));
    const notes = [...plan.notes, ...renamed];
    const records = plan.records.map((record) => withoutClosedParent(record, onBoard, notes));
    return { format: plan.format, records, notes, system, existing: shared.length };
  }
}

/** The board names a record by its place in a batch, which means nothing to whoever has the file. */
function rethrowNamed(error: unknown, { records }: Batch): never {
  if (!isRefusal(error)) throw error;
  const detail = error.problem.detail.replace(/^records\.(\d+)\./, (_, at) => `${records[at]?.source.id}, `);
  throw new MusterError({ ...error.problem, detail });
}

/** Sends every record, since the board skips those that it has. Returns how many tasks it added. */
export async function send(
  board: Client,
  { records, system }: Placed,
  onProgress?: (sent: number) => void,
): Promise<number> {
  let created = 0;
  let sent = 0;
  for (const batch of toBatches(records, system)) {
    created += (await board.importTasks(batch).catch((error: unknown) => rethrowNamed(error, batch))).created;
    sent = Math.min(records.length, sent + batch.records.length);
    onProgress?.(sent);
  }
  return created;
}
