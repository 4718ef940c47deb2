import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { newBoard, refusal, take } from "../../support/board.ts";

const statuses = async ({ admin }) => (await admin.listTasks()).tasks.map(({ status }) => status);

test("a fan-out is approved from its one item, all or none, as it was seen", async () => {
  const board = await newBoard();
  const [worker, lead] = [await board.agent("worker"), await board.agent("coordinator")];
  const tasks = [{ title: "A" }, { title: "B" }, { title: "C", needsOperator: true }];
  await worker.spawn({ id: await take(worker, await board.add("Survey")), tasks });
  const seen = async () => {
    const [{ taskIds, etags }] = (await lead.attention()).items;
    return { action: "approve", ids: taskIds, ifMatch: etags };
  };
  const stale = await seen();
  expect((await refusal(lead.decide(stale))).code).toBe("forbidden");
  await lead.amend({ id: stale.ids[1], reason: "Clearer.", title: "Delete B" });
  expect((await refusal(board.admin.decide(stale))).code).toBe("version_changed");
  expect(await statuses(board)).toEqual(["queued", "proposed", "proposed", "proposed"]);
  await board.admin.decide(await seen());
  expect(await statuses(board)).toEqual(["queued", "queued", "queued", "queued"]);
});

test("cancelling several takes their descendants, held or not, and spares the rest", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const [a, b] = [await board.add("A"), await board.add("B")];
  const held = await board.add("Under A", { parent: a });
  const middle = await board.add("Under B", { parent: b });
  await board.add("Deep under B", { parent: middle });
  const after = await board.add("After", { dependsOn: [held] });
  const id = await take(worker, held);
  await board.admin.decide({ action: "cancel", ids: [a, b, middle, a] });
  expect(await statuses(board)).toEqual([...Array(5).fill("cancelled"), "queued"]);
  expect((await refusal(worker.heartbeat({ id }))).code).toBe("allocation_ended");
  expect((await board.admin.attention()).items).toMatchObject([{ kind: "stranded", taskId: after }]);
  expect((await audit(board.admin)).findings).toEqual([]);
});

test("several escalations are retried at once, but not a question, nor blindly after someone else's decision", async () => {
  const board = await newBoard();
  const [worker, lead] = [await board.agent("worker"), await board.agent("coordinator")];
  const ids = [await board.add("A"), await board.add("B"), await board.add("C")];
  const giveUp = async (taskId, question) => worker.escalate({ id: await take(worker, taskId), question });
  for (const taskId of ids) await giveUp(taskId, taskId === ids[2] ? "Which?" : undefined);
  expect((await refusal(lead.decide({ action: "retry", ids }))).detail).toContain("asks a question");
  const retry = { action: "retry", ids: ids.slice(0, 2) };
  expect((await lead.decide(retry)).decided).toMatchObject([{ status: "queued" }, { status: "queued" }]);
  for (const taskId of retry.ids) await giveUp(taskId);
  expect((await refusal(board.admin.decide(retry))).code).toBe("version_changed");
});

test("a list takes an assignee, and any number of statuses", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const ids = [await board.add("A", { assignee: worker.name }), await board.add("B"), await board.add("C")];
  await take(worker);
  await board.admin.cancel({ id: ids[2] });
  const found = async (filter) => (await board.admin.listTasks(filter)).tasks.map(({ id }) => id);
  expect(await found({ assignee: worker.name })).toEqual([ids[0]]);
  expect(await found({ status: ["cancelled", "active"] })).toEqual([ids[0], ids[2]]);
  expect(await found({ status: ["cancelled", "active"], open: true })).toEqual([ids[0]]);
  const allButActive = ["proposed", "queued", "verifying", "escalated", "done", "rejected", "duplicate", "cancelled"];
  expect(await found({ status: allButActive })).toEqual(ids.slice(1));
  const headers = { authorization: `Bearer ${worker.token}` };
  expect((await (await board.fetch("/v1/tasks?status=active&status=queued", { headers })).json()).tasks).toHaveLength(
    2,
  );
  expect((await refusal(board.admin.listTasks({ status: ["queued", "open"] }))).field).toMatch(/^status/);
});
