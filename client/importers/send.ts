import { UserError } from "../common/user-error.ts";
import { type Client, type Imported, isOpen, isRefusal, MusterError } from "../sdk/index.ts";
import { allPages } from "../sdk/pages.ts";
import type { Note } from "./backlog.ts";
import { type Batch, toBatches } from "./batches.ts";
import { isMadeUp } from "./ids.ts";
import type { Plan, Planned } from "./plan.ts";
import { areAlike } from "./sync/wording.ts";

/** Where on a board a backlog goes. */
export interface Destination {
  project?: string;
  /** The tasks' source system. By default it is the format's name. */
  system?: string;
}

/** A plan, set against what one board already has. */
export interface Placed extends Plan, Destination {
  system: string;
  /** By source id. */
  onBoard: Map<string, Imported>;
}

// With fewer shared ids than this, other titles may as well be edits.
const IDS_TO_TELL = 3;

export async function importsOf(board: Client, system: string, project?: string): Promise<Map<string, Imported>> {
  const pages = await allPages((paging) => board.listImports({ system, project, ...paging }));
  return new Map(pages.flatMap(({ imports }) => imports).map((imported) => [imported.sourceId, imported]));
}

/** The title that its list gave it, which an operator may since have changed on the board. */
function listedTitle({ listing, title }: Imported): string {
  return listing?.title ?? title;
}

/** Takes a new child from a parent that the board has closed since an earlier run. */
export function withoutClosedParent(record: Planned, onBoard: Map<string, Imported>, notes: Note[]): Planned {
  const parent = onBoard.get(record.parent ?? "");
  const closed = parent && (!isOpen(parent.status) || parent.status === "verifying");
  if (!closed || !isOpen(record.status) || onBoard.has(record.id)) return record;
  notes.push({ kind: "closed_parent", at: record.id, detail: `${record.parent} is ${parent.status} on the board` });
  return { ...record, parent: undefined };
}

/** Every project has a task 1. Ids that the board knows under other titles are those of another backlog. */
function isAnotherBacklog(plan: Plan, onBoard: Map<string, Imported>, system: string, sync: boolean): boolean {
  const titles = new Set([...onBoard.values()].map(listedTitle));
  const shared = plan.records.flatMap(({ id, title }) => {
    const task = isMadeUp(id) ? undefined : onBoard.get(id);
    if (!task) return [];
    // A sync expects edits: it follows its own file whatever was done to it, and knows a rewording or a new number.
    const edit = sync && (task.listing?.list === plan.list || titles.has(title) || areAlike(title, listedTitle(task)));
    return { id, same: edit || listedTitle(task) === title };
  });
  const changed = shared.filter(({ same }) => !same);
  if (changed.length * 2 <= shared.length) return false;
  if (shared.length >= IDS_TO_TELL) return true;
  throw new UserError(
    `The board has ${changed[0]?.id} under another title. If this is the same backlog, pass --system ${system}; ` +
      "if it is another, pass --project or --system with a name for it.",
  );
}

/** Finds a plan's system. Another backlog gets the next name, such as `csv-2`, on this run and on every later one. */
export async function place(board: Client, plan: Plan, to: Destination & { sync?: boolean } = {}): Promise<Placed> {
  for (let round = 1; ; round += 1) {
    const system = to.system ?? (round === 1 ? plan.format : `${plan.format}-${round}`);
    const onBoard = await importsOf(board, system, to.project);
    if (to.system === undefined && isAnotherBacklog(plan, onBoard, system, to.sync === true)) continue;
    const placed = { ...plan, project: to.project, system, onBoard };
    if (to.sync) return placed;
    const renamed = plan.records.flatMap(({ id, title }): Note[] => {
      const task = onBoard.get(id);
      return task && listedTitle(task) !== title ? [{ kind: "changed", at: id, detail: `now "${title}"` }] : [];
    });
    const notes = [...plan.notes, ...renamed];
    return { ...placed, notes, records: plan.records.map((record) => withoutClosedParent(record, onBoard, notes)) };
  }
}

/** The board names a record by its place in a batch, which means nothing to whoever has the file. */
function rethrowNamed(error: unknown, { records }: Batch): never {
  if (!isRefusal(error)) throw error;
  const detail = error.problem.detail.replace(/^records\.(\d+)\./, (_, at) => `${records[at]?.source.id}, `);
  throw new MusterError({ ...error.problem, detail });
}

/** Sends every record, since the board skips those that it has. Returns how many it added, and each one's task. */
export async function send(
  board: Client,
  { records, system, project, list }: Placed,
  onProgress?: (sent: number) => void,
): Promise<{ created: number; ids: Map<string, number> }> {
  let created = 0;
  const ids = new Map<string, number>();
  for (const batch of toBatches(records, system)) {
    const reply = await board
      .importTasks({ ...batch, project, list })
      .catch((error: unknown) => rethrowNamed(error, batch));
    created += reply.created;
    for (const [index, { source }] of batch.records.entries()) ids.set(source.id, reply.ids[index] as number);
    onProgress?.(ids.size);
  }
  return { created, ids };
}
