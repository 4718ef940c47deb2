import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../../support/board.ts";

const COMMAND = { kind: "command", run: "npm test" };

test("equal titles, keys and paths in two projects run side by side, and a claim gets only its project's", async () => {
  const board = await newBoard();
  const same = { scope: ["README.md"], dedupKey: "readme" };
  const ids = [];
  for (const project of ["shop", "blog", undefined])
    ids.push(await board.add("Update the README", { ...same, project }));
  for (const [index, project] of [...["shop", "blog", undefined].entries()].reverse()) {
    const { brief } = await (await board.agent("worker")).claim({ project });
    expect(brief.taskId).toBe(ids[index]);
  }
  expect((await board.admin.listSimilar({ id: ids[0] })).similar).toEqual([]);
  expect((await board.admin.listProjects()).projects.map(({ name }) => name)).toEqual(["blog", "shop"]);
});

test("resources, once-only keys and dependencies reach across projects", async () => {
  const board = await newBoard();
  const first = await board.add("Migrate", { project: "shop", scope: ["db:staging"] });
  const rival = await board.add("Reseed", { project: "blog", scope: ["db:staging"] });
  const after = await board.add("Announce", { project: "blog", dependsOn: [first] });
  const other = await board.add("Deploy", { project: "blog" });
  const [one, two] = [await board.agent("worker"), await board.agent("worker")];
  const effect = { target: "db:staging", onceKey: "v2" };
  const { effect: allowed } = await one.requestEffect({ id: await take(one, first, { project: "shop" }), ...effect });
  await one.settleEffect({ id: allowed.id, happened: true });
  expect([await board.gates(rival), await board.gates(after)]).toEqual([["scope"], ["dependency"]]);
  expect((await two.requestEffect({ id: await take(two, other, { project: "blog" }), ...effect })).allowed).toBe(false);
});

test("children and follow-ups inherit the project and its defaults, and a worker cannot drop its command", async () => {
  const board = await newBoard({ policy: { approval: "none" } });
  await board.admin.putProject({
    name: "shop",
    defaultChecks: [COMMAND],
    defaultBudget: { usd: 2 },
    protect: ["golden/**"],
  });
  const parent = await board.add("Goal", { project: "shop" });
  const worker = await board.agent("worker");
  await take(worker, parent, { project: "shop" });
  for (const fields of [{ parent }, {}]) {
    const { task } = await worker.propose({ title: `Part ${JSON.stringify(fields)}`, ...fields });
    expect(task).toMatchObject({
      project: "shop",
      status: "queued",
      contract: { checks: [COMMAND], protect: ["golden/**"] },
    });
    expect(task.contract.budget.usd).toBe(2);
  }
  const { task } = await worker.propose({ title: "Only reviewed", checks: [{ kind: "review" }] });
  expect(task.contract.checks).toMatchObject([{ kind: "review" }, COMMAND]);
  expect((await refusal(worker.propose({ title: "Elsewhere", project: "blog" }))).field).toBe("project");
  const own = await board.add("The operator's", { project: "shop", checks: [{ kind: "review" }] });
  expect((await board.task(own)).contract.checks).toHaveLength(1);
});

test("a paused project grants nothing, and the others go on", async () => {
  const board = await newBoard();
  const [shop, blog] = [await board.add("A", { project: "shop" }), await board.add("B", { project: "blog" })];
  await board.admin.putProject({ name: "shop", paused: true });
  const worker = await board.agent("worker");
  expect((await worker.claim({ project: "shop" })).waitingOn).toMatchObject([{ gate: "paused", who: "operator" }]);
  expect([await board.gates(shop), await board.gates(blog)]).toEqual([["paused"], []]);
  await board.admin.putProject({ name: "shop", paused: false });
  await take(worker, shop, { project: "shop" });
});

