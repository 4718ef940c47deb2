// Histories that the simulation seldom reaches, each cut down to its shortest.
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { audit } from "../../client/audit/audit.ts";
import { newBoard, refusal, take } from "../support/board.ts";

const CHANGES_A_TASK = /^(update (tasks|allocations) set ("|rev = rev \+ 1, "endedAt)|insert into tasks )/;

/** A board on which `beforeCommit(action)` runs the action between the load and the commit of a later change. */
async function interruptibleBoard(policy, commit = CHANGES_A_TASK) {
  let interruption;
  const db = {
    prepare: (sql) => ({ bind: (...params) => ({ sql, params }) }),
    async batch(statements) {
      const action = statements.some(({ sql }) => commit.test(sql)) && interruption;
      if (action) interruption = undefined;
      if (action) await action();
      return env.DB.batch(statements.map(({ sql, params }) => env.DB.prepare(sql).bind(...params)));
    },
  };
  return { ...(await newBoard({ policy, services: { db } })), beforeCommit: (action) => (interruption = action) };
}

test("a replayed write happens once, and shows its task as it is now", async () => {
  const { admin, clock } = await newBoard();
  const proposal = { title: "Later", notBefore: new Date(clock.now + 10_000).toISOString() };
  const first = await admin.propose(proposal, { idempotencyKey: "once" });
  expect(first.task.waitingOn).toMatchObject([{ gate: "time" }]);
  clock.advance(60);
  await admin.updatePolicy({ paused: true });
  const again = await admin.propose(proposal, { idempotencyKey: "once" });
  expect(again).toEqual({
    ...first,
    task: { ...first.task, waitingOn: [expect.objectContaining({ gate: "paused" })] },
  });
});

test("a task is freed when the survivor of its dependency is itself merged into one that is done", async () => {
  const board = await newBoard();
  const [first, second, done] = [await board.add("First"), await board.add("Second"), await board.add("Done")];
  const waiting = await board.add("Waiting", { dependsOn: [first] });
  await board.finish(done);
  await board.admin.merge({ id: first, into: second });
  await board.admin.merge({ id: second, into: done });
  const worker = await board.agent("worker");
  expect((await worker.claim()).allocation?.taskId).toBe(waiting);
});

test("a task that inherits a constraint while it is being merged is not replaced by the weaker one", async () => {
  const board = await interruptibleBoard();
  const [worker, coordinator] = [await board.agent("worker"), await board.agent("coordinator")];
  const parent = await board.add("Release");
  const constrain = (text) => () => board.admin.amend({ id: parent, reason: "Audit.", addConstraints: [text] });
  const survivor = await board.add("Build", { dedupKey: "build" });
  await board.finish(survivor);
  const twin = await board.add("Build again", { dedupKey: "build", parent });

  board.beforeCommit(constrain("Sign the binaries."));
  expect((await worker.claim()).allocation?.taskId).toBe(twin);

  const other = await board.add("Package", { parent });
  const into = await board.add("Pack", { constraints: ["Sign the binaries."] });
  board.beforeCommit(constrain("Keep the logs."));
  expect(await refusal(coordinator.merge({ id: other, into }))).toMatchObject({ code: "forbidden", field: "into" });
});

test("moving a task passes neither maxDepth, for the tasks below it, nor maxChildren", async () => {
  const board = await interruptibleBoard({ maxDepth: 2, maxChildren: 1 });
  const coordinator = await board.agent("coordinator");
  const add = async (title, parent) => (await coordinator.propose({ title, parent })).task.id;
  const [root, branch, loose] = [await add("Root"), await add("Branch"), await add("Loose")];
  const move = (id) => refusal(coordinator.amend({ id, reason: "Tidying.", parent: root }));

  board.beforeCommit(() => add("Leaf", branch));
  expect((await move(branch)).detail).toContain("maxDepth");
  board.beforeCommit(() => add("First child", root));
  expect((await move(loose)).detail).toContain("maxChildren");
});

