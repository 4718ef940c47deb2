import type { Halt } from "../../worker/protocol/operations/halts.ts";
import type { Slot } from "./slot.ts";

/**
 * Keeps the board's attention list told of why this runner takes no work. The first job of each role speaks for it.
 * Returns the function to call when the runner has stopped.
 */
export function reportHalts(slots: Slot[]): () => Promise<void> {
  const speakers = slots.filter((slot) => slot === slots.find(({ outage }) => outage === slot.outage));
  let sending: Promise<unknown> = Promise.resolve();
  const report = ({ boardWithoutRetries, options }: Slot, halt: Halt | undefined): void => {
    // A report that is lost changes nothing but the list, and must not hold the runner up.
    sending = sending.then(() => boardWithoutRetries.reportHalt({ halt, project: options.project })).catch(() => {});
  };
  for (const slot of speakers) {
    // What an earlier runner of this name reported is over.
    report(slot, undefined);
    slot.outage.onReport = (halt) => report(slot, halt);
  }
  return async () => {
    for (const slot of speakers) {
      const { capped, reason } = slot.runner;
      const detail = `It stopped while work waits: ${reason}. Start it again to go on.`;
      report(slot, capped && slot === speakers[0] ? { reason: "cap", detail } : undefined);
    }
    await sending;
  };
}
