import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Attachment, type Stretch, unpackParts } from "../../../worker/protocol/attachments.ts";
import type { Task } from "../../sdk/index.ts";
import { cache } from "./cache.ts";
import { board } from "./client.ts";
import { useViewer } from "./viewer.ts";

/** An upload appends no event, so what is live is read by the clock. */
const FOLLOW_MS = 2_000;

async function listAll(id: number, signal: AbortSignal): Promise<Attachment[]> {
  const all: Attachment[] = [];
  let page: string | undefined;
  do {
    const reply = await board.listAttachments({ id, limit: 200, page }, { signal });
    all.push(...reply.attachments);
    page = reply.nextPage ?? undefined;
  } while (page);
  return all;
}

/** A task's transcripts and diffs, oldest first. `held` says that more may come at any moment. */
export function useAttachments({ id, etag }: Task, held = false): UseQueryResult<Attachment[]> {
  return useQuery({
    // With the etag in its key, a diff that was cached never stands beside a later submission.
    queryKey: ["listAttachments", id, etag],
    queryFn: ({ signal }) => listAll(id, signal),
    enabled: useViewer().can("listAttachments"),
    refetchInterval: held && FOLLOW_MS,
  });
}

export interface AttachmentText {
  stretches: Stretch[];
  bytes: number;
  live: boolean;
}

async function readMore({ id, taskId }: Attachment, known: AttachmentText | undefined): Promise<AttachmentText> {
  const after = known?.bytes ?? 0;
  const { attachment, parts } = await board.getAttachment({ id: taskId, attachmentId: id, after });
  const earlier = known?.stretches ?? [];
  const stretches = parts.length === 0 ? earlier : [...earlier, ...(await unpackParts(parts, after))];
  return { stretches, bytes: attachment.bytes, live: attachment.live };
}

/** An attachment's text. While it is live, only what is new is read. */
export function useAttachmentText(attachment: Attachment): UseQueryResult<AttachmentText> {
  const queryKey = ["getAttachment", attachment.id];
  return useQuery({
    queryKey,
    queryFn: () => readMore(attachment, cache.getQueryData(queryKey)),
    refetchInterval: ({ state }) => Boolean(state.data?.live) && FOLLOW_MS,
    meta: { live: false },
  });
}