test("twins that must both run, since one waits for the other, are so recorded in the log", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const begun = await board.add("Migrate", { dedupKey: "migrate" });
  await worker.release({ id: await take(worker, begun) });
  const twin = await board.add("Migrate first", { dedupKey: "migrate" });
  const between = await board.add("Check", { dependsOn: [twin] });
  await board.admin.amend({ id: begun, reason: "Order.", dependsOn: [between] });
  await worker.release({ id: await take(worker, twin) });

  await board.admin.amend({ id: begun, reason: "Order.", dependsOn: [] });
  await board.finish(begun);
  await take(worker, twin);
  expect((await audit(board.admin)).findings).toEqual([]);
});

test("a task that is unmerged below a finished parent with no money left needs attention", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const parent = await board.add("Release", { budget: { usd: 1 } });
  const [child, survivor] = [await board.add("Build", { parent }), await board.add("Compile")];
  await board.admin.merge({ id: child, into: survivor });
  await board.finish(survivor);
  await worker.heartbeat({ id: await take(worker, parent), spent: { usd: 1 } });
  await board.admin.cancel({ id: parent });
  await board.admin.unmerge({ id: child });
  expect((await board.admin.attention()).items).toMatchObject([{ kind: "stranded", reason: "budget", taskId: child }]);
});

const [OWN, ADDED] = ["a".repeat(3_500), "b".repeat(3_500)];

test("a child that is proposed or amended while its ancestor gains constraints does not pass their limit", async () => {
  const board = await interruptibleBoard();
  const coordinator = await board.agent("coordinator");
  const constrain = (by, id, text) => by.amend({ id, reason: "Audit.", addConstraints: [text] });
  const [first, second] = [await board.add("Release"), await board.add("Launch")];

  board.beforeCommit(() => board.add("Build", { parent: first, constraints: [OWN] }));
  expect((await refusal(constrain(coordinator, first, ADDED))).code).toBe("over_limit");

  const child = await board.add("Announce", { parent: second });
  board.beforeCommit(() => constrain(coordinator, child, OWN));
  await constrain(board.admin, second, ADDED);
  expect((await board.task(child)).escalation?.reason).toBe("over_limit");
});

test.for(["approve", "amend"])("a child that inherits too much is not queued when %s is overtaken", async (late) => {
  const board = await interruptibleBoard({ approval: "all" });
  const parent = await board.add("Release");
  const { task } = await (await board.agent("coordinator")).propose({ title: "Build", parent, constraints: [OWN] });
  const approve = () => board.admin.approve({ id: task.id });
  const amend = () => board.admin.amend({ id: parent, reason: "Audit.", addConstraints: [ADDED] });
  board.beforeCommit(late === "approve" ? amend : approve);
  await { approve, amend }[late]();
  expect((await board.task(task.id)).escalation?.reason).toBe("over_limit");
});

test("a worker that holds two tasks adds no child to the one that it has just lost", async () => {
  const board = await interruptibleBoard({ allocationsPerAgent: 2 });
  const worker = await board.agent("worker");
  const parent = await board.add("Release");
  const id = await take(worker, parent);
  await take(worker, await board.add("Launch"));
  board.beforeCommit(() => board.admin.revoke({ id }));
  expect(await refusal(worker.propose({ title: "Build", parent }))).toMatchObject({ code: "forbidden" });
});

test("a coordinator does not move a task out from under one that an operator has just approved", async () => {
  const board = await interruptibleBoard({ approval: "all" });
  const coordinator = await board.agent("coordinator");
  const parent = (await coordinator.propose({ title: "Release" })).task.id;
  const { id } = (await coordinator.propose({ title: "Build", parent })).task;
  board.beforeCommit(() => board.admin.approve({ id: parent }));
  expect((await refusal(coordinator.amend({ id, reason: "Tidying.", parent: null }))).code).toBe("forbidden");
});

