import { expect, test } from "vitest";
import { newBoard, refusal, take } from "../../support/board.ts";

test("a null for an optional field counts as absent, at any depth, and stays where it means something", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const checks = [{ kind: "review", id: null, criteria: null }];
  const sent = { title: "A", outcome: null, labels: null, budget: { steps: 5, usd: null }, checks, input: { a: null } };
  const [task] = (await board.admin.plan({ tasks: [{ ...sent, assignee: worker.name }] })).tasks;
  expect(task.contract).toMatchObject({
    outcome: "A",
    checks: [{ id: "c1" }],
    input: { a: null },
    budget: { steps: 5 },
  });
  const amended = await board.admin.amend({ id: task.id, reason: "Anyone.", assignee: null, title: null });
  expect(amended.task).toMatchObject({ assignee: null, title: "A" });
  expect((await board.admin.listTasks({ status: null })).tasks).toHaveLength(1);
  expect((await refusal(board.admin.propose({ title: null }))).field).toBe("title");
  expect((await refusal(board.admin.propose({ title: "A", lables: null }))).field).toBe("lables");
});

test("an integer that a double cannot hold is refused wherever it is written, and other numbers are not", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  // A run of refused calls counts as no-ops.
  const id = await take(worker, await board.add("Count", { budget: { noops: 20 } }));
  const { effect } = await worker.requestEffect({ id, target: "mail:send" });
  const post = async (path, body) => {
    const headers = { authorization: `Bearer ${worker.token}` };
    return (await board.fetch(path, { method: "POST", headers, body })).json();
  };
  const writes = [
    ["/v1/tasks", '{"title":"a","input":{"n":#}}'],
    [`/v1/allocations/${id}/steps`, '{"set":{"n":#}}'],
    [`/v1/effects/${effect.id}/settle`, '{"happened":true,"result":{"n":#}}'],
    [`/v1/allocations/${id}/submit`, '{"output":{"n":#}}'],
  ];
  for (const [path, body] of writes) {
    for (const integer of ["9007199254740993", "-1152921504606846976", "1".repeat(39)])
      expect((await post(path, body.replace("#", integer))).detail, path).toMatch(/n: .*Send it as a string/);
  }
  const exact = `[9007199254740991,6.02e23,0.${"1".repeat(30)},"${"1".repeat(39)}"]`;
  const { task } = await post(`/v1/allocations/${id}/submit`, `{"output":${exact}}`);
  expect(task.output).toEqual(JSON.parse(exact));
});
