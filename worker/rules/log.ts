import type { BoardEvent } from "../protocol/events.ts";

// Stored events are never rewritten, so one from format 1 lacks these fields.
const LATER_FIELDS = {
  task: { lesson: false, project: null, requires: [], dueAt: null, output: null },
  contract: { protect: [], mayChange: [], input: null, once: {} },
  agent: { effectTargets: [], projects: [], skills: [] },
};

function fill(record: object | undefined, fields: object): void {
  if (record) Object.assign(record, { ...fields, ...record });
}

/** Gives the records in a stored event the fields that were added after it was written. */
export function withLaterFields(event: BoardEvent): BoardEvent {
  const { data } = event;
  if (event.type === "task.proposed") {
    fill(event.data.task, LATER_FIELDS.task);
    fill(event.data.task.contract, LATER_FIELDS.contract);
  }
  if ("changes" in data) fill(data.changes?.contract, LATER_FIELDS.contract);
  if ("agent" in data && typeof data.agent === "object") fill(data.agent, LATER_FIELDS.agent);
  return event;
}
