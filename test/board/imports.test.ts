import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../support/board.ts";

const source = (id) => ({ system: "beads", id });
const record = (id, fields = {}) => ({ source: source(id), title: `Title ${id}`, status: "queued", ...fields });
const head = async ({ admin }) => (await admin.listEvents({ limit: 1 })).head;

test("records keep their status and source, and each is whole in the log", async () => {
  const { admin, task } = await newBoard({ policy: { defaultChecks: [{ kind: "command", run: "make test" }] } });
  const statuses = ["done", "cancelled", "proposed", "queued"];
  const records = statuses.map((status) => record(status, { status, summary: "Shipped.", criteria: "It is fast." }));
  const { created, ids } = await admin.importTasks({ records });
  const tasks = await Promise.all(ids.map(task));

  expect(created).toBe(4);
  expect(tasks.map(({ status, source }) => [status, source.id])).toEqual(statuses.map((status) => [status, status]));
  expect(tasks.map(({ result }) => result)).toEqual([{ how: "imported", summary: "Shipped." }, null, null, null]);
  expect(tasks[3].contract.checks).toEqual([
    { id: "c1", kind: "command", run: "make test" },
    { id: "c2", kind: "review", criteria: "It is fast." },
  ]);
  const { events } = await admin.listEvents({ type: "task.proposed" });
  expect(events.map(({ data }) => data.task)).toEqual(tasks.map(({ waitingOn, etag, ...stored }) => stored));
});

test("sending records again, also at the same instant, adds and changes nothing", async () => {
  const board = await newBoard();
  const records = [record("a"), record("b", { dependsOn: ["a"] })];
  const replies = await Promise.all([1, 2, 3, 4].map(() => board.admin.importTasks({ records })));
  expect(replies.map(({ created }) => created).sort()).toEqual([0, 0, 0, 2]);

  const before = await head(board);
  const again = await board.admin.importTasks({ records: [record("a", { title: "Renamed", status: "done" })] });
  expect(again).toEqual({ created: 0, existing: 1, ids: [replies[0].ids[0]] });
  expect(await head(board)).toBe(before);
  const first = await board.admin.listImports({ system: "beads", limit: 1 });
  const second = await board.admin.listImports({ system: "beads", page: first.nextPage });
  expect([...first.imports, ...second.imports].map(({ title }) => title)).toEqual(["Title a", "Title b"]);
  expect(
    (await board.admin.importTasks({ records: [{ ...records[0], source: { system: "csv", id: "a" } }] })).created,
  ).toBe(1);
});

test("edges reach earlier batches, later records of one batch and tasks by id", async () => {
  const { admin, add, task, gates } = await newBoard();
  const native = await add("Written on the board");
  const [a] = (await admin.importTasks({ records: [record("a")] })).ids;
  const [b, c] = (
    await admin.importTasks({ records: [record("b", { parent: "c", dependsOn: ["a", native] }), record("c")] })
  ).ids;
  expect(await task(b)).toMatchObject({ parent: c, dependsOn: [a, native] });
  expect([await gates(b), await gates(c)]).toEqual([["dependency", "dependency"], ["children"]]);
});

test("a held parent is not handed out before its children arrive", async () => {
  const { admin, agent, task, gates } = await newBoard();
  const worker = await agent("worker");
  const [epic, parked] = (
    await admin.importTasks({
      records: [record("epic", { hold: true }), record("parked", { status: "proposed", hold: true })],
    })
  ).ids;
  await admin.importTasks({ records: [record("epic", { hold: true })] });
  expect((await worker.claim({})).allocation).toBeNull();

  const [child] = (await admin.importTasks({ records: [record("child", { parent: "epic" })] })).ids;
  await admin.importTasks({ records: [record("epic"), record("parked")] });
  expect(await gates(epic)).toEqual(["children"]);
  expect((await task(parked)).status).toBe("proposed");
  expect((await worker.claim({})).allocation.taskId).toBe(child);
});

test.each([
  ["cycle", undefined, [record("x", { dependsOn: ["y"] }), record("y", { dependsOn: ["x"] })]],
  ["cycle", undefined, [record("x", { parent: "x", status: "done" })]],
  ["cycle", undefined, [record("x", { parent: "open", dependsOn: ["after"] })]],
  ["not_found", "records.1.dependsOn", [record("x"), record("y", { dependsOn: ["nowhere"] })]],
  ["not_found", "records.0.parent", [record("x", { parent: 999, status: "done" })]],
  ["invalid", "records.1.source", [record("x"), record("x")]],
  ["invalid", "records.0.status", [record("x", { status: "active" })]],
  ["wrong_status", "records.0.parent", [record("x", { parent: "closed" })]],
])("a batch is refused whole with %s at %s", async (code, field, records) => {
  const board = await newBoard();
  await board.admin.importTasks({
    records: [record("open"), record("after", { dependsOn: ["open"] }), record("closed", { status: "done" })],
  });
  const before = await head(board);
  const problem = await refusal(board.admin.importTasks({ records }));
  expect([problem.code, problem.field]).toEqual([code, field]);
  expect(await head(board)).toBe(before);
});

