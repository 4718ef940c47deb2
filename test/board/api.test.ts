import { expect, test } from "vitest";
import { operations } from "../../client/sdk/index.ts";
import { newBoard, refusal, take } from "../support/board.ts";

const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);
const task = (fields) => JSON.stringify({ title: "Work", ...fields });

test("bad input gets a problem document that names the field, and changes nothing", async () => {
  const board = await newBoard();
  const cases = [
    ["{}", "invalid", "title"],
    ['{"title":', "invalid", "body"],
    ["[]", "invalid", "body"],
    [task({ title: " " }), "invalid", "title"],
    [task({ priority: 5 }), "invalid", "priority"],
    [task({ notBefore: "tomorrow" }), "invalid", "notBefore"],
    [task({ budget: { step: 1 } }), "invalid", "budget.step"],
    [task({ checks: [] }), "invalid", "checks"],
    [task({ checks: [{ kind: "fact", key: "k", op: "in", value: 1 }] }), "invalid", "checks.0.value"],
    [task({ checks: [{ kind: "fact", key: "{tsak}", value: 1 }] }), "invalid", "checks.0.key"],
    [task({ scope: ["../up"] }), "invalid", "scope.0"],
    [task({ dependsOn: [7] }), "not_found", "dependsOn"],
    [task({ parent: 7 }), "not_found", "parent"],
    [task({ assignee: "nobody" }), "not_found", "assignee"],
    [task({ title: "t".repeat(501) }), "over_limit", "title"],
    [task({ outcome: "o".repeat(64_001) }), "over_limit", "outcome"],
    [task({ constraints: ["a".repeat(3_001), "b".repeat(3_000)] }), "over_limit", "constraints"],
    [task({ dependsOn: Array.from({ length: 201 }, (_, n) => n + 1) }), "over_limit", "dependsOn"],
    [task({ labels: nested(40) }), "over_limit", expect.stringMatching(/^labels/)],
    [task({ outcome: "o".repeat(1_100_000) }), "too_large", "body"],
  ];
  const headers = { authorization: "Bearer admin-token" };
  for (const [body, code, field] of cases) {
    const response = await board.fetch("/v1/tasks", { method: "POST", headers, body });
    expect(response.headers.get("content-type")).toBe("application/problem+json");
    expect(await response.json(), body.slice(0, 90)).toMatchObject({
      code,
      field,
      status: response.status,
      hint: expect.any(String),
    });
  }
  expect((await board.admin.listEvents()).head).toBe(0);
  expect(await board.add("First")).toBe(1);
});

test("an unknown field is refused, naming the nearest known one", async () => {
  const board = await newBoard();
  const problem = await refusal(board.admin.propose({ title: "Work", constraint: ["Be careful."] }));
  expect([problem.field, problem.detail]).toEqual(["constraint", expect.stringContaining("constraints")]);
  expect((await refusal(board.admin.listTasks({ state: "done" }))).detail).toContain("status");
});

test("state is refused past 64 KB, and users' text reads back as it was sent", async () => {
  const board = await newBoard();
  const text = `'); drop table tasks; -- "%_\\ \u2028 😀 ?1 $x`;
  const labels = [text.replace("\u2028", "")];
  const taskId = await board.add(text, { labels, constraints: [text], dedupKey: text });
  const worker = await board.agent("worker");
  const id = await take(worker, undefined, { labels });
  const state = { [text]: text, constructor: { n: 1e21, f: 0.1, s: "1" } };
  await worker.step({ id, set: state });
  expect((await refusal(worker.step({ id, set: { big: "é".repeat(33_000) } }))).code).toBe("over_limit");
  const stored = await board.task(taskId);
  expect([stored.title, stored.dedupKey, stored.state]).toEqual([text, text, state]);
});

test("a write that is sent again, even at the same instant, happens once for 24 hours", async () => {
  const board = await newBoard();
  const propose = (title, agent = board.admin) => agent.propose({ title }, { idempotencyKey: "k" });
  const replies = await Promise.all([1, 2, 3, 4].map(() => propose("Work")));
  expect(new Set(replies.map((reply) => JSON.stringify(reply))).size).toBe(1);
  expect((await refusal(propose("Other"))).code).toBe("idempotency_mismatch");
  await propose("Theirs", await board.agent("operator"));
  board.clock.advance(86_401);
  await propose("Other");
  expect((await board.admin.listTasks()).tasks.map(({ title }) => title)).toEqual(["Work", "Theirs", "Other"]);
});

test("a claim that is sent again gets the same allocation, with a fresh brief", async () => {
  const board = await newBoard();
  const id = await board.add("Work");
  const worker = await board.agent("worker");
  const first = await worker.claim({}, { idempotencyKey: "k" });
  await board.admin.amend({ id, reason: "x", addConstraints: ["New."] });
  const again = await worker.claim({}, { idempotencyKey: "k" });
  expect([again.allocation.id, again.brief.constraints]).toEqual([first.allocation.id, ["New."]]);
});

test("the OpenAPI document needs no token, has every operation, and all its references resolve", async () => {
  const board = await newBoard();
  const text = await (await board.fetch("/openapi.json")).text();
  const document = JSON.parse(text);
  for (const [name, { method, path }] of Object.entries(operations))
    expect(document.paths[path][method.toLowerCase()].operationId).toBe(name);
  const references = [...text.matchAll(/"\$ref":"#\/([^"]*)"/g)].map(([, path]) => path);
  expect(references).not.toEqual([]);
  for (const path of new Set(references))
    expect(
      path.split("/").reduce((node, key) => node?.[key], document),
      path,
    ).toBeDefined();
});
