import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { AttachmentWriter } from "../../../client/runner/attachments/writer.ts";
import { ATTACHMENT_LIMITS, unpackParts, upload } from "../../../worker/protocol/attachments.ts";

test("a part that the board did not take goes again, unchanged, with the next", async () => {
  const writer = new AttachmentWriter("transcript");
  const sent = [];
  writer.addLine("one");
  const failing = async (given) => Promise.reject(sent.push(given));
  await expect(writer.sendWith(failing)).rejects.toBe(1);
  writer.addLine("two");
  await writer.sendWith(async (given) => sent.push(given));
  await writer.sendWith(async (given) => sent.push(given));
  expect(sent[1].parts[0]).toEqual(sent[0].parts[0]);
  expect(await unpackParts(sent[1].parts)).toEqual(["one\ntwo\n"]);
  expect(sent[2]).toBeUndefined();
});

test("of text that does not compress, only the head and the tail are sent, in requests that the board takes", async () => {
  const writer = new AttachmentWriter("diff");
  for (let line = 0; line < 1_000; line += 1)
    writer.addLine(`${line}:${randomBytes(1_500).toString("latin1").replaceAll("\n", "")}`);
  const sent = [];
  await writer.finish(async (given) => sent.push(upload.parse(given)));
  const parts = sent.flatMap((one) => one.parts);
  expect(sent.map(({ last }) => last).indexOf(true)).toBe(sent.length - 1);
  expect(await unpackParts(parts)).toEqual([expect.stringMatching(/^0:/), null, expect.stringContaining("\n999:")]);
  const { headBytes, tailBytes, partBytes } = ATTACHMENT_LIMITS;
  expect(parts.reduce((sum, { data }) => sum + data.length, 0)).toBeLessThan(headBytes + tailBytes + 2 * partBytes);
});
