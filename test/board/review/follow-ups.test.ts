import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { judge, newBoard, refusal, take } from "../../support/board.ts";

const TESTS = { kind: "command", run: "npm test" };

async function crewed(options) {
  const board = await newBoard(options);
  const [worker, verifier] = [await board.agent("worker"), await board.agent("verifier")];
  const land = async (taskId, { changed = [], spent } = {}) => {
    const id = await take(worker, taskId);
    await worker.step({ id, set: { commit: `c${id}` }, changed, spent });
    await worker.submit({ id });
    board.clock.advance(60);
    return judge(verifier, taskId, "pass");
  };
  const expectSound = async () => expect((await audit(board.admin)).findings).toEqual([]);
  return { ...board, worker, land, expectSound };
}

test("sending done work back files a rework with its terms, a budget of its own, and the remark in its brief", async () => {
  const { admin, worker, add, task, expectSound } = await crewed();
  const goal = await add("Ship the cart", { constraints: ["No new packages."], scope: ["src/**"], project: "shop" });
  const id = await add("Add totals", {
    parent: goal,
    checks: [TESTS],
    budget: { usd: 1 },
    dedupKey: "totals",
    labels: ["ui"],
  });
  const claim = (taskId) => worker.claim({ taskId, project: "shop" });
  const { allocation } = await claim(id);
  await worker.submit({ id: allocation.id, spent: { usd: 0.99 } });
  const verified = await admin.claim({ taskId: id, project: "shop" });
  await admin.verdict({ id: verified.allocation.id, results: [{ checkId: "c1", result: "pass", evidence: "ok" }] });

  const lines = [{ file: "src/cart.js", line: 40, text: "Round before you add." }];
  const { task: rework } = await admin.sendBack({ id, remark: "Keep the old flag.", lines });
  expect(rework).toMatchObject({
    status: "queued",
    reworkOf: id,
    parent: goal,
    project: "shop",
    labels: ["ui"],
    dedupKey: null,
  });
  expect((await task(id)).status).toBe("done");
  expect((await task(goal)).waitingOn).toMatchObject([{ gate: "children", taskId: rework.id }]);

  const { brief } = await claim(rework.id);
  expect(brief).toMatchObject({
    checks: [TESTS],
    constraints: ["No new packages."],
    scope: ["src/**"],
    left: { usd: 1 },
  });
  for (const said of ["Keep the old flag.", "src/cart.js", "40", "Round before you add."])
    expect(brief.text).toContain(said);
  await expectSound();
});

test("a rework under a finished goal keeps what the original inherited", async () => {
  const { admin, add, land } = await crewed();
  const goal = await add("Ship the cart", { constraints: ["No new packages."], scope: ["src/**"] });
  const id = await add("Add totals", { parent: goal });
  await land(id);
  await land(goal);
  const { task } = await admin.sendBack({ id, remark: "Again." });
  expect(task).toMatchObject({ parent: null, contract: { constraints: ["No new packages."], scope: ["src/**"] } });
});

test("open dependents wait for the rework, a duplicate's too, and go on after it", async () => {
  const { admin, add, gates, land, expectSound } = await crewed();
  const [id, twin] = [await add("Add totals"), await add("Add totals")];
  const dependents = [await add("Show totals", { dependsOn: [id] }), await add("Export totals", { dependsOn: [twin] })];
  await land(id);
  const { task, heldUp } = await admin.sendBack({ id, remark: "Use cents." });
  expect(heldUp.sort()).toEqual(dependents);
  for (const dependent of dependents) expect(await gates(dependent)).toEqual(["dependency"]);
  await land(task.id);
  for (const dependent of dependents) expect(await gates(dependent)).toEqual([]);
  await expectSound();
});

test("of two operators who decide at once, one is told who was first", async () => {
  const { admin, agent, add, land } = await crewed();
  const id = await add("Add totals");
  await land(id);
  const other = await agent("operator");
  const tries = await Promise.allSettled([admin.sendBack({ id, remark: "Use cents." }), other.revert({ id })]);
  const lost = tries.filter(({ status }) => status === "rejected");
  expect(lost.map(({ reason }) => reason.problem.detail)).toEqual([
    expect.stringMatching(/^(admin|operator\d) has already/),
  ]);
  const { tasks } = await admin.listTasks({ open: true });
  expect(tasks).toHaveLength(1);

  await admin.cancel({ id: tasks[0].id });
  expect((await admin.sendBack({ id, remark: "Use cents." })).task.status).toBe("queued");
});