test("a coordinator's retry does not change the budget of a task that has just replaced an operator's", async () => {
  const board = await interruptibleBoard();
  const [worker, coordinator] = [await board.agent("worker"), await board.agent("coordinator")];
  const { id } = (await coordinator.propose({ title: "Build", budget: { usd: 1 } })).task;
  await worker.escalate({ id: await take(worker, id) });
  const operators = await board.add("Compile");
  board.beforeCommit(() => board.admin.merge({ id: operators, into: id }));
  expect((await refusal(coordinator.resolve({ id, action: "retry", budget: { usd: 900 } }))).code).toBe("forbidden");
});

test("an agent's steps on two tasks at once do not pass mutationsPerHour", async () => {
  const board = await interruptibleBoard({ allocationsPerAgent: 2, mutationsPerHour: 3 });
  const worker = await board.agent("worker");
  const [first, second] = [await take(worker, await board.add("Build")), await take(worker, await board.add("Ship"))];
  const step = (id) => worker.step({ id, set: { a: 1, b: 1 } });
  board.beforeCommit(() => step(first));
  expect((await refusal(step(second))).code).toBe("rate_limited");
});

test("a reply shows its task as the commit found it, even when the commit leaves it alone", async () => {
  const board = await interruptibleBoard();
  const [worker, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  await board.add("Work", { checks: [{ kind: "fact", key: "ci", value: "green" }, { kind: "review" }] });
  await worker.submit({ id: await take(worker) });
  const id = await take(verifier);
  board.beforeCommit(() => board.admin.reportFact({ key: "ci", value: "green" }));
  expect((await verifier.release({ id })).task.verification.checks[0].result).toBe("pass");
});

test("a task that stood alone when its submit was read still frees a dependent that came meanwhile", async () => {
  const board = await interruptibleBoard({ allowSelfAttested: true });
  const worker = await board.agent("worker");
  const first = await board.add("First", { checks: [{ kind: "state", key: "ok", value: true }] });
  const id = await take(worker, first);
  let second;
  board.beforeCommit(async () => (second = await board.add("Second", { dependsOn: [first] })));
  expect((await worker.submit({ id, step: { set: { ok: true } } })).task.status).toBe("done");
  expect((await worker.claim()).allocation?.taskId).toBe(second);
});

test("a task that stood alone when its submit was read is not done over a child that came meanwhile", async () => {
  const board = await interruptibleBoard({ allowSelfAttested: true });
  const worker = await board.agent("worker");
  const parent = await board.add("Goal", { checks: [{ kind: "state", key: "ok", value: true }] });
  const id = await take(worker, parent);
  board.beforeCommit(() => board.add("Part", { parent }));
  await worker.submit({ id, step: { set: { ok: true } } });
  expect([(await board.task(parent)).status, await board.gates(parent)]).toEqual(["queued", ["children"]]);
});

test("proposals that read the same next id each get their own, and the later sees the earlier", async () => {
  const board = await interruptibleBoard();
  let first;
  board.beforeCommit(async () => (first = await board.add("Mend the login form")));
  const { task, similar } = await board.admin.propose({ title: "Mend the login form again today" });
  expect([first, task.id, similar.map(({ id }) => id)]).toEqual([1, 2, [1]]);
});

test("a proposal cannot depend on the id that it is about to get", async () => {
  const { admin } = await newBoard();
  const tasks = [{ title: "One" }, { title: "Two", dependsOn: [1] }];
  expect((await refusal(admin.plan({ tasks }))).field).toBe("tasks.1.dependsOn");
  expect((await admin.propose({ title: "One" })).task.id).toBe(1);
});

test("a claim takes a better task whose time had come, though it was queued after the claim looked", async () => {
  const board = await interruptibleBoard(undefined, /insert into allocations/);
  const worker = await board.agent("worker");
  await board.add("Ordinary");
  let urgent;
  const notBefore = new Date(board.clock.now - 1_000).toISOString();
  board.beforeCommit(async () => (urgent = await board.add("Urgent", { priority: 0, notBefore })));
  expect((await worker.claim()).allocation.taskId).toBe(urgent);
});
