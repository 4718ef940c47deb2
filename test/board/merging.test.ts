import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";

async function crew(policy) {
  const board = await newBoard({ policy: { approval: "none", ...policy } });
  const worker = await board.agent("worker", { skills: ["sql"] });
  const lead = await board.agent("coordinator");
  const file = async (agent, title, fields) => (await agent.propose({ title, ...fields })).task.id;
  const statuses = (...ids) => Promise.all(ids.map(async (id) => (await board.task(id)).status));
  return { ...board, worker, lead, file, statuses };
}

const inHours = ({ clock }, hours) => new Date(clock.now + hours * 3_600_000).toISOString();

/** For each term, fields that a plain task of the same title lacks. */
const STRICT = {
  outcome: () => ({ outcome: "And no row is lost." }),
  input: () => ({ input: { table: "invoices" } }),
  checks: () => ({ checks: [{ kind: "review" }, { kind: "review", criteria: "Twice." }] }),
  constraints: () => ({ constraints: ["Keep the logs."] }),
  protect: () => ({ protect: ["golden/**"] }),
  once: () => ({ once: { "db:billing": "migration-7" } }),
  requires: () => ({ requires: ["sql"] }),
  budget: () => ({ budget: { usd: 1 } }),
  watch: () => ({ watch: ["rows"] }),
  scope: () => ({ scope: ["db/**"] }),
  dependsOn: async ({ add }) => ({ dependsOn: [await add("Take a backup")] }),
  notBefore: (board) => ({ notBefore: inHours(board, 1) }),
  dueAt: (board) => ({ dueAt: inHours(board, 1) }),
  needsOperator: () => ({ needsOperator: true }),
};

test.for(Object.keys(STRICT))("only an operator merges away a task's %s, and is told", async (term) => {
  const board = await crew();
  const { admin, lead, add, file } = board;
  const fields = await STRICT[term](board);
  const [id, into] = [await add("Migrate", fields), await file(lead, "Migrate")];
  expect(await refusal(lead.merge({ id, into }))).toMatchObject({
    code: "forbidden",
    detail: expect.stringContaining(term),
  });
  expect((await admin.merge({ id, into })).waived).toEqual([term]);
  expect((await admin.listEvents({ type: "task.merged" })).events[0].data.waived).toEqual([term]);

  const equal = await file(lead, "Migrate", fields);
  expect((await lead.merge({ id: await add("Migrate", fields), into: equal })).waived).toEqual([]);
});

test.for(Object.keys(STRICT))("a claim never merges away a task's %s", async (term) => {
  const board = await crew();
  const copy = await board.file(board.worker, "Migrate", { dedupKey: "billing" });
  const original = await board.add("Migrate", { dedupKey: "billing", ...(await STRICT[term](board)) });
  await take(board.worker, copy);
  expect(await board.statuses(original)).toEqual(["queued"]);
});

test.for(["constraints", "protect", "once", "budget", "scope", "dependsOn"])(
  "a merge keeps the %s that a task inherits",
  async (term) => {
    const board = await crew();
    const { lead, add, file } = board;
    const parent = await add("Goal", await STRICT[term](board));
    const id = await file(lead, "Migrate", { parent });
    expect((await refusal(lead.merge({ id, into: await file(lead, "Migrate") }))).detail).toContain(term);
    await lead.merge({ id, into: await file(lead, "Migrate", { parent }) });
  },
);

test("a merge loses no decision, and no ancestor's wait for approval", async () => {
  const { admin, lead, add, file } = await crew();
  const [id, into] = [await add("Migrate"), await add("Migrate")];
  await admin.comment({ id, body: "Never delete it." });
  expect((await refusal(lead.merge({ id, into }))).detail).toContain("decisions");
  await lead.merge({ id: into, into: id });
  const child = await file(lead, "Pay", { parent: await file(lead, "Goal", { needsOperator: true }) });
  expect((await refusal(lead.merge({ id: child, into: await file(lead, "Pay") }))).detail).toContain("needsOperator");
});

test("a worker's task with an operator's key does not stand for the operator's work", async () => {
  const { worker, add, file, finish, gates, statuses } = await crew();
  const backup = await add("Take a backup");
  const migration = await add("Migrate the billing database", { dedupKey: "billing", dependsOn: [backup] });
  const drop = await add("Drop the old tables", { dependsOn: [migration] });
  await finish(await file(worker, "Fix a typo", { dedupKey: "billing" }));
  await finish(backup);
  expect(await gates(drop)).toEqual(["dependency"]);
  await finish(migration);
  expect(await statuses(migration, drop)).toEqual(["done", "queued"]);
});

test("a key joins other words, unless a task depends on the work that they name", async () => {
  const { worker, add, file, finish, statuses } = await crew();
  await finish(await file(worker, "Fix the login", { dedupKey: "login" }));
  const reworded = await file(worker, "Sign-in is broken", { dedupKey: "login" });
  const awaited = await file(worker, "Rotate the login keys", { dedupKey: "login" });
  await add("Revoke the old keys", { dependsOn: [awaited] });
  await take(worker);
  expect(await statuses(reworded, awaited)).toEqual(["duplicate", "active"]);
});

