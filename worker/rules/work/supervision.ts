import type { Intent } from "../../protocol/allocations.ts";
import type { Draft } from "../draft.ts";
import type { AllocationRow } from "../model.ts";
import { renew } from "./leases.ts";

/**
 * Whether a call that would end the allocation must wait for its supervisor. A runner learns what a run
 * changed and cost only when the agent has exited, and by then a verifier could be checking an old commit.
 */
export function isDeferred(allocation: AllocationRow, call: { asSupervisor?: boolean }): boolean {
  return allocation.supervised && !call.asSupervisor;
}

export function recordIntent(draft: Draft, allocation: AllocationRow, intent: Intent): void {
  draft.log("allocation.requested", draft.task(allocation.taskId), { allocationId: allocation.id, intent });
  renew(draft, allocation);
}
