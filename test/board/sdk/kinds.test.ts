import { expect, test } from "vitest";
import * as z from "zod";
import { defineTask } from "../../../client/sdk/index.ts";
import { newBoard } from "../../support/board.ts";

const square = defineTask({
  name: "square",
  input: z.object({ n: z.int(), unit: z.string().default("m") }),
  state: z.object({ tried: z.int(), by: z.email() }),
  output: z.object({ area: z.int(), by: z.email().optional(), notes: z.string().optional() }),
  checks: [],
});

async function setUp() {
  const board = await newBoard({ policy: { allowSelfAttested: true, approval: "none" } });
  const worker = await board.agent("worker");
  const errors = [];
  const work = (handlers) =>
    worker.work(handlers, { exitWhenIdle: true, onError: (error) => errors.push(error.message) });
  const add = async (task) => (await board.admin.propose(task)).task.id;
  return { board, worker, errors, work, add };
}

test("a handler gets its kind's tasks alone, parsed, and the board checks the output too", async () => {
  const { board, worker, errors, work, add } = await setUp();
  const [plain, typed] = [await board.add("Untyped"), await add(square.task({ n: 3 }))];
  await work([
    square.handle(async (job) => {
      await job.step({ set: { tried: 1 } });
      await expect(job.step({ set: { by: "nobody" } })).rejects.toThrow("state.by");
      expect([job.input, job.state]).toEqual([{ n: 3, unit: "m" }, { tried: 1 }]);
      return { area: 9 };
    }),
  ]);
  expect(errors).toEqual([]);
  expect(await board.task(typed)).toMatchObject({ status: "done", output: { area: 9 } });
  expect((await board.task(plain)).status).toBe("queued");

  const { allocation } = await worker.claim({ taskId: await add(square.task({ n: 4 })) });
  const { checks } = await worker.submit({ id: allocation.id, output: { area: "large" } });
  expect(checks).toMatchObject([{ kind: "output", result: "fail" }]);
});

test("a kind that names no checks has the board's defaults, and its own gain the output check", () => {
  const kind = defineTask({ name: "n", output: z.int() });
  expect(kind.task(null).checks).toBeUndefined();
  expect(kind.task(null, { checks: [{ kind: "review" }] }).checks).toMatchObject([
    { kind: "review" },
    { kind: "output" },
  ]);
});

test("a wrong input is refused when filed, and goes to an operator when filed by hand", async () => {
  const { board, work } = await setUp();
  expect(() => square.task({ n: "3" })).toThrow("input.n");
  const id = await board.add("By hand", { labels: ["task:square"], input: { n: "3" } });
  await work([square.handle(() => ({ area: 0 }))]);
  expect((await board.task(id)).escalation.detail).toContain("input.n");
});

test.each([
  [{ area: 1, by: "nobody" }, "output.by"],
  [undefined, "output does not fit"],
  [{ area: Number.NaN }, '"area" is NaN'],
  [{ area: 1, more: new Map() }, '"more" is a Map'],
])("an output of %o is never submitted, and the handoff says why", async (output, words) => {
  const { board, work, add } = await setUp();
  const id = await add(square.task({ n: 1 }, { budget: { attempts: 1 } }));
  await work([square.handle(() => output)]);
  expect(await board.task(id)).toMatchObject({ output: null, handoff: expect.stringContaining(words) });
});

test("a parent is called again with its children's results, failed ones too, however large", async () => {
  const { board, errors, work, add } = await setUp();
  const sum = defineTask({ name: "sum", output: z.int(), checks: [] });
  const parent = await add(sum.task(null, { labels: ["eu"], priority: 1 }));
  let results;
  const summing = sum.handle(async (job) => {
    if (job.brief.children.length === 0)
      return job.spawn([...Array.from({ length: 18 }, (_, n) => square.task({ n })), { title: "Ask around" }]);
    expect(job.brief.children.some(({ omitted }) => omitted)).toBe(true);
    results = { squares: await job.results(square), all: await job.results() };
    return results.squares.reduce((total, { output }) => total + output.area, 0);
  });
  await work([summing]);
  const children = await Array.fromAsync(board.admin.iterate("listTasks", { parent, limit: 7 }));
  expect(children.map(({ labels }) => labels.toSorted())).toEqual([...Array(18).fill(["eu", "task:square"]), ["eu"]]);
  await board.admin.cancel({ id: children.at(-1).id, reason: "Nobody knows." });
  await work([square.handle(({ input }) => ({ area: input.n ** 2, notes: "x".repeat(62_000) }))]);
  await work([summing]);
  expect(errors).toEqual([]);
  expect(await board.task(parent)).toMatchObject({ status: "done", output: 1785 });
  expect(results.squares.every(({ output }) => output.notes.length === 62_000)).toBe(true);
  expect(results.all.at(-1)).toMatchObject({ title: "Ask around", status: "cancelled" });
});

test("one loop serves several kinds, by priority", async () => {
  const { board, work, add } = await setUp();
  const shout = defineTask({ name: "shout", input: z.string(), output: z.string(), checks: [] });
  const ids = [
    await add(square.task({ n: 2 })),
    await board.add("Untyped"),
    await add(shout.task("hi", { priority: 0 })),
  ];
  await work([
    square.handle(({ input }) => ({ area: input.n ** 2 })),
    shout.handle(({ input }) => input.toUpperCase()),
  ]);
  const { events } = await board.admin.listEvents({ after: 0, type: "task.done" });
  expect(events.map(({ taskId }) => taskId)).toEqual([ids[2], ids[0]]);
  expect((await board.task(ids[2])).output).toBe("HI");
});
