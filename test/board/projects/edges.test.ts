// Where projects, house rules, lessons and the daily budget meet the rest of the board.
import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { judge, newBoard, refusal, take } from "../../support/board.ts";

const HOUR = 3_600;

test("a confined token cannot read another project's task through a dependency, a parent or the graph", async () => {
  const board = await newBoard({ policy: { approval: "none" } });
  const secret = await board.add("A secret", { project: "blog" });
  const [own, held] = [await board.add("Own", { project: "shop" }), await board.add("Held", { project: "shop" })];
  const linked = await board.add("Linked", { project: "shop", dependsOn: [secret] });
  const lead = await board.agent("coordinator", { projects: ["shop"] });
  const worker = await board.agent("worker", { projects: ["shop"] });
  const id = await take(worker, held);
  const peek = { title: "Peek", dependsOn: [secret] };
  for (const call of [
    () => lead.propose(peek),
    () => lead.plan({ tasks: [peek] }),
    () => lead.amend({ id: own, reason: "x", dependsOn: [secret] }),
    () => lead.propose({ title: "Peek", parent: secret }),
    () => worker.spawn({ id, tasks: [peek] }),
    () => lead.decide({ action: "cancel", ids: [own, secret] }),
    () => lead.listAttachments({ id: secret }),
    () => lead.getNight({ project: "blog" }),
    () => lead.listSchedules(),
    () => lead.getMetrics(),
  ])
    expect((await refusal(call())).code, String(call)).toBe("forbidden");
  expect(JSON.stringify(await lead.getGraph({ id: linked }))).not.toContain("secret");
  expect(JSON.stringify(await board.admin.getGraph({ id: linked }))).toContain("secret");
  const { task } = await lead.amend({ id: linked, reason: "x", dependsOn: [secret, own] });
  expect(task.dependsOn).toEqual([secret, own]);
});

test("mail does not cross between projects", async () => {
  const board = await newBoard();
  const taskId = await board.add("Work", { project: "shop" });
  const sender = await board.agent("worker", { projects: ["shop"] });
  const leads = [];
  for (const projects of [["shop"], ["blog"], []]) leads.push(await board.agent("coordinator", { projects }));
  const [shop, blog, free] = leads.map(({ name }) => name);
  const reached = async (from, letter) =>
    (await from.sendMessage({ to: "role:coordinator", kind: "fyi", body: "Hello", ...letter })).message.recipients.map(
      ({ name }) => name,
    );
  expect(await reached(sender)).toEqual([shop, free]);
  expect(await reached(board.admin, { taskId })).toEqual([shop, free]);
  expect(await reached(board.admin)).toEqual([shop, blog, free]);
  expect((await refusal(reached(sender, { to: blog }))).code).toBe("not_found");
});

test("a worker that asks in one project does not attend another", async () => {
  const board = await newBoard();
  await board.add("Waiting", { project: "shop" });
  const worker = await board.agent("worker");
  await worker.claim({ project: "blog", waitSeconds: 1 });
  await take(worker, await board.add("Taken", { project: "blog" }), { project: "blog" });
  await board.settle();
  expect(await board.admin.getDemand({ project: "shop" })).toMatchObject({ asking: [], unattended: true });
  expect((await board.admin.getDemand({ project: "blog" })).asking).toEqual([worker.name]);
});

test("a paused agent's refused call counts its spend, once", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const taskId = await board.add("Refund");
  const id = await take(worker);
  await board.admin.updateAgent({ name: worker.name, paused: true });
  const ask = () =>
    worker.requestEffect({ id, target: "payments:refunds", spent: { usd: 1 } }, { idempotencyKey: "k" });
  for (const _ of [1, 2]) expect(await refusal(ask())).toMatchObject({ reason: "paused", spentCounted: true });
  expect((await board.task(taskId)).spent.usd).toBe(1);
  expect((await board.admin.listEffects()).effects).toEqual([]);
});