test("a held task is retried itself, and one with no budget left needs more", async () => {
  const { admin, worker, add, task } = await crewed();
  const id = await add("Add totals", { budget: { usd: 1 } });
  await worker.escalate({ id: await take(worker, id), note: "Stuck.", spent: { usd: 1 } });
  expect(await refusal(admin.sendBack({ id, remark: "Use cents." }))).toMatchObject({
    code: "over_limit",
    field: "budget",
  });
  expect((await task(id)).status).toBe("escalated");

  expect((await admin.sendBack({ id, remark: "Use cents.", budget: { usd: 2 } })).task).toMatchObject({
    id,
    status: "queued",
  });
  expect((await worker.claim()).brief.text).toContain("Use cents.");
});

test("what is neither done nor held, and a send-back that says nothing, are refused and use up no id", async () => {
  const { admin, add, land } = await crewed();
  const id = await add("Add totals");
  expect((await refusal(admin.sendBack({ id, remark: "No." }))).code).toBe("wrong_status");
  expect((await refusal(admin.revert({ id }))).code).toBe("wrong_status");
  expect((await refusal(admin.revert({ id: 99 }))).code).toBe("not_found");
  await land(id);
  expect((await refusal(admin.sendBack({ id }))).field).toBe("remark");
  expect(await add("Next")).toBe(id + 1);
});

test("a revert takes the reworks too, names what built on the work, and asks about open dependents", async () => {
  const { admin, add, task, land, expectSound } = await crewed();
  const [earlier, id] = [await add("Tidy the cart"), await add("Add totals", { checks: [TESTS, { kind: "review" }] })];
  const [user, neighbour, stranger] = [
    await add("Show them", { dependsOn: [id] }),
    await add("Rename"),
    await add("Docs"),
  ];
  const open = await add("Export them", { dependsOn: [id] });
  await land(earlier, { changed: ["cart.js"] });
  await land(id, { changed: ["cart.js"] });
  const rework = (await admin.sendBack({ id, remark: "Use cents." })).task.id;
  await land(rework, { changed: ["cents.js"] });
  await land(user, { changed: ["view.js"] });
  await land(neighbour, { changed: ["cents.js", "other.js"] });
  await land(stranger, { changed: ["README.md"] });

  const reply = await admin.revert({ id, reason: "It breaks the export." });
  expect(reply.task).toMatchObject({ status: "queued", reverts: [id, rework], contract: { checks: [TESTS] } });
  expect(reply.task.contract.mayChange.sort()).toEqual(["cart.js", "cents.js"]);
  expect(reply.builtOn).toMatchObject([
    { id: user, dependsOn: true, paths: [] },
    { id: neighbour, dependsOn: false, paths: ["cents.js"] },
  ]);
  expect((await task(open)).escalation.question.text).toMatch(/was reverted. Should this task go on without it/);

  await land(reply.task.id);
  expect((await refusal(admin.revert({ id }))).detail).toMatch(/already reverted/);
  expect((await refusal(admin.revert({ id: reply.task.id }))).detail).toMatch(/is a revert/);
  const again = (await admin.sendBack({ id, remark: "Try it with integers." })).task;
  expect(again.contract.outcome).toMatch(/Do it again/);
  await land(again.id);
  expect((await admin.revert({ id })).task.reverts).toEqual([again.id]);
  await expectSound();
});

test("a revert passes the default commands, and not a check that asks for the work", async () => {
  const { admin, add, land } = await crewed({ policy: { defaultChecks: [TESTS] } });
  const id = await add("Add totals", { checks: [TESTS, { kind: "command", run: "test -f totals.js" }] });
  await land(id);
  expect((await admin.revert({ id })).task.contract.checks).toEqual([{ id: "c1", ...TESTS }]);
});

test("a twin of reverted work runs, where a twin of standing work is merged", async () => {
  const { admin, worker, add, task, land, expectSound } = await crewed();
  const id = await add("Add totals", { dedupKey: "totals" });
  await land(id);
  const early = await add("Add totals", { dedupKey: "totals" });
  expect((await worker.claim()).allocation).toBeNull();
  expect((await task(early)).duplicateOf).toBe(id);

  await land((await admin.revert({ id })).task.id);
  const late = await add("Add totals", { dedupKey: "totals" });
  expect((await refusal(admin.merge({ id: late, into: id }))).detail).toMatch(/was reverted/);
  expect((await worker.claim()).allocation.taskId).toBe(late);
  await expectSound();
});

test("what was decided on the work, and at each send-back, is in the next rework's brief", async () => {
  const { admin, worker, add, land } = await crewed();
  const id = await add("Add totals");
  await admin.comment({ id, body: "Never delete the old table." });
  await land(id);
  const first = (await admin.sendBack({ id, remark: "Use cents." })).task.id;
  await land(first);
  const { task } = await admin.sendBack({ id: first, lines: [{ file: "a.js", line: 3, text: "Keep this." }] });
  expect(task).toMatchObject({ reworkOf: id, title: "Rework: Add totals" });
  const { decisions } = (await worker.claim()).brief;
  expect(decisions.map(({ body }) => body)).toEqual(["Never delete the old table.", "Use cents.", "Keep this."]);
});
