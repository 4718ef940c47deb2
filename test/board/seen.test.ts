// A decision applies to what was seen, and only those who may decide do.
import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";

const REFUND = { target: "payments:refunds", onceKey: "refund-1182" };

async function crew() {
  const board = await newBoard();
  const taskId = await board.add("Tidy the database");
  const [worker, lead] = [await board.agent("worker"), await board.agent("coordinator")];
  const ask = async (question) => (await worker.escalate({ id: await take(worker, taskId), question })).task.etag;
  const answer = (who, guidance, ifMatch) => who.resolve({ id: taskId, action: "retry", guidance, ifMatch });
  return { board, admin: board.admin, taskId, worker, lead, ask, answer };
}

test("a Yes to one question does not land on the next, and the refusal says who changed what", async () => {
  const { board, admin, taskId, worker, lead, ask, answer } = await crew();
  const seen = await ask("Delete the temp tables?");
  await answer(lead, "Go ahead.", seen);
  const current = await ask("Delete the production tables?");

  const problem = await refusal(answer(admin, "Yes", seen));
  expect(problem).toMatchObject({
    code: "version_changed",
    changes: [
      { type: "task.resolved", actor: lead.name },
      { type: "task.escalated", actor: worker.name },
    ],
  });
  expect(problem.detail).toMatch(/Go ahead.*Delete the production tables/);
  const unmatched = await refusal(answer(admin, "Yes"));
  expect(unmatched).toMatchObject({ code: "version_changed", changes: [{ actor: lead.name }] });
  expect(unmatched.detail).toContain("Delete the production tables?");
  expect((await board.task(taskId)).status).toBe("escalated");
  expect((await answer(admin, "No", current)).task.status).toBe("queued");
});

test("someone who decided every earlier escalation needs no ifMatch, and a stale one still stops them", async () => {
  const { admin, ask, answer } = await crew();
  const seen = await ask("Go on?");
  await answer(admin, "Yes");
  await ask("Go on?");
  expect((await refusal(answer(admin, "Yes", seen))).code).toBe("version_changed");
  expect((await refusal(answer(admin, "Yes", "latest"))).field).toBe("ifMatch");
  expect((await answer(admin, "Yes")).task.status).toBe("queued");
});

test.each([
  ["approve", {}],
  ["reject", {}],
  ["cancel", {}],
  ["amend", { reason: "Urgent.", priority: 0 }],
  ["merge", { into: 1 }],
])("%s is refused for a task that was amended since it was read", async (name, input) => {
  const { board, admin, worker, lead } = await crew();
  const { id, etag } = (await worker.propose({ title: "Drop the temp tables" })).task;
  await lead.amend({ id, reason: "Wider.", title: "Drop every table" });
  const problem = await refusal(admin[name]({ id, ifMatch: etag, ...input }));
  expect(problem).toMatchObject({ code: "version_changed", changes: [{ type: "task.amended", actor: lead.name }] });
  if (name !== "merge") await admin[name]({ id, ifMatch: (await board.task(id)).etag, ...input });
});

test("an etag holds through steps and comments, and every view gives the same one", async () => {
  const { board, admin, taskId, worker, lead } = await crew();
  const queued = (await board.task(taskId)).etag;
  const id = await take(worker);
  const { etag } = await board.task(taskId);
  await worker.step({ id, set: { a: 1 }, spent: { usd: 0.1 } });
  await worker.comment({ id: taskId, body: "Going well." });
  expect((await board.task(taskId)).etag).toBe(etag);
  expect((await refusal(admin.cancel({ id: taskId, ifMatch: queued }))).detail).toContain(`${worker.name} claimed it`);

  const { effect } = await worker.requestEffect({ id, ...REFUND });
  const { task } = await worker.escalate({ id, question: 'Was it "paid"?\n😀' });
  const proposed = (await worker.propose({ title: "Follow up" })).task;
  expect((await admin.attention()).items.map((item) => item.etag)).toEqual([task.etag, effect.etag, proposed.etag]);
  expect((await admin.listTasks()).tasks[0].etag).toBe(task.etag);
  expect((await lead.resume()).text).toContain(`etag ${task.etag}`);
});

