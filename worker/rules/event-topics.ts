/** Stands for events of which the doorbell is not told the kinds. It wakes every reader of the log. */
export const ANY_EVENT = "any";
/** More than this in one commit are told as `ANY_EVENT`. */
export const EVENTS_TOLD = 100;

interface Filter {
  taskId?: number | null;
  type?: string;
  project?: string | null;
}

/** The name under which a reader with this filter hears of events. A task says more than its project. */
export function eventTopic({ taskId, type, project }: Filter): string {
  return `events:${type ?? ""}:${taskId ?? `in:${project ?? ""}`}`;
}

/** The topics of the filters that let some of these events through. */
export function topicsOfEvents(events: [taskId: number | null, type: string, project: string | null][]): string[] {
  if (events.length >= EVENTS_TOLD) return [ANY_EVENT];
  const filters = events.flatMap(([taskId, type, project]) => [
    ...[{ taskId }, { project }],
    ...[{ type }, { taskId, type }, { project, type }],
  ]);
  return [...new Set(filters.map(eventTopic))];
}
