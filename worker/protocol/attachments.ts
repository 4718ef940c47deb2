import * as z from "zod";
import { id, name, time } from "./common.ts";

/** Sizes are of the stored form, gzip in base64, except for `partTextBytes`. */
export const ATTACHMENT_LIMITS = {
  partTextBytes: 128 * 1024,
  partBytes: 180 * 1024,
  /** The board keeps the parts that touch an attachment's first `headBytes` or its last `tailBytes`. */
  headBytes: 128 * 1024,
  tailBytes: 256 * 1024,
  /** As many as one body holds. */
  partsPerRequest: 5,
  perAllocation: 100,
  /** How long after an allocation's end its holder may still attach. */
  lateSeconds: 3_600,
} as const;

export const attachmentKind = z.enum(["transcript", "diff"]);
export type AttachmentKind = z.infer<typeof attachmentKind>;

const offset = z.int().min(0).max(1e12);

export const attachmentPart = z.strictObject({
  offset: offset.describe("The lengths of all earlier parts' `data`, summed. A jump means that parts were left out."),
  data: z
    .string()
    .max(ATTACHMENT_LIMITS.partBytes)
    .regex(/^H4sI[A-Za-z0-9+/]+={0,2}$/, "use gzip in base64")
    .describe("Whole lines of UTF-8, compressed with gzip, in base64."),
});
export type AttachmentPart = z.infer<typeof attachmentPart>;

export const upload = z.strictObject({
  key: name.describe("Made up by the writer, and never shown. Uploads with one key go to one attachment."),
  kind: attachmentKind,
  parts: z
    .array(attachmentPart)
    .max(ATTACHMENT_LIMITS.partsPerRequest)
    .describe("One that was sent before is ignored."),
  last: z.boolean().optional().describe("Nothing more will come."),
});
export type Upload = z.infer<typeof upload>;

export const attachment = z.object({
  id,
  taskId: id,
  allocationId: id,
  allocationKind: z.enum(["work", "verification"]),
  agent: z.string(),
  kind: attachmentKind,
  bytes: z.int().describe("Where its last part ends."),
  live: z.boolean().describe("More may come."),
  createdAt: time,
  updatedAt: time,
});
export type Attachment = z.infer<typeof attachment>;

/** A stretch of an attachment's text, or null where parts were left out. */
export type Stretch = string | null;

async function unpack({ data }: AttachmentPart): Promise<Stretch> {
  const decoder = new TextDecoder();
  let [text, bytes] = ["", 0];
  try {
    const packed = new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]);
    const reader = packed.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      bytes += read.value.length;
      // The board never opens a part, so it is the reader who holds the writer to the limit.
      if (bytes > ATTACHMENT_LIMITS.partTextBytes) return reader.cancel().then(() => null);
      text += decoder.decode(read.value, { stream: true });
    }
  } catch {
    return null;
  }
  return text + decoder.decode();
}

/**
 * The text of the parts that `getAttachment` gave for `after`. A damaged part reads as one that was left out.
 *
 * @example const diff = (await unpackParts(parts)).map((text) => text ?? "[…]\n").join("");
 */
export async function unpackParts(parts: AttachmentPart[], after = 0): Promise<Stretch[]> {
  const stretches: Stretch[] = [];
  const add = (next: Stretch): void => {
    const last = stretches.at(-1);
    if (typeof last === "string" && next !== null) stretches[stretches.length - 1] = last + next;
    else if (last !== next) stretches.push(next);
  };
  let expected = after;
  for (const part of parts) {
    if (part.offset !== expected) add(null);
    add(await unpack(part));
    expected = part.offset + part.data.length;
  }
  return stretches;
}

/** The diff that stands for a task's work: the verifier's latest, since a worker's token is in its model's hands. */
export function latestDiff(attachments: Attachment[]): Attachment | undefined {
  const diffs = attachments.filter(({ kind }) => kind === "diff");
  return diffs.findLast(({ allocationKind }) => allocationKind === "verification") ?? diffs.at(-1);
}
