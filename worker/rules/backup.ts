import { refuse } from "./refusal.ts";
import { iso } from "./values.ts";

/** What exports and restores have left in force on the board. */
export interface BackupState {
  freeze?: { id: string; since: number; until: number };
  restoring?: { id: string; since: number; loaded: number; indexed: number };
  /** `until` is when an operator gave the go-ahead for once-only effects. */
  restored?: { id: string; since: number; until: number | null };
}

/** How long a freeze outlives the last read of its export. */
export const FREEZE_MS = 15_000;
/** After a freeze, the time that a holder gets to try again. */
export const THAW_GRACE_MS = 3_000;

/** Longer than the SDK waits by default: these last until an operator acts, so a caller should hear at once. */
const OPERATOR_SECONDS = 120;

const ID_EPOCH = Date.UTC(2026, 0, 1);
const IDS_PER_MS = 10;

/**
 * Where ids and `seq` go on from after a restore. The board cannot know how far its lost history counted, nor
 * whether that held restores of its own, so this comes from the clock, which runs faster than D1 can write.
 */
export function firstIdAfterRestore(restoredAt: number): number {
  return (restoredAt - ID_EPOCH) * IDS_PER_MS;
}

/**
 * The id after which new tasks go on, once the board has lost what came after `lostSince`. People type task ids, so
 * this allows only for a million at once and a hundred a second, and not for all the time since an epoch.
 */
export function taskIdsAfterRestore(lastTaskId: number, lostSince: number, now: number): number {
  return lastTaskId + 1_000_000 + Math.ceil(Math.max(0, now - lostSince) / 10);
}

export function refuseFrozen(): never {
  refuse("unavailable", "An export has frozen writes for a moment.", { reason: "frozen", retryAfterSeconds: 1 });
}

function awaitOperator(reason: string, detail: string, hint: string): never {
  refuse("unavailable", detail, { reason, hint, retryAfterSeconds: OPERATOR_SECONDS });
}

export function refuseSchemaBehind(has: string | null, needs: string): never {
  awaitOperator(
    "schema_behind",
    `The database's schema is behind: it has ${has ?? "no migration"}, and this Worker needs ${needs}. Nothing was written.`,
    "An operator must apply the migrations, with `muster deploy`.",
  );
}

/** Refuses while the board serves only the calls that restore it. `closed` is the secret `MUSTER_CLOSED`. */
export function expectOpen({ restoring }: BackupState, closed: boolean): void {
  if (closed) awaitOperator("closed", "The board is closed.", "An operator must delete the secret MUSTER_CLOSED.");
  if (!restoring) return;
  awaitOperator(
    "restoring",
    "The board is being restored.",
    "If the restore was interrupted, an operator must run `muster restore` again.",
  );
}

export function expectGoAhead({ restored }: BackupState): void {
  if (restored?.until !== null) return;
  awaitOperator(
    "awaiting_go_ahead",
    `The board was restored at ${iso(restored.since)} and may have forgotten once-only effects, so it allows none.`,
    "Do not act. Ask again after an operator has run `muster go-ahead`.",
  );
}

/** An allocation that the board does not know, with an id from before its restore, was lost in that restore. */
export function refuseIfLost({ restored }: BackupState, allocationId: number): void {
  if (!restored || allocationId > firstIdAfterRestore(restored.since)) return;
  refuse("allocation_ended", `Allocation ${allocationId} was lost when the board was restored.`, {
    reason: "restored",
  });
}
