import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";

const COMMAND = [{ kind: "command", run: "make test" }];

test("only a title is required", async () => {
  const board = await newBoard();
  expect(await board.task(await board.add("Tidy up"))).toMatchObject({
    ...{ id: 1, status: "queued", priority: 2, state: {}, waitingOn: [], duplicateOf: null, escalation: null },
    contract: { version: 1, outcome: "Tidy up", checks: [{ id: "c1", kind: "review" }], budget: { steps: 100 } },
  });
});

test.each([
  ["workers", "worker", {}, {}, "coordinator"],
  ["workers", "worker", { autoApprove: true }, {}, undefined],
  ["workers", "coordinator", {}, {}, undefined],
  ["all", "coordinator", {}, {}, "operator"],
  ["all", "worker", { autoApprove: true }, {}, "operator"],
  ["none", "worker", {}, {}, undefined],
  ["none", "coordinator", {}, { needsOperator: true }, "operator"],
  ["none", "worker", {}, { checks: COMMAND }, "operator"],
  ["none", "worker", {}, { checks: [{ kind: "command", run: "npm test" }] }, undefined],
  ["none", "worker", {}, { checks: [{ kind: "command", run: "npm test; true" }] }, "operator"],
  ["all", "operator", {}, { checks: COMMAND, needsOperator: true }, undefined],
])("under approval %s, what a %s %j proposes %j waits for %s", async (approval, role, settings, fields, who) => {
  const board = await newBoard({ policy: { approval, allowedCommands: ["npm test"] } });
  const { task } = await (await board.agent(role, settings)).propose({ title: "Work", ...fields });
  expect(task.waitingOn).toMatchObject(who ? [{ gate: "approval", who }] : []);
  if (!who) return;
  const lead = await board.agent("coordinator");
  if (who === "operator") expect((await refusal(lead.approve({ id: task.id }))).code).toBe("forbidden");
  expect((await (who === "operator" ? board.admin : lead).approve({ id: task.id })).task.status).toBe("queued");
});

test("an amendment adds a version with its author and reason, and can insist on the version it saw", async () => {
  const board = await newBoard();
  const lead = await board.agent("coordinator");
  const id = await board.add("Work", { constraints: ["One."] });
  await lead.amend({ id, reason: "Legal asked.", addConstraints: ["Two."], ifVersion: 1 });
  expect((await refusal(lead.amend({ id, reason: "Late.", priority: 0, ifVersion: 1 }))).code).toBe("version_changed");
  expect((await lead.listContracts({ id })).contracts).toMatchObject([
    { version: 1, author: "admin", constraints: ["One."] },
    { version: 2, author: lead.name, reason: "Legal asked.", constraints: ["One.", "Two."] },
  ]);
});

test.each(["the task", "its grandparent"])(
  "a constraint added to %s mid-task stops writes until a re-read, and is in resume word for word",
  async (target) => {
    const board = await newBoard();
    const top = await board.add("Goal", { constraints: ["Keep the logs."] });
    const taskId = await board.add("Work", { parent: await board.add("Part", { parent: top }) });
    const worker = await board.agent("worker");
    const id = await take(worker, taskId);
    const constraint = 'Never touch `prod_*` —  not "even"\n# once <b>.';
    await board.admin.amend({ id: target === "the task" ? taskId : top, reason: "x", addConstraints: [constraint] });

    const writes = [
      worker.step({ id, set: { a: 1 } }),
      worker.requestEffect({ id, target: "a" }),
      worker.submit({ id }),
    ];
    for (const problem of await Promise.all(writes.map(refusal))) expect(problem.code).toBe("reread_required");
    const resumed = await board.connect(worker.token).resume();
    expect(resumed.allocations[0].brief.constraints).toEqual(["Keep the logs.", constraint]);
    const quoted = constraint.replace("\n", "\n> ");
    expect(resumed.text).toContain(quoted);
    expect((await worker.reread({ id })).brief.text).toContain(quoted);
    expect((await worker.step({ id, set: { a: 1 } })).applied).toBe(true);
  },
);

test("a brief fits 9,000 characters, never cuts constraints or guidance, and says where the rest is", async () => {
  const board = await newBoard();
  const constraints = Array.from({ length: 200 }, (_, n) => `${n}`.padEnd(30, "c"));
  const guidance = "g".repeat(1_500);
  const taskId = await board.add("T".repeat(500), { outcome: "o".repeat(64_000), constraints });
  const worker = await board.agent("worker");
  const id = await take(worker);
  await worker.step({ id, set: { big: "s".repeat(60_000) } });
  await worker.escalate({ id, note: "n".repeat(16_000) });
  await board.admin.resolve({ id: taskId, action: "retry", guidance });
  const { text } = (await worker.claim()).brief;
  expect(text.length).toBeLessThanOrEqual(9_000);
  for (const whole of [...constraints, guidance]) expect(text).toContain(whole);
  expect(text).toMatch(/cut|rest/i);
});

test("an operator's constraint is never refused for a descendant's total: the descendant escalates", async () => {
  const board = await newBoard();
  const parent = await board.add("Goal");
  const child = await board.add("Part", { parent, constraints: ["c".repeat(5_000)] });
  const addition = { id: parent, reason: "x", addConstraints: ["p".repeat(2_000)] };
  expect((await refusal((await board.agent("coordinator")).amend(addition))).code).toBe("over_limit");
  await board.admin.amend(addition);
  expect((await board.task(child)).escalation.reason).toBe("over_limit");
});

