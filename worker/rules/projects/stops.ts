import { BOARD } from "../../protocol/agents.ts";
import type { Wait } from "../../protocol/tasks.ts";
import { iso } from "../values.ts";

/** A reason to grant nothing: a paused project, or a daily budget that is spent. */
export interface Stop {
  /** Null for the whole board. */
  project: string | null;
  /** When the day ends. Null for a pause. */
  until: number | null;
}

/** What keeps this project's tasks from being granted now. */
export function stopWaits(stops: readonly Stop[], project: string | null, now: number): Wait[] {
  return stops
    .filter((stop) => (stop.project === null || stop.project === project) && (stop.until ?? Infinity) > now)
    .map(({ project: name, until }) => {
      const whose = name === null ? "The board" : `The project ${name}`;
      return until === null
        ? { gate: "paused", detail: `${whose} is paused.`, who: "operator" }
        : {
            gate: "daily_budget",
            detail: `${whose} has spent its daily budget. Work goes on at ${iso(until)}.`,
            who: BOARD,
          };
    });
}
