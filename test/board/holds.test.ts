import { expect, test } from "vitest";
import { newBoard, take } from "../support/board.ts";

const HOLD = { reason: "changed_checks", detail: "package.json:4 changes a script" };
const LANDED = { branch: "night", commit: "b", base: "a" };

async function setUp() {
  const board = await newBoard();
  const [worker, verifier, coordinator] = [
    await board.agent("worker"),
    await board.agent("verifier"),
    await board.agent("coordinator"),
  ];
  const submit = async (id) => worker.submit({ id: await take(worker, id) });
  const judge = async (id, result, more) => {
    const results = [{ checkId: "c1", result, evidence: "Ran it." }];
    return (await verifier.verdict({ id: await take(verifier, id), results, ...more })).task;
  };
  const id = await board.add("Fix the sum");
  await submit(id);
  return { ...board, worker, verifier, coordinator, submit, judge, id };
}

test("held work uses no attempt, waits for an operator alone, and is done once accepted and verified", async () => {
  const { admin, coordinator, judge, id } = await setUp();
  expect(await judge(id, "pass", { hold: HOLD })).toMatchObject({
    escalation: HOLD,
    spent: { attempts: 0 },
    waitingOn: [{ who: "operator" }],
  });
  for (const action of ["accept", "retry", "reverify"])
    await expect(coordinator.resolve({ id, action })).rejects.toMatchObject({ code: "forbidden" });

  const { task } = await admin.resolve({ id, action: "accept" });
  expect(task).toMatchObject({ status: "verifying", verification: { accepted: { checks: [{ result: "pass" }] } } });
  expect(await judge(id, "pass", { landed: LANDED })).toMatchObject({ result: { how: "checks", landed: LANDED } });
});

test("a retry tells the worker what was held, and an acceptance does not cover later work", async () => {
  const { admin, worker, submit, judge, task, id } = await setUp();
  await judge(id, "pass", { hold: HOLD });
  await admin.resolve({ id, action: "retry" });
  const { allocation, brief } = await worker.claim({ taskId: id });
  expect(brief.text).toContain(HOLD.detail);
  await worker.submit({ id: allocation.id });
  await judge(id, "pass", { hold: HOLD });
  await admin.resolve({ id, action: "accept" });
  await judge(id, "fail");
  await submit(id);
  expect((await task(id)).verification.accepted).toBeUndefined();
});

test("an acceptance outlasts a reverify, is remembered for the next submission, and ends with an amendment", async () => {
  const { admin, worker, judge, task, id } = await setUp();
  const hand = async (commit, end = "submit") => {
    const allocation = await take(worker, id);
    await worker.step({ id: allocation, set: { commit } });
    await (end === "submit" ? worker.submit({ id: allocation }) : worker.escalate({ id: allocation, note: "Stuck." }));
  };
  const decide = async (action) =>
    (await admin.resolve({ id, action, ifMatch: (await task(id)).etag })).task.verification;
  await judge(id, "fail", { free: true });
  await hand("a");
  await judge(id, "pass", { hold: HOLD });
  await decide("accept");
  await judge(id, "unverified");
  expect((await decide("reverify")).accepted).toMatchObject({ checks: [] });

  await judge(id, "fail", { free: true });
  await hand("b", "escalate");
  const other = await decide("reverify");
  expect([other.accepted, other.lastAccepted.commit]).toEqual([undefined, "a"]);
  await admin.amend({ id, reason: "That was a mistake", protect: ["test"] });
  await hand("c");
  expect((await task(id)).verification.lastAccepted).toBeUndefined();
});

test("a brief says what is protected, by the tasks above too, and what may change", async () => {
  const { worker, add } = await setUp();
  const parent = await add("Ship it", { protect: ["golden/**"] });
  const taskId = await add("Redo the snapshots", { parent, protect: ["api.json"], mayChange: ["**/*.snap"] });
  const { brief } = await worker.claim({ taskId });
  expect(brief).toMatchObject({ protect: ["api.json", "golden/**"], mayChange: ["**/*.snap"] });
  expect(brief.text).toMatch(/waits for an operator.*api\.json.*golden.*\n- You may change.*\.snap/);
});

test("a coordinator may send back work that changed nothing, and nobody accepts what is not held", async () => {
  const { admin, coordinator, submit, judge, task, id } = await setUp();
  await judge(id, "pass", { hold: { reason: "no_change", detail: "Nothing." } });
  await expect(coordinator.resolve({ id, action: "accept" })).rejects.toMatchObject({ code: "forbidden" });
  await coordinator.resolve({ id, action: "retry" });
  await submit(id);
  await judge(id, "unverified");
  const ifMatch = (await task(id)).etag;
  await expect(admin.resolve({ id, action: "accept", ifMatch })).rejects.toMatchObject({ code: "wrong_status" });
});

test("a failure that is not the worker's is free twenty times", async () => {
  const { submit, judge, id } = await setUp();
  const attempts = [];
  for (let round = 0; round < 21; round++) {
    attempts.push((await judge(id, "fail", { free: true })).spent.attempts);
    await submit(id);
  }
  expect(attempts).toEqual([...Array(20).fill(0), 1]);
});

test("only an operator lets work change its checks", async () => {
  const { admin, coordinator, add } = await setUp();
  const mayChange = ["**/*.snap"];
  const { task } = await coordinator.propose({ title: "Update the snapshots", mayChange });
  expect(task).toMatchObject({ status: "proposed", needsOperator: true });
  const own = (await coordinator.propose({ title: "Tidy up" })).task.id;
  await expect(coordinator.amend({ id: own, reason: "Why not", mayChange })).rejects.toMatchObject({
    code: "forbidden",
  });
  const narrowed = await coordinator.amend({ id: await add("Redo it", { mayChange }), reason: "Less", mayChange: [] });
  expect(narrowed.task.contract.mayChange).toEqual([]);
  expect((await admin.amend({ id: own, reason: "Yes", mayChange })).task.contract.mayChange).toEqual(mayChange);
});

test("tasks that wait for the same repair are one item for the operator, until they are judged", async () => {
  const { admin, verifier, add, submit, judge, task, clock, id } = await setUp();
  const other = await add("Write the manual");
  await submit(other);
  const waitingFor = "The base is red.";
  for (const taskId of [id, other]) await verifier.release({ id: await take(verifier, taskId), waitingFor });
  clock.advance(3_600);
  expect((await admin.attention()).items).toMatchObject([{ taskId: id, detail: waitingFor }]);
  expect((await task(other)).waitingOn).toEqual([{ gate: "verification", detail: waitingFor, who: "operator" }]);
  for (const taskId of [id, other]) await judge(taskId, "pass");
  expect((await admin.attention()).items).toEqual([]);
});