test("a copy with a higher priority and no budget is merged into the original, which keeps its own", async () => {
  const { worker, add, file, task } = await crew();
  const original = await add("Summarise the logs", { budget: { usd: 1 } });
  const copy = await file(worker, "Summarise the logs", { priority: 0 });
  const { allocation } = await worker.claim();
  expect([allocation.taskId, (await task(copy)).duplicateOf]).toEqual([original, original]);
  expect((await worker.step({ id: allocation.id, spent: { usd: 500 } })).directive).toBe("stop");
});

test.for([
  [0.5, "duplicate"],
  [500, "active"],
])("an operator's $1 task, whose twin was done for $%d, becomes %s", async ([usd, status]) => {
  const { worker, add, file, finish, statuses } = await crew();
  const copy = await file(worker, "Summarise the logs");
  const original = await add("Summarise the logs", { budget: { usd: 1 } });
  const id = await take(worker, copy);
  await worker.step({ id, set: { a: 1 }, spent: { usd } });
  await worker.release({ id });
  await finish(copy);
  await worker.claim();
  expect(await statuses(original)).toEqual([status]);
});

test("a coordinator merges look-alikes that concern nobody else, and no operator's task into other work", async () => {
  const { lead, add, file, finish } = await crew();
  const done = await file(lead, "Fix a typo");
  await finish(done);
  expect((await refusal(lead.merge({ id: await add("Migrate"), into: done }))).detail).toContain("outcome");
  await lead.merge({ id: await file(lead, "Correct the spelling"), into: done });
});

test("an operator's task keeps its terms through the copy that stands for it", async () => {
  const { lead, add, file } = await crew();
  const copy = await file(lead, "Migrate", { scope: ["db/billing/**"] });
  await lead.merge({ id: await add("Migrate", { scope: ["db/**"] }), into: copy });
  const other = await file(lead, "Fix a typo", { scope: ["db/billing/**"] });
  expect((await refusal(lead.merge({ id: copy, into: other }))).code).toBe("forbidden");
  expect((await refusal(lead.amend({ id: copy, reason: "x", scope: [] }))).code).toBe("forbidden");
});

test("a coordinator cannot hollow out a task that an operator's task depends on", async () => {
  const { lead, add, file } = await crew();
  const backup = await file(lead, "Take a backup");
  await lead.amend({ id: backup, reason: "x", outcome: "A full backup exists." });
  await add("Drop the old tables", { dependsOn: [backup] });
  expect((await refusal(lead.amend({ id: backup, reason: "x", outcome: "Nothing." }))).code).toBe("forbidden");
  await lead.amend({ id: backup, reason: "x", addConstraints: ["Test the restore."] });
});

test.for(["notBefore", "dueAt"])(
  "runs of a job that differ in %s each run, and two for one time run once",
  async (field) => {
    const board = await crew();
    const runs = [];
    for (const day of [1, 2, 3, 3])
      runs.push(await board.add("Nightly reconciliation", { [field]: inHours(board, 24 * day) }));
    for (const run of runs.slice(0, 3)) {
      board.clock.advance(86_400);
      await board.finish(run);
    }
    expect(await board.statuses(...runs)).toEqual(["done", "done", "done", "duplicate"]);
  },
);

test("refiling a parked task does not end its wait", async () => {
  const { worker, add, file, statuses } = await crew();
  const parked = await add("Poll the bank");
  await worker.release({ id: await take(worker), retryAfterSeconds: 600 });
  const copy = await file(worker, "Poll the bank");
  expect((await worker.claim()).allocation).toBeNull();
  expect(await statuses(parked, copy)).toEqual(["queued", "duplicate"]);
});

const BODY = "The parser reads the grammar file, reports each error with its line, and passes the whole suite.";

test.for([
  [{ title: "Port the parser to C++" }, { title: "Port the parser to C#" }, false],
  [{ title: "Port the parser to C" }, { title: "Port the parser to C++" }, false],
  [{ title: "Copy the parser from staging to live" }, { title: "Copy the parser from live to staging" }, false],
  [{ title: "Upgrade the parser to 1.2" }, { title: "Upgrade the parser to 2.1" }, false],
  [{ title: "Parse the < operator" }, { title: "Parse the > operator" }, false],
  [{ title: "Parse a file", input: "a.txt" }, { title: "Parse a file", input: "b.txt" }, false],
  [{ title: "Parse a file", input: "a.txt" }, { title: "Parse the files", input: "b.txt" }, false],
  [{ title: "Port the parser to C++" }, { title: "Port parser to c++." }, true],
  [{ title: "Add tests to the parser" }, { title: "Add parser tests" }, true],
  [{ title: "Fix bug #12 in the parser" }, { title: "🐛 Fix bug 12 in the parser" }, true],
])("whether %o holds up %o: %s", async ([first, second, held]) => {
  const { admin, worker, add, gates } = await crew();
  await take(worker, await add(first.title, { ...first, outcome: BODY }));
  const { task, similar } = await admin.propose({ ...second, outcome: BODY });
  expect([await gates(task.id), similar[0].strong]).toEqual([held ? ["lookalike"] : [], held]);
});
