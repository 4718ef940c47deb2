import type { LineComment } from "../../protocol/review.ts";
import type { Draft } from "../draft.ts";
import type { TaskRow } from "../model.ts";
import { refuseField } from "../refusal.ts";
import { addComment, type DecisionTotals } from "../tasks/history.ts";

/** What an operator says with a send-back. */
export interface Remarks {
  remark?: string;
  lines?: LineComment[];
}

export function expectSomethingSaid({ remark, lines = [] }: Remarks): void {
  if (remark === undefined && lines.length === 0)
    refuseField("invalid", "remark", "say what to change, here or in lines.");
}

/** Keeps each as a decision on the task that will do the work, so that no brief of it cuts one. */
export function recordRemarks(
  draft: Draft,
  task: TaskRow,
  { remark, lines = [] }: Remarks,
  decided: DecisionTotals,
): void {
  const onLines = lines.map(({ file, line, side, text }) => ({
    ...{ file, line },
    body: side === "old" ? `(On a line that the change removed, by its old number.) ${text}` : text,
  }));
  let totals = decided;
  for (const said of [...(remark === undefined ? [] : [{ body: remark, file: undefined }]), ...onLines]) {
    addComment(draft, task, { ...said, kind: "guidance" }, totals);
    totals = { count: totals.count + 1, chars: totals.chars + said.body.length + (said.file?.length ?? 0) };
  }
}
