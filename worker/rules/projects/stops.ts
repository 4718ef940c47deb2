import { BOARD } from "../../protocol/agents.ts";
import type { Wait } from "../../protocol/tasks.ts";
import type { Draft } from "../draft.ts";
import type { LoadedTask } from "../model.ts";
import { iso } from "../values.ts";
import { pendingForVerifier } from "../work/verification.ts";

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

/** No verifier is granted a task while a daily budget is spent, so `verifySeconds` begins again when that day ends. */
export function postponeVerification(draft: Draft, task: LoadedTask, stops: readonly Stop[]): void {
  const { verification } = task;
  if (!verification || pendingForVerifier(task).length === 0) return;
  if (Date.parse(verification.deadline) > draft.now) return;
  const ends = stops.map(({ project, until }) => ((project === null || project === task.project) && until) || 0);
  const deadline = Math.max(0, ...ends) + draft.policy.verifySeconds * 1000;
  if (deadline > draft.now) task.verification = { ...verification, deadline: iso(deadline) };
}