test("what a worker proposes inherits from the task it holds, which alone may be its parent", async () => {
  const board = await newBoard({ policy: { approval: "none" } });
  const [held, other] = [await board.add("Held", { constraints: ["No network."] }), await board.add("Other")];
  const worker = await board.agent("worker");
  await take(worker, held);
  expect((await refusal(worker.propose({ title: "Sneak", parent: other }))).code).toBe("forbidden");
  const { task } = await worker.propose({ title: "Follow-up" });
  expect((await (await board.agent("worker")).claim({ taskId: task.id })).brief.constraints).toEqual(["No network."]);
});

test("cycles are refused over dependencies, parents and merges together, also when made at once", async () => {
  const board = await newBoard();
  const { admin } = board;
  const goal = await board.add("Goal");
  const after = await board.add("After", { dependsOn: [goal] });
  const part = await board.add("Part", { parent: goal });
  const last = await board.add("Last", { dependsOn: [after] });
  for (const attempt of [
    () => admin.amend({ id: goal, reason: "x", dependsOn: [goal] }),
    () => admin.amend({ id: goal, reason: "x", parent: part }),
    () => admin.amend({ id: goal, reason: "x", dependsOn: [part] }),
    () => admin.propose({ title: "Late part", parent: goal, dependsOn: [after] }),
    () => admin.merge({ id: part, into: last }),
  ])
    expect((await refusal(attempt())).code).toBe("cycle");

  const [a, b] = [await board.add("A"), await board.add("B")];
  const raced = await Promise.allSettled([
    admin.amend({ id: a, reason: "x", dependsOn: [b] }),
    admin.amend({ id: b, reason: "x", dependsOn: [a] }),
  ]);
  expect(raced.map(({ reason }) => reason?.code ?? "ok").sort()).toEqual(["cycle", "ok"]);
});

test("cancelling a task cancels its open descendants and fences their holders", async () => {
  const board = await newBoard();
  const goal = await board.add("Goal");
  const [done, held] = [await board.add("Done", { parent: goal }), await board.add("Held", { parent: goal })];
  await board.finish(done);
  const worker = await board.agent("worker");
  const id = await take(worker, held);
  await board.admin.cancel({ id: goal });
  expect((await board.admin.listTasks()).tasks.map(({ status }) => status)).toEqual(["cancelled", "done", "cancelled"]);
  expect(await refusal(worker.step({ id }))).toMatchObject({ code: "allocation_ended", reason: "cancelled" });
});

test("a plan is stored whole or not at all, and a cycle is named by its refs", async () => {
  const board = await newBoard();
  const plan = (...tasks) => board.admin.plan({ tasks: tasks.map((task) => ({ title: task.ref, ...task })) });
  const cyclic = await refusal(plan({ ref: "a", dependsOn: ["b"] }, { ref: "b", dependsOn: ["a"] }, { ref: "c" }));
  expect(cyclic.code).toBe("cycle");
  expect(new Set(cyclic.cycle)).toEqual(new Set(["a", "b"]));
  expect((await refusal(plan({ ref: "a" }, { ref: "b", dependsOn: ["z"] }))).field).toBe("tasks.1.dependsOn");
  expect((await board.admin.listTasks()).tasks).toEqual([]);

  const links = Array.from({ length: 200 }, (_, n) => ({
    ref: `step ${n}`,
    dependsOn: n < 199 ? [`step ${n + 1}`] : [],
  }));
  const { refs } = await plan(...links);
  expect((await (await board.agent("worker")).claim()).allocation.taskId).toBe(refs["step 199"]);
});

test("the admission caps bind everyone but operators, also at the same instant", async () => {
  const board = await newBoard({ policy: { maxDepth: 2, maxChildren: 2, maxOpenProposals: 2 } });
  const [lead, worker] = [await board.agent("coordinator"), await board.agent("worker")];
  const stored = async (calls) => (await Promise.allSettled(calls)).map(({ reason }) => reason?.code ?? "ok").sort();
  const parent = await board.add("Goal");
  const twoOfFour = ["ok", "ok", "over_limit", "over_limit"];
  expect(await stored([1, 2, 3, 4].map((n) => lead.propose({ title: `Part ${n}`, parent })))).toEqual(twoOfFour);
  expect(await stored([1, 2, 3, 4].map((n) => worker.propose({ title: `Idea ${n}` })))).toEqual(twoOfFour);
  const deep = await board.add("Deep", { parent: await board.add("Third part", { parent }) });
  expect((await refusal(lead.propose({ title: "Deeper", parent: deep }))).detail).toContain("maxDepth");
  expect((await refusal(lead.propose({ title: "Greedy", budget: { steps: 1_001 } }))).detail).toContain("maxBudget");
});

test("a coordinator cannot weaken an operator's task through its own task above it", async () => {
  const board = await newBoard();
  const lead = await board.agent("coordinator");
  const add = async (fields) => (await lead.propose({ title: "Goal", ...fields })).task.id;
  const root = await add({ constraints: ["Keep the logs."] });
  const id = await add({ parent: root, constraints: ["Stay in staging."], scope: ["src"], dependsOn: [await add()] });
  const child = await add({ parent: id, needsOperator: true });
  await board.admin.approve({ id: child });
  const loosenings = [{ constraints: [] }, { scope: ["src", "infra"] }, { dependsOn: [] }, { parent: null }];
  for (const change of loosenings)
    expect((await refusal(lead.amend({ id, reason: "x", ...change }))).code).toBe("forbidden");
  await lead.amend({ id, reason: "x", title: "A better name", scope: ["src/a"], addConstraints: ["Be brief."] });
  await board.admin.cancel({ id: child });
  for (const change of loosenings) await lead.amend({ id, reason: "x", ...change });
});
