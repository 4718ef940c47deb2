import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { HeldJob } from "../held-job.ts";
import { messageOf } from "../log.ts";
import type { Slot } from "../slot.ts";
import type { AttachmentWriter } from "./writer.ts";

/** Returns a function that adds to a new file in the logs folder, which only this user can read. */
export function keepWhole(slot: Slot, held: HeldJob, extension: string): (text: string) => void {
  const folder = join(slot.folder, "logs");
  const path = join(folder, `${held.log}-${new Date().toISOString().replace(/[-:.]/g, "")}.${extension}`);
  return (text) => {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      appendFileSync(path, text, { mode: 0o600 });
    } catch (error) {
      slot.runner.warnOnce(
        `Transcripts and diffs cannot be kept in ${folder}: ${(error as NodeJS.ErrnoException).code}.`,
      );
    }
  };
}

/** Sends the rest of an attachment. The work matters more than its record, so a failure is only reported. */
export async function send(slot: Slot, held: HeldJob, writer: AttachmentWriter): Promise<void> {
  const about = { id: held.taskId, allocationId: held.job.allocation.id };
  await writer
    .finish((upload) => slot.board.attach({ ...about, ...upload }))
    .catch((error: unknown) => held.say(`an attachment did not reach the board. ${messageOf(error)}`));
}
