import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { newBoard, take } from "../../support/board.ts";
import { copyTask } from "../../support/history.ts";
import { meter } from "../../support/meter.ts";

async function escalated(board, fields) {
  const [id, worker] = [await board.add("Stuck"), await board.agent("worker")];
  await worker.escalate({ id: await take(worker, id), ...fields });
  return id;
}

const CROWDS = {
  late: (board) => board.add("Late", { dueAt: "2000-01-01T00:00:00Z" }),
  proposed: async (board) => (await (await board.agent("worker")).propose({ title: "Idea" })).task.id,
  verifying: async (board) => {
    const [id, worker] = [await board.add("Sent"), await board.agent("worker")];
    return (await worker.submit({ id: await take(worker, id) })).task.id;
  },
  asking: (board) => escalated(board, { question: "Which?" }),
  escalated: (board) => escalated(board, { note: "It cannot be done." }),
};

test.for(Object.keys(CROWDS))("a scrape reads as much with 4,000 %s tasks as with 1,500", async (name) => {
  const { db, take: counts } = meter(env.DB);
  const board = await newBoard({ services: { db } });
  const crowd = await CROWDS[name](board);
  const rowsRead = async (more) => {
    await copyTask(board.db, crowd, more);
    await board.settle();
    counts();
    await board.admin.getMetrics();
    return counts().read;
  };
  const [few, many] = [await rowsRead(1_500), await rowsRead(2_500)];
  expect(many).toBe(few);
  expect(many).toBeLessThan(6_000);
});