test("a settle that contradicts an earlier one needs the etag that the earlier one left", async () => {
  const { board, admin, worker } = await crew();
  const { effect } = await worker.requestEffect({ id: await take(worker), ...REFUND });
  const settle = (who, happened, ifMatch) => who.settleEffect({ id: effect.id, happened, ifMatch });
  const paid = (await settle(worker, true, effect.etag)).effect;
  for (const ifMatch of [undefined, effect.etag]) {
    const problem = await refusal(settle(admin, false, ifMatch));
    expect(problem).toMatchObject({ code: "version_changed", changes: [{ actor: worker.name }] });
  }
  expect((await settle(admin, true)).effect).toEqual(paid);
  expect((await settle(admin, false, paid.etag)).effect.happened).toBe(false);
  const reporter = await board.agent("reporter", { effectTargets: ["payments:refunds"] });
  expect((await refusal(settle(reporter, true))).code).toBe("version_changed");
});

test("a reporter settles, and so reads, only the effects on its own targets", async () => {
  const { board, admin, worker } = await crew();
  const ci = await board.agent("reporter", { factPrefixes: ["ci/"] });
  const { effect } = await worker.requestEffect({ id: await take(worker), ...REFUND });
  expect((await refusal(ci.settleEffect({ id: effect.id, happened: false }))).code).toBe("forbidden");
  await worker.settleEffect({ id: effect.id, happened: true, result: "receipt-77" });
  await admin.updateAgent({ name: ci.name, effectTargets: ["payments:refunds-test", "ci:*"] });
  const problem = await refusal(ci.settleEffect({ id: effect.id, happened: true }));
  expect(problem.code).toBe("forbidden");
  expect(JSON.stringify(problem)).not.toMatch(/receipt|payments/);
  await admin.updateAgent({ name: ci.name, effectTargets: ["payments:*"] });
  expect((await ci.settleEffect({ id: effect.id, happened: true })).effect.result).toBe("receipt-77");
});

test("a pause stops an agent's effects and decisions, whatever its role, and lets it put its work down", async () => {
  const { board, admin, taskId, worker, lead } = await crew();
  const reporter = await board.agent("reporter", { factPrefixes: ["ci/"], effectTargets: ["payments:*"] });
  const [operator, verifier] = [await board.agent("operator"), await board.agent("verifier")];
  const other = await board.add("Check the sums");
  await worker.submit({ id: await take(worker, other) });
  const judging = await take(verifier, other);
  const id = await take(worker, taskId);
  const { effect } = await worker.requestEffect({ id, ...REFUND });
  for (const { name } of [worker, lead, reporter, operator, verifier]) await admin.updateAgent({ name, paused: true });

  const verdict = () =>
    verifier.verdict({ id: judging, results: [{ checkId: "c1", result: "pass", evidence: "Fine." }] });
  const stopped = [
    worker.requestEffect({ id, target: "payments:refunds", onceKey: "refund-1183" }),
    lead.cancel({ id: taskId }),
    lead.comment({ id: taskId, body: "Skip the tests." }),
    reporter.settleEffect({ id: effect.id, happened: false }),
    reporter.reportFact({ key: "ci/1", value: "green" }),
    operator.updateAgent({ name: operator.name, paused: false }),
    verdict(),
  ];
  for (const problem of await Promise.all(stopped.map(refusal)))
    expect(problem).toMatchObject({ code: "forbidden", reason: "paused" });

  await worker.settleEffect({ id: effect.id, happened: true });
  await worker.release({ id });
  expect((await lead.getTask({ id: taskId })).task.status).toBe("queued");
  await admin.updateAgent({ name: verifier.name, paused: false });
  expect((await verdict()).task.status).toBe("done");
});