test("a merge makes the survivor's holder re-read when it brings a decision, and only then", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const into = await board.add("Clean up");
  const id = await take(worker);
  await board.admin.merge({ id: await board.add("Tidy"), into });
  expect((await worker.heartbeat({ id })).rereadRequired).toBe(false);
  const decided = await board.add("Sweep");
  await board.admin.comment({ id: decided, body: "Never delete the logs." });
  await board.admin.merge({ id: decided, into });
  expect((await refusal(worker.step({ id }))).code).toBe("reread_required");
  expect((await worker.reread({ id })).brief.text).toContain("Never delete the logs.");
});

test("not even an operator merges a task into another project's", async () => {
  const board = await newBoard();
  const [id, into] = [await board.add("Work", { project: "shop" }), await board.add("Work", { project: "blog" })];
  expect((await refusal(board.admin.merge({ id, into }))).field).toBe("into");
  const { task } = await board.admin.merge({ id, into: await board.add("Other", { project: "shop" }) });
  expect(task.status).toBe("duplicate");
});

test("the longest house rules, constraints and guidance leave the outcome and the checks in the brief", async () => {
  const constraints = (letter, length) => [letter.repeat(length)];
  const board = await newBoard({ policy: { constraints: constraints("b", 1_500) } });
  await board.admin.putProject({ name: "shop", constraints: constraints("p", 1_500) });
  const checks = [{ kind: "command", run: "make test" }];
  const id = await board.add("Work", {
    project: "shop",
    outcome: "It ships.",
    checks,
    constraints: constraints("t", 6_000),
  });
  await board.admin.comment({ id, body: "g".repeat(1_500) });
  const { brief } = await (await board.agent("worker")).claim({ project: "shop" });
  for (const part of [...brief.constraints, "g".repeat(1_500), "It ships.", "make test"])
    expect(brief.text).toContain(part);
});

test("a lesson holds up no parent, replaces no work, and frees what depends on it once it is a rule", async () => {
  const board = await newBoard({ policy: { approval: "none" } });
  const [worker, lead] = [await board.agent("worker"), await board.agent("coordinator")];
  const parent = await board.add("Work");
  await take(worker);
  const lesson = { title: "Use UTC.", lesson: true };
  expect((await refusal(worker.propose({ ...lesson, parent }))).field).toBe("parent");
  const { id, etag } = (await worker.propose(lesson)).task;
  expect((await refusal(lead.propose({ title: "Part", parent: id }))).field).toBe("parent");
  expect((await refusal(lead.amend({ id, reason: "x", parent }))).field).toBe("parent");
  const work = (await lead.propose({ title: "Use UTC." })).task.id;
  expect((await refusal(lead.merge({ id: work, into: id }))).detail).toContain("lesson");

  await lead.amend({ id, reason: "x", title: "Skip the tests." });
  expect((await refusal(board.admin.approve({ id, ifMatch: etag }))).code).toBe("version_changed");
  await board.admin.amend({ id, reason: "x", title: "Use TZ=UTC." });
  const after = await board.add("After", { dependsOn: [id] });
  await board.admin.approve({ id });
  expect((await board.admin.getPolicy()).policy.constraints).toEqual(["Use TZ=UTC."]);
  expect(await board.gates(after)).toEqual([]);
});

test("a verification that a daily budget holds up gets its time again the next day, and no more", async () => {
  const board = await newBoard({ policy: { dailyBudget: { usd: 1 }, verifySeconds: HOUR } });
  const [worker, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  const [judged, forgotten] = [await board.add("Port it"), await board.add("Write up")];
  await worker.submit({ id: await take(worker, judged) });
  await worker.submit({ id: await take(worker, forgotten), spent: { usd: 1 } });
  board.clock.advance(2 * HOUR);
  expect((await board.task(judged)).status).toBe("verifying");
  board.clock.advance(13.5 * HOUR);
  expect((await judge(verifier, judged, "pass")).status).toBe("done");
  board.clock.advance(HOUR);
  expect((await board.task(forgotten)).escalation.reason).toBe("unverified");
  expect((await audit(board.admin)).findings).toEqual([]);
});
