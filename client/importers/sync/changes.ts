import { isDeepStrictEqual } from "node:util";
import { type Client, type Imported, isOpen, isRefusal, type Listing, toListing } from "../../sdk/index.ts";
import type { Note } from "../backlog.ts";
import type { Planned } from "../plan.ts";
import { importsOf, type Placed, withoutClosedParent } from "../send.ts";
import { isEdited } from "./amendment.ts";
import { type Known, match } from "./match.ts";

/** A task that the board has, with its record in the list unless that was deleted. */
export interface Followed {
  task: Known;
  record?: Planned;
}

/** What a sync has to do. Working it out writes nothing. */
export interface Changes extends Placed {
  known: Known[];
  /** In the order of the plan, and then the deleted ones. */
  followed: Followed[];
  added: Planned[];
  /** The task of each source id. Those of `added` follow once they are on the board. */
  taskIds: Map<string, number>;
}

/** A task with no listing is as it was imported, which the log has. Of a closed one, the title is enough. */
async function withListing(board: Client, imported: Imported): Promise<Known> {
  const { listing, title, status, taskId } = imported;
  if (listing) return { ...imported, listing };
  const [event] = (await board.listEvents({ taskId, type: "task.proposed", limit: 1 })).events;
  if (event?.type !== "task.proposed")
    return { ...imported, listing: { title, status: isOpen(status) ? "queued" : "done" } };
  const { contract, ...first } = event.data.task;
  const criteria = contract.checks.flatMap((check) => (check.kind === "review" && check.criteria) || []).at(-1);
  const { priority, labels, parent, dependsOn, notBefore } = first;
  const fields = {
    title: first.title,
    outcome: contract.outcome,
    priority,
    labels,
    parent,
    dependsOn,
    notBefore,
    criteria,
  };
  const listed = { status: first.status as Listing["status"], withdrawn: first.status === "cancelled" || undefined };
  return { ...imported, listing: toListing({ ...fields, ...listed }), importedAt: event.at };
}

/** What the list says of a task now. An edge to a record that is not on the board yet has the id 0. */
export function listingOf({ task, record }: Followed, { taskIds, list }: Changes): Listing {
  const { withdrawn } = task.listing;
  if (!record) return toListing({ ...task.listing, removed: true });
  const idOf = (id: string): number => taskIds.get(id) ?? 0;
  const edges = {
    parent: record.parent === undefined ? null : idOf(record.parent),
    dependsOn: record.dependsOn.map(idOf),
  };
  return toListing({ ...record, ...edges, list, withdrawn });
}

export function isChanged(followed: Followed, changes: Changes): boolean {
  return !isDeepStrictEqual(followed.task.listing, listingOf(followed, changes));
}

export type Action = "amend" | "finish" | "cancel" | "approve" | "park";

/** Only an edit of the list moves a task, so that what was decided on the board stands until the list says otherwise. */
export function actionsFor(followed: Followed, changes: Changes): Action[] {
  const { task, record } = followed;
  if (!isOpen(task.status)) return [];
  if (!record) return ["cancel"];
  const { listing } = task;
  const edited = isOpen(record.status)
    ? isEdited(listing, listingOf(followed, changes))
    : record.title !== listing.title;
  const moves: Record<Planned["status"], Action | false> = {
    done: "finish",
    cancelled: "cancel",
    queued: task.status === "proposed" && "approve",
    proposed: task.status !== "proposed" && "park",
  };
  const move = record.status !== listing.status && moves[record.status];
  return [...(edited ? (["amend"] as const) : []), ...(move ? [move] : [])];
}

/** A list that was worked on before there were projects must not have its finished items done again in one. */
async function finishedOutsideProjects(
  board: Client,
  { project, system, onBoard }: Placed,
): Promise<Map<string, Imported>> {
  if (project === undefined || onBoard.size > 0) return new Map();
  const outside = await importsOf(board, system).catch((error: unknown) => {
    if (isRefusal(error, "forbidden")) return [];
    throw error;
  });
  return new Map([...outside].filter(([, { listing, status }]) => listing === null && status === "done"));
}

export async function findChanges(board: Client, placed: Placed, partial = false): Promise<Changes> {
  const known: Known[] = [];
  for (const imported of placed.onBoard.values()) known.push(await withListing(board, imported));
  const { same, doubtful, deleted } = match(placed, known);
  const outside = await finishedOutsideProjects(board, placed);
  const tasks = new Map([...same].map(([{ id }, task]) => [id, task]));
  const notes = [...placed.notes];
  const say = (kind: Note["kind"], at: string, detail: string): void => void notes.push({ kind, at, detail });
  const changes: Changes = { ...placed, notes, known, followed: [], added: [], taskIds: new Map() };
  for (const listed of placed.records) {
    const [task, namesake] = [same.get(listed), outside.get(listed.id)];
    const earlier =
      doubtful.get(listed) ?? (listed.status === "queued" && namesake?.title === listed.title ? namesake : undefined);
    if (task) {
      changes.taskIds.set(listed.id, task.taskId);
      changes.followed.push({ task, record: listed });
      if (isOpen(listed.status) && !isOpen(task.status))
        say("finished", listed.id, `task ${task.taskId} is ${task.status}`);
      continue;
    }
    const record = withoutClosedParent(listed, tasks, notes);
    changes.added.push(earlier ? { ...record, status: "proposed", listedAs: record.status } : record);
    if (earlier) say("maybe_finished", record.id, `task ${earlier.taskId}, "${earlier.title}", is ${earlier.status}`);
  }
  changes.followed = changes.followed.concat(partial ? [] : deleted.map((task) => ({ task })));
  return changes;
}
