import type { BoardEvent, Comment, EventData } from "../../sdk/index.ts";

/** An event with the state that it found, or a comment. */
export type Entry = { event: BoardEvent; before: Map<string, string> } | { comment: Comment };

/** One allocation with what happened in it, or what happened between two allocations. */
export interface Stretch {
  key: string;
  at: string;
  grant?: EventData<"allocation.granted">;
  /** Counts the work allocations from 1. A verification has the number of the attempt that it judges. */
  attempt: number;
  endedAt?: string;
  entries: Entry[];
  spend: { usd: number; tokens: number };
}

/** These say nothing that another entry does not. */
const SILENT: BoardEvent["type"][] = ["task.updated", "comment.added"];

export function asText(set: object): Record<string, string> {
  return Object.fromEntries(Object.entries(set).map(([key, value]) => [key, JSON.stringify(value)]));
}

/** A task's events and comments, by allocation. `complete` says that no later event is still to be read. */
export function stretchesOf(events: BoardEvent[], comments: Comment[], complete: boolean): Stretch[] {
  const stretches: Stretch[] = [];
  const byAllocation = new Map<number, Stretch>();
  const unplaced = [...comments];
  let state = new Map<string, string>();
  let attempt = 0;
  let open: Stretch | undefined;
  const begin = (key: string, at: string, grant?: Stretch["grant"]): Stretch => {
    stretches.push({ key, at, grant, attempt, entries: [], spend: { usd: 0, tokens: 0 } });
    return stretches.at(-1) as Stretch;
  };
  const placeComments = (isDue: (comment: Comment) => boolean): void => {
    while (unplaced[0] && isDue(unplaced[0])) {
      const comment = unplaced.shift() as Comment;
      open ??= begin(`comment ${comment.id}`, comment.createdAt);
      open.entries.push({ comment });
    }
  };
  for (const event of events) {
    // A summary or a handoff has the time of the ending that it came with.
    placeComments(
      ({ createdAt }) => createdAt < event.at || (createdAt === event.at && event.type === "allocation.ended"),
    );
    const payer = event.type === "spend.recorded" ? byAllocation.get(event.data.allocationId) : undefined;
    if (event.type === "allocation.granted") {
      if (event.data.kind === "work") attempt += 1;
      open = begin(`event ${event.seq}`, event.at, event.data);
      byAllocation.set(event.data.allocationId, open);
    } else if (payer && event.type === "spend.recorded") {
      payer.spend = { usd: payer.spend.usd + event.data.usd, tokens: payer.spend.tokens + event.data.tokens };
    } else if (!SILENT.includes(event.type)) {
      open ??= begin(`event ${event.seq}`, event.at);
      open.entries.push({ event, before: state });
      if (event.type === "allocation.ended") {
        open.endedAt = event.at;
        open = undefined;
      }
      if (event.type === "step.recorded")
        state = new Map(
          [...new Map([...state, ...Object.entries(asText(event.data.set))])].filter(([, v]) => v !== "null"),
        );
    }
  }
  placeComments(() => complete);
  return stretches;
}
