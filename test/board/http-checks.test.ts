import { expect, test } from "vitest";
import { newBoard, take } from "../support/board.ts";

const OWN = { "user-agent": "Muster" };

async function submitted(
  url,
  { httpHosts = ["store.test", "api.test:8443"], respond = () => new Response("ok"), secrets } = {},
) {
  const calls = [];
  const fetch = async (target, init) => {
    calls.push({ target, headers: Object.fromEntries(init.headers) });
    return respond(init);
  };
  const board = await newBoard({ policy: { httpHosts, verifySeconds: 600 }, services: { fetch }, secrets });
  await board.add("Work", { checks: [{ kind: "http", url }] });
  const worker = await board.agent("worker");
  return { board, calls, task: (await worker.submit({ id: await take(worker) })).task };
}

test.each([
  "https://other.test/store.test",
  "https://store.test.other.test/",
  "https://otherstore.test/",
  "https://sub.store.test/",
  "https://other.test\\@store.test/",
  "https://other.test/#@store.test",
  "https://api.test/",
  "https://api.test:8444/",
])("%s is not in httpHosts, so it is never fetched and the task escalates", async (url) => {
  const { calls, task } = await submitted(url);
  expect(calls).toEqual([]);
  expect(task.escalation).toMatchObject({ reason: "unverified", detail: expect.stringContaining("httpHosts") });
});

test("a host gets its own secret headers and no other's, and they show nowhere", async () => {
  const secrets = { MUSTER_HTTP_HEADERS: JSON.stringify({ "store.test": { "x-key": "hunter2" } }) };
  const respond = ({ headers }) => new Response(`you sent ${headers.get("x-key")}`, { status: 401 });
  const { board, calls, task } = await submitted("https://STORE.test/a", { secrets, respond });
  expect(calls).toEqual([{ target: "https://store.test/a", headers: { "x-key": "hunter2", ...OWN } }]);
  expect(JSON.stringify([task, await board.admin.listEvents()])).not.toContain("hunter2");
  expect((await submitted("https://api.test:8443/a", { secrets })).calls[0].headers).toEqual(OWN);
});

test("a check is tried again while the task is verifying, until it passes or time runs out", async () => {
  let status = 503;
  const respond = () => new Response("", { status });
  const passing = await submitted("https://store.test/", { respond });
  expect([passing.task.status, (await passing.board.admin.sweep()).probed]).toEqual(["verifying", 0]);
  status = 200;
  passing.board.clock.advance(5);
  await passing.board.admin.sweep();
  expect((await passing.board.task(1)).status).toBe("done");

  const { board } = await submitted("https://store.test/", { respond: () => Promise.reject(new Error("down")) });
  board.clock.advance(600);
  expect((await board.task(1)).escalation.detail).toContain("could not be read");
});

test.each([
  ["store.test", "http://store.test/", false],
  ["store.test", "http://store.test:443/", false],
  ["store.test:443", "http://store.test:443/", false],
  ["store.test:80", "http://store.test/", true],
  ["localhost", "http://localhost:9000/", true],
])("whether the secret headers of %s go unencrypted to %s: %s", async (host, url, sent) => {
  const secrets = { MUSTER_HTTP_HEADERS: JSON.stringify({ [host]: { "x-key": "hunter2" } }) };
  const { calls, task } = await submitted(url, { secrets, httpHosts: ["store.test", "localhost"] });
  expect(calls.map(({ headers }) => headers)).toEqual(sent ? [{ "x-key": "hunter2", ...OWN }] : []);
  expect(task.status).toBe(sent ? "done" : "escalated");
});

test("five tasks with fifty checks each are all read, past the cache and within Free's limits", async () => {
  let status = 503;
  const fetch = async (_url, { cache }) => new Response("", { status: cache === "no-store" ? status : 304 });
  const board = await newBoard({ policy: { httpHosts: ["store.test"] }, services: { fetch } });
  const worker = await board.agent("worker");
  const checks = Array.from({ length: 50 }, (_, n) => ({ kind: "http", url: `https://store.test/${n}` }));
  for (let n = 0; n < 5; n += 1)
    await worker.submit({ id: await take(worker, await board.add(`Work${n}`, { checks })) });
  status = 200;
  for (let sweeps = 0; sweeps < 15; sweeps += 1) {
    board.clock.advance(30);
    await board.admin.sweep();
  }
  expect((await board.admin.listTasks({ status: "done" })).tasks).toHaveLength(5);
});
