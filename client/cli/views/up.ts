import type { Output } from "../../../worker/protocol/table.ts";
import { relative } from "../../common/terminal/format.ts";
import { type Line, styled } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";
import { describeSpend } from "../../night/budget.ts";
import type { JobStatus, RunnerState } from "../../runner/state.ts";

/** The board's part of the live table. */
export interface Standing {
  counts?: Output<"countTasks">["counts"];
  attention?: Output<"attention">;
}

function jobRow({ name, task, usd, lastCall, harness }: JobStatus): (string | number | null)[] {
  const doing = [task?.title, lastCall].filter(Boolean).join(" · ") || (harness ? "deciding" : "idle");
  return [
    name,
    task?.id ?? null,
    task ? relative(task.since.toISOString()).replace(" ago", "") : null,
    usd > 0 ? `$${usd.toFixed(2)}` : null,
    doing,
  ];
}

export function showRunning(state: RunnerState, { counts, attention }: Standing): Line[] {
  const { maxUsd: usd, maxTokens: tokens } = state.limits;
  const tasks =
    counts && `${counts.done} done, ${counts.active + counts.verifying} under way, ${counts.queued} queued.`;
  const waiting = (attention?.items ?? []).map(({ taskId, title, detail }) => [taskId, `${title}: ${detail}`]);
  return [
    "",
    ...table(["JOB", "TASK", "FOR", "COST", "DOING"], state.jobs.map(jobRow)),
    ...(waiting.length > 0
      ? ["", ...table(["TASK", `WAITS FOR YOU${attention?.nextPage ? " (and more)" : ""}`], waiting)]
      : []),
    "",
    `${tasks ?? ""} Spent ${describeSpend(state)}, of ${describeSpend({ usd, tokens })}.`.trim(),
    styled(
      "dim",
      state.closing.aborted ? "Putting the work away…" : "Ctrl-C stops. `muster up` takes up where it was.",
    ),
  ];
}