test("house rules are in every brief, and a change makes only the holders that it binds re-read", async () => {
  const board = await newBoard({ policy: { constraints: ["Never force-push."] } });
  await board.admin.putProject({ name: "shop", constraints: ["Prices are in cents."] });
  const held = [];
  for (const project of ["shop", "blog"]) {
    await board.add("Work", { project, constraints: ["Its own."] });
    const worker = await board.agent("worker");
    held.push({ worker, ...(await worker.claim({ project })) });
  }
  expect(held[0].brief.constraints).toEqual(["Never force-push.", "Prices are in cents.", "Its own."]);
  expect(held[1].brief.constraints).toEqual(["Never force-push.", "Its own."]);
  expect(held[0].brief.text).toContain("Prices are in cents.");
  const due = () =>
    Promise.all(held.map(async ({ worker, allocation: { id } }) => (await worker.heartbeat({ id })).rereadRequired));
  await board.admin.putProject({ name: "shop", defaultBudget: { usd: 1 } });
  expect(await due()).toEqual([false, false]);
  await board.admin.putProject({ name: "shop", constraints: [] });
  expect(await due()).toEqual([true, false]);
  await board.admin.updatePolicy({ constraints: [] });
  expect(await due()).toEqual([true, true]);
});

test("a lesson binds nobody until an operator approves it, whatever the approval policy", async () => {
  const board = await newBoard({ policy: { approval: "none" } });
  const [worker, coordinator] = [await board.agent("worker"), await board.agent("coordinator")];
  const id = await take(worker, await board.add("Work", { project: "shop" }), { project: "shop" });
  const { task } = await worker.propose({ title: "The tests need TZ=UTC.", lesson: true });
  expect(task).toMatchObject({ status: "proposed", project: "shop" });
  expect((await refusal(coordinator.approve({ id: task.id }))).code).toBe("forbidden");
  expect((await worker.reread({ id })).brief.constraints).toEqual([]);
  expect((await board.admin.approve({ id: task.id })).task.status).toBe("done");
  expect((await refusal(worker.step({ id }))).code).toBe("reread_required");
  expect((await worker.reread({ id })).brief.constraints).toEqual(["The tests need TZ=UTC."]);
});

test("a confined token sees and does nothing outside its projects", async () => {
  const board = await newBoard();
  const [shop, blog] = [await board.add("A", { project: "shop" }), await board.add("B", { project: "blog" })];
  const coordinator = await board.agent("coordinator", { projects: ["shop"] });
  const [worker, outsider] = [await board.agent("worker", { projects: ["shop"] }), await board.agent("worker")];
  const theirs = await take(outsider, blog, { project: "blog" });
  await outsider.escalate({ id: theirs, question: "A secret question?" });

  expect((await worker.claim()).brief.taskId).toBe(shop);
  expect((await coordinator.propose({ title: "C" })).task.project).toBe("shop");
  expect((await coordinator.plan({ tasks: [{ title: "D" }] })).tasks[0].project).toBe("shop");
  const reads = [
    "listTasks",
    "attention",
    "listEvents",
    "listAllocations",
    "listProjects",
    "resume",
    "inbox",
    "listMessages",
  ];
  for (const read of reads) expect(JSON.stringify(await coordinator[read]()), read).not.toMatch(/secret|blog|"B"/);
  expect((await coordinator.countTasks()).counts).toMatchObject({ escalated: 0, active: 1 });
  for (const call of [
    () => coordinator.getTask({ id: blog }),
    () => coordinator.cancel({ id: blog }),
    () => coordinator.listTasks({ project: "blog" }),
    () => coordinator.listEvents({ taskId: blog }),
    () => coordinator.getAllocation({ id: theirs }),
    () => coordinator.getProject({ name: "blog" }),
    () => coordinator.propose({ title: "E", project: null }),
    () => coordinator.chainHealth(),
    () => worker.claim({ project: "blog" }),
  ])
    expect((await refusal(call())).code, String(call)).toBe("forbidden");
  expect((await refusal(board.admin.createAgent({ name: "o", role: "operator", projects: ["shop"] }))).field).toBe(
    "projects",
  );
});
