/** Stands for events of which the doorbell is not told the kinds. It wakes every reader of the log. */
export const ANY_EVENT = "any";
/** More than this in one commit are told as `ANY_EVENT`. */
export const EVENTS_TOLD = 100;

/** The name under which a reader with this filter hears of events. */
export function eventTopic({ taskId, type }: { taskId?: number | null; type?: string }): string {
  return `events:${taskId ?? ""}:${type ?? ""}`;
}

/** The topics of the filters that let some of these events through. */
export function topicsOfEvents(events: [taskId: number | null, type: string][]): string[] {
  if (events.length >= EVENTS_TOLD) return [ANY_EVENT];
  const filters = events.flatMap(([taskId, type]) => [{ taskId }, { type }, { taskId, type }]);
  return [...new Set(filters.map(eventTopic))];
}