test("a batch or a plan is refused when an edge between its own tasks closes a cycle through their parents", async () => {
  const { admin, add } = await newBoard();
  const first = await add("First");
  const last = await add("Last", { dependsOn: [await add("Between", { dependsOn: [first] })] });
  const [x, y] = [{ parent: first, dependsOn: ["y"] }, { parent: last }];
  expect((await refusal(admin.importTasks({ records: [record("x", x), record("y", y)] }))).code).toBe("cycle");
  expect(
    (
      await refusal(
        admin.plan({
          tasks: [
            { title: "X", ...x },
            { title: "Y", ref: "y", ...y },
          ],
        }),
      )
    ).code,
  ).toBe("cycle");
});

test("two batches at once cannot close a cycle between them", async () => {
  const { admin } = await newBoard();
  await admin.importTasks({ records: [record("p"), record("q")] });
  const outcomes = await Promise.allSettled([
    admin.importTasks({ records: [record("x", { parent: "p", dependsOn: ["q"] })] }),
    admin.importTasks({ records: [record("y", { parent: "q", dependsOn: ["p"] })] }),
  ]);
  expect(outcomes.map(({ reason }) => reason?.code ?? "taken").sort()).toEqual(["cycle", "taken"]);
});

test("a record imported as done is nobody's twin", async () => {
  const { admin, agent } = await newBoard();
  const same = { title: "Rotate the keys", dedupKey: "keys" };
  const { ids } = await admin.importTasks({
    records: [record("new", same), record("old", { ...same, status: "done" })],
  });
  await take(await agent("worker"), ids[0]);
});

test("an original reads back part by part, and is stored once", async () => {
  const { admin, add } = await newBoard();
  const part = (part, text) => ({ source: source("a"), part, text });
  const [id] = (await admin.importTasks({ records: [record("a")], originals: [part(0, "one")] })).ids;
  await admin.importTasks({ records: [], originals: [part(0, "changed"), part(1, "two")] });
  const first = await admin.getOriginal({ id });
  expect([first.text, await admin.getOriginal({ id, page: first.nextPage })]).toEqual([
    "one",
    { text: "two", nextPage: null },
  ]);
  expect((await refusal(admin.getOriginal({ id: await add("Native") }))).code).toBe("not_found");
});

test("a source id counts within its project, and its task gets that project's checks", async () => {
  const { admin, task } = await newBoard();
  await admin.putProject({ name: "shop", defaultChecks: [{ kind: "command", run: "make test" }] });
  const records = [record("a"), record("b", { dependsOn: ["a"] })];
  await admin.importTasks({ records });
  const { created, ids } = await admin.importTasks({ project: "shop", records });
  expect(created).toBe(2);
  expect(await task(ids[1])).toMatchObject({
    project: "shop",
    dependsOn: [ids[0]],
    contract: { checks: [{ run: "make test" }] },
  });
  expect((await admin.importTasks({ project: "shop", records })).ids).toEqual(ids);
  const { imports } = await admin.listImports({ system: "beads", project: "shop" });
  expect(imports.map(({ listing }) => listing.dependsOn)).toEqual([[], [ids[0]]]);
});

test("a task may take a free source id, and none that is in use or in another project", async () => {
  const { admin, task } = await newBoard();
  const [taskId] = (await admin.importTasks({ records: [record("a"), record("b")] })).ids;
  const rename = (sourceId, project) => admin.updateImports({ project, updates: [{ taskId, sourceId }] });
  expect([(await refusal(rename("b"))).code, (await refusal(rename("c", "shop"))).code]).toEqual([
    "invalid",
    "not_found",
  ]);
  await rename("c");
  expect([(await task(taskId)).source.id, (await admin.importTasks({ records: [record("c")] })).ids]).toEqual([
    "c",
    [taskId],
  ]);
});

test("a list can finish only an imported task with no open children, which is then nobody's twin", async () => {
  const board = await newBoard();
  const { admin, add, task } = board;
  const records = [record("p"), record("c", { parent: "p" }), record("a", { title: "Sweep" })];
  const [parent, , sweep] = (await admin.importTasks({ records })).ids;
  const twin = await add("Sweep");
  const finish = (id) => admin.setImportStatus({ id, status: "done" });
  expect([(await refusal(finish(parent))).code, (await refusal(finish(twin))).code]).toEqual([
    "wrong_status",
    "invalid",
  ]);
  expect((await finish(sweep)).task.result).toEqual({ how: "imported", summary: null });
  await (await board.agent("worker")).claim({ taskId: twin });
  expect((await task(twin)).status).toBe("active");
});
