import {
  type Attachment,
  type AttachmentKind,
  latestDiff,
  type Stretch,
  unpackParts,
} from "../../worker/protocol/attachments.ts";
import { readTranscript, type TranscriptItem } from "../../worker/protocol/transcript.ts";
import type { Client } from "../sdk/index.ts";
import { sleep } from "../sdk/time.ts";

/** A runner writes every five seconds. */
const POLL_MS = 2_500;

/** What one read found of one run. */
export interface RunPart {
  attachment: Attachment;
  /** Counted from 1, among the task's runs that are still kept. */
  run: number;
  /** This is the first read of that run. */
  opens: boolean;
  items: TranscriptItem[];
}

export async function attachmentsOf(board: Client, id: number, kind: AttachmentKind): Promise<Attachment[]> {
  const found: Attachment[] = [];
  for (let page: string | null | undefined; page !== null; ) {
    const reply = await board.listAttachments({ id, kind, page, limit: 200 });
    found.push(...reply.attachments);
    page = reply.nextPage;
  }
  return found;
}

async function read(
  board: Client,
  { id, taskId }: Attachment,
  after = 0,
): Promise<{ attachment: Attachment; stretches: Stretch[] }> {
  const { attachment, parts } = await board.getAttachment({ id: taskId, attachmentId: id, after });
  return { attachment, stretches: await unpackParts(parts, after) };
}

/** The change that a task last submitted, or undefined when the board has none. */
export async function readDiff(
  board: Client,
  id: number,
): Promise<{ attachment: Attachment; stretches: Stretch[] } | undefined> {
  const diff = latestDiff(await attachmentsOf(board, id, "diff"));
  return diff && read(board, diff);
}

/** A task's runs, oldest first. To `follow` is to go on with what is added, until the task is finished or held. */
export async function* readRuns(
  board: Client,
  id: number,
  options: { follow?: boolean; wait?: () => Promise<void> } = {},
): AsyncGenerator<RunPart> {
  const { follow = false, wait = () => sleep(POLL_MS) } = options;
  const readThrough = new Map<number, number>();
  for (let last = !follow; ; ) {
    for (const [index, listed] of (await attachmentsOf(board, id, "transcript")).entries()) {
      const after = readThrough.get(listed.id);
      if (after === listed.bytes) continue;
      const { attachment, stretches } = await read(board, listed, after);
      readThrough.set(attachment.id, attachment.bytes);
      yield { attachment, run: index + 1, opens: after === undefined, items: readTranscript(stretches) };
    }
    if (last) return;
    // A run that the board stopped sends its last lines just afterwards, so there is one more look.
    last = !["queued", "active", "verifying"].includes((await board.getTask({ id })).task.status);
    await wait();
  }
}
