import { expect, test } from "vitest";
import { ATTACHMENT_LIMITS, latestDiff, unpackParts } from "../../../worker/protocol/attachments.ts";
import { readTranscript } from "../../../worker/protocol/transcript.ts";
import { packed, partsOf } from "../../support/attachments.ts";
import { newBoard, refusal, take } from "../../support/board.ts";
import { meteredBoard } from "../../support/furnished-board.ts";

async function running(board) {
  const worker = await board.agent("worker");
  const id = await board.add("Work");
  const allocationId = await take(worker, id);
  const attach = (fields) => worker.attach({ id, allocationId, key: "run", kind: "transcript", parts: [], ...fields });
  const read = async (after) => {
    const [{ id: attachmentId }] = (await board.admin.listAttachments({ id })).attachments;
    const { attachment, parts } = await board.admin.getAttachment({ id, attachmentId, after });
    return { ...attachment, parts, stretches: await unpackParts(parts, after) };
  };
  return { worker, id, allocationId, attach, read };
}

test("a transcript rides on heartbeats at no round trip, is read while it is live, and takes a resent part once", async () => {
  const board = await meteredBoard();
  const { worker, allocationId, attach, read } = await running(board);
  const [one, two, three] = await partsOf("one é\n", "two 漢\n", "three\n");
  const beat = (...parts) => worker.heartbeat({ id: allocationId, attach: { key: "run", kind: "transcript", parts } });
  board.cost();
  await beat(one);
  expect(board.cost().trips).toBe(2);
  const first = await read();
  expect(first).toMatchObject({ live: true, stretches: ["one é\n"], agent: worker.name });
  expect(JSON.stringify(first)).not.toContain('"run"');

  await beat(one, two);
  expect((await read(first.bytes)).stretches).toEqual(["two 漢\n"]);
  await attach({ parts: [three], last: true });
  await attach({ parts: [{ ...one, offset: 9_000 }] });
  expect(await read()).toMatchObject({ live: false, stretches: ["one é\ntwo 漢\nthree\n"] });
});

test("a long one keeps its head and its tail, within the cap", async () => {
  const board = await newBoard();
  const { attach, read } = await running(board);
  const noise = () => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(30_000))));
  const parts = await partsOf(...Array.from({ length: 20 }, (_, index) => `${index}:${noise()}\n`));
  for (let at = 0; at < parts.length; at += 4) await attach({ parts: parts.slice(at, at + 4) });

  const { parts: kept, stretches } = await read();
  expect(stretches).toEqual([expect.stringMatching(/^0:/), null, expect.stringMatching(/\n19:\S+\n$/)]);
  const stored = kept.reduce((sum, { data }) => sum + data.length, 0);
  const cap = ATTACHMENT_LIMITS.headBytes + ATTACHMENT_LIMITS.tailBytes;
  expect(stored).toBeGreaterThanOrEqual(cap);
  expect(stored).toBeLessThan(cap + 2 * parts[0].data.length);
});

test("only an allocation's holder attaches, to its task, until an hour after its end", async () => {
  const board = await newBoard();
  const { worker, id, allocationId, attach, read } = await running(board);
  const other = await board.agent("worker");
  const upload = { id, allocationId, key: "run", kind: "transcript", parts: [] };
  expect((await refusal(other.attach(upload))).code).toBe("forbidden");
  expect((await refusal(attach({ id: await board.add("Other") }))).field).toBe("allocationId");
  expect((await refusal(attach({ parts: [{ offset: 0, data: "plain text" }] }))).field).toBe("parts.0.data");

  await worker.release({ id: allocationId });
  board.clock.advance(3_600);
  await attach({ parts: await partsOf("late\n") });
  expect(await read()).toMatchObject({ live: false, stretches: ["late\n"] });
  board.clock.advance(1);
  expect((await refusal(attach({}))).code).toBe("allocation_ended");
  expect((await refusal(board.admin.getAttachment({ id: id + 1, attachmentId: 1 }))).code).toBe("not_found");
});

test("an allocation has a hundred attachments at most", async () => {
  const { attach } = await running(await newBoard());
  for (let run = 0; run < ATTACHMENT_LIMITS.perAllocation; run += 1) await attach({ key: `run-${run}` });
  expect((await refusal(attach({ key: "one-more" }))).code).toBe("over_limit");
  expect((await attach({ key: "run-7", last: true })).attachment.live).toBe(false);
});

test("the sweep deletes an attachment after attachmentDays, and no sooner", async () => {
  const board = await newBoard({ policy: { attachmentDays: 2 } });
  const { id, attach } = await running(board);
  await attach({ key: "old", parts: await partsOf("old\n") });
  board.clock.advance(60);
  await attach({ key: "new", kind: "diff", parts: await partsOf("new\n") });
  const left = async () => {
    await board.admin.sweep();
    const { parts } = await board.db.prepare("select count(*) as parts from attachment_parts").first();
    return [(await board.admin.listAttachments({ id })).attachments.map(({ kind }) => kind), parts];
  };
  board.clock.advance(2 * 86_400 - 61);
  expect(await left()).toEqual([["transcript", "diff"], 2]);
  board.clock.advance(1);
  expect(await left()).toEqual([["diff"], 1]);
});

test("a damaged part, an oversized one and a line that is no entry each read as a gap", async () => {
  const entry = { type: "text", at: "2100-01-04T09:00:00Z", text: "Hello." };
  const line = `${JSON.stringify(entry)}\n`;
  const [good, huge, odd] = await partsOf(
    line,
    "x".repeat(ATTACHMENT_LIMITS.partTextBytes + 1),
    `{"type":"call"}\n${line}`,
  );
  expect(readTranscript(await unpackParts([good, huge, odd]))).toEqual([entry, { type: "gap" }, entry]);
  expect(await unpackParts([{ offset: 0, data: (await packed(line)).slice(0, 24) }])).toEqual([null]);
});

test("the verifier's diff stands for the work, whatever a worker attaches later", () => {
  const diff = (id, allocationKind) => ({ id, kind: "diff", allocationKind });
  expect(latestDiff([diff(1, "verification"), diff(2, "verification"), diff(3, "work")]).id).toBe(2);
  expect(latestDiff([diff(1, "work"), { id: 2, kind: "transcript" }]).id).toBe(1);
});
