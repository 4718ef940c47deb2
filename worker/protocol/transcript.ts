import * as z from "zod";
import type { Stretch } from "./attachments.ts";
import { time } from "./common.ts";

const said = { at: time, text: z.string() };

/** One line of a transcript, which is JSON Lines, and the same for every harness. */
export const transcriptEntry = z.discriminatedUnion("type", [
  z.object({ type: z.literal("prompt"), ...said }).describe("What the model was given."),
  z.object({ type: z.literal("text"), ...said }).describe("What the model said, or a plain command printed."),
  z.object({ type: z.literal("call"), ...said, id: z.string(), tool: z.string() }).describe("`text` is its input."),
  z.object({ type: z.literal("result"), ...said, id: z.string(), error: z.boolean() }).describe("Of the call `id`."),
  z.object({ type: z.literal("notice"), ...said }).describe("What the runner did, or told the model."),
  z.object({ type: z.literal("end"), ...said, tokens: z.number().optional(), usd: z.number().optional() }),
]);
export type TranscriptEntry = z.infer<typeof transcriptEntry>;

/** An entry, or the place where some were left out. */
export type TranscriptItem = TranscriptEntry | { type: "gap" };

function readLine(line: string): TranscriptItem {
  try {
    return transcriptEntry.parse(JSON.parse(line));
  } catch {
    return { type: "gap" };
  }
}

/**
 * A transcript's entries. Lines that are none read as a gap.
 *
 * @example const items = readTranscript(await unpackParts(parts));
 */
export function readTranscript(stretches: Stretch[]): TranscriptItem[] {
  return stretches
    .flatMap((text): TranscriptItem[] =>
      text === null ? [{ type: "gap" }] : text.split("\n").filter(Boolean).map(readLine),
    )
    .filter(({ type }, index, items) => type !== "gap" || items[index - 1]?.type !== "gap");
}
