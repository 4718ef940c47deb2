import type { Spend } from "../../protocol/contract.ts";
import type { Problem } from "../../protocol/problems.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow } from "../model.ts";
import { escalate } from "../tasks/lifecycle.ts";
import { clip } from "../values.ts";
import { brakeSpending, charge } from "./spending.ts";

/**
 * Counts a holder's refused call: its money always and, from the second in a row, as a no-op. Otherwise an agent that
 * sends the same bad call for ever would meet no brake. Returns whether there was money.
 */
export function countRefusal(
  draft: Draft,
  allocation: AllocationRow,
  spent: Spend | undefined,
  { code, detail }: Problem,
): boolean {
  const task = draft.task(allocation.taskId);
  const charged = charge(draft, allocation, spent);
  if (charged) brakeSpending(draft, task);
  // A call that was told to wait is right to come again.
  if (allocation.endedAt !== null || allocation.kind !== "work" || code === "rate_limited") return charged;
  allocation.refusals += 1;
  if (allocation.refusals === 1) return charged;
  task.noops += 1;
  if (task.noops >= task.budget.noops)
    escalate(draft, task, "noop_streak", `${allocation.refusals} calls in a row were refused: ${clip(detail, 400)}`);
  return charged;
}
