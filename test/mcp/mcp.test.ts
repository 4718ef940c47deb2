import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startBoard } from "../../client/local/server.ts";
import { createClient, LIMITS, operations } from "../../client/sdk/index.ts";
import { ROLES } from "../../worker/protocol/agents.ts";

let board;
let admin;
let agents = 0;

beforeAll(async () => {
  board = await startBoard();
  admin = createClient({ url: board.url, token: board.adminToken });
});
afterAll(() => board.stop());

async function newAgent(role) {
  agents += 1;
  const { agent, token } = await admin.createAgent({ name: `${role}${agents}`, role });
  return { name: agent.name, token };
}

function post(token, body, headers = {}) {
  return fetch(`${board.url}/mcp`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

describe.each([
  ["2026-07-28", { pin: "2026-07-28" }],
  ["2025-11-25", "legacy"],
])("a client of revision %s", (revision, mode) => {
  async function connect(agent, send = fetch) {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const requestInit = { headers: { authorization: `Bearer ${agent.token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", board.url), { requestInit, fetch: send }));
    onTestFinished(() => client.close());
    const attempt = async (name, input = {}) => {
      const keyed = operations[name]?.method === "POST" ? { idempotencyKey: crypto.randomUUID(), ...input } : input;
      const { content, structuredContent, isError } = await client.callTool({ name, arguments: keyed });
      return { ...structuredContent, shown: content[0].text, isError };
    };
    const call = async (name, input) => {
      const result = await attempt(name, input);
      expect(result.isError, result.shown).toBeFalsy();
      return result;
    };
    return { ...agent, client, attempt, call };
  }
  const join = async (role, send) => connect(await newAgent(role), send);

  async function holding(fields = {}, send = fetch) {
    const worker = await join("worker", send);
    const { task } = await admin.propose({ title: crypto.randomUUID(), ...fields });
    const { allocation } = await worker.call("claim", { taskId: task.id });
    return { worker, id: allocation.id, task: async () => (await admin.getTask({ id: task.id })).task };
  }

  test("takes tasks from proposal to done, and resumes with nothing but a token", async () => {
    const [coordinator, first, verifier] = [await join("coordinator"), await join("worker"), await join("verifier")];
    expect(first.client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(first.client.getInstructions()).toContain("Your role is worker");
    const labels = [revision];
    const proposed = await first.call("propose", {
      title: `Parse ${revision}`,
      constraints: ["Keep the API."],
      labels,
    });
    expect(proposed.shown).toContain("awaits approval");
    const taskId = proposed.task.id;
    expect((await first.call("claim", { taskId })).waitingOn).toMatchObject([{ gate: "approval" }]);
    expect((await coordinator.call("resume")).shown).toContain(`proposal, task ${taskId}`);
    await coordinator.call("approve", { id: taskId });
    const planned = await coordinator.call("plan", {
      tasks: [{ title: `Ship ${revision}`, dependsOn: [taskId], labels }],
    });

    for (const id of [taskId, planned.tasks[0].id]) {
      const claimed = await first.call("claim", { labels });
      expect(claimed.shown).toMatch(new RegExp(`^# Task ${id}: .*\nAllocation ${claimed.allocation.id}`));
      await first.call("step", { id: claimed.allocation.id, set: { reached: "half way" } });

      const worker = await connect({ token: first.token });
      const resumed = await worker.call("resume");
      expect(resumed.text).toContain('{"reached":"half way"}');
      const submitted = await worker.call("submit", { id: resumed.allocations[0].allocation.id, summary: "Built." });
      expect(submitted.advice).toContain(`Task ${id} is verifying`);

      const { allocation } = await verifier.call("claim", { labels });
      const results = [{ checkId: "c1", result: "pass", evidence: "Read it." }];
      expect((await verifier.call("verdict", { id: allocation.id, results })).task.status).toBe("done");
    }
    const { task } = await coordinator.call("getTask", { id: taskId });
    expect(task).toMatchObject({ status: "done", contract: { constraints: ["Keep the API."] } });
  });

  test("writes once when a call's answer is lost and it is resent under a new id", async () => {
    const ids = [];
    const { worker, id, task } = await holding({}, async (url, init) => {
      const response = await fetch(url, init);
      const message = JSON.parse(init?.body ?? "{}");
      if (message.params?.name === "step" && ids.push(message.id) === 1) throw new TypeError("connection reset");
      return response;
    });
    const step = { id, set: { n: 1 }, spent: { usd: 0.25 }, idempotencyKey: "k1" };
    await expect(worker.call("step", step)).rejects.toThrow("connection reset");
    const resent = await worker.call("step", step);
    expect(ids[1]).not.toBe(ids[0]);
    expect(resent).toMatchObject({ progress: true, directive: "continue" });
    expect(resent.advice).toContain("nothing was written");
    expect((await task()).spent).toMatchObject({ steps: 1, usd: 0.25 });
  });

  test("counts two identical steps as two, and teaches the way out of the no-op", async () => {
    const { worker, id, task } = await holding({ constraints: ["Never push."] });
    await worker.call("step", { id, set: { n: 1 } });
    expect((await worker.call("step", { id, set: { n: 1 } })).shown).toContain("Call reread now");
    expect((await task()).spent.steps).toBe(2);
    const refused = await worker.attempt("submit", { id });
    expect(refused).toMatchObject({ isError: true, code: "reread_required" });
    expect(refused.shown).toContain("Next: Call reread");
    expect((await worker.call("reread", { id })).shown).toContain("> Never push.");
    expect((await worker.call("step", { id, set: { n: 2 } })).directive).toBe("continue");
  });

  test("says that a claim replayed from an old key holds nothing", async () => {
    const worker = await join("worker");
    const claim = { taskId: (await admin.propose({ title: crypto.randomUUID() })).task.id, idempotencyKey: "claim-1" };
    const { allocation } = await worker.call("claim", claim);
    await worker.call("release", { id: allocation.id });
    expect((await worker.call("claim", claim)).advice).toContain(`Allocation ${allocation.id} has ended`);
  });

  test("returns refusals as tool errors that say what to do next", async () => {
    const { worker, id } = await holding({ scope: [`${revision}/**`] });
    await worker.call("step", { id, set: { n: 1 }, idempotencyKey: "used" });
    for (const [name, input, words] of [
      ["step", { id, changed: ["elsewhere.ts"] }, "escalate to ask for a wider scope"],
      ["step", { id, idempotencyKey: "used" }, "Next: Use a new idempotencyKey"],
      ["step", { id, idempotencyKey: 7 }, "idempotencyKey: use a string"],
      ["step", { id, idempotencyKey: "" }, "idempotencyKey: use 1 to 255"],
      ["propose", { title: "T", constraint: ["x"] }, "The nearest known one is constraints"],
      ["claim", {}, "Next: Call resume"],
      ["approve", { id: 1 }, "Refused (forbidden)"],
      ["claim", { waitSeconds: 60 }, "waitSeconds: use a number of at most 50."],
      ["step", { id: 0 }, "id: use a number above 0."],
      ["step", { id, set: "{}" }, "set: use an object."],
      ["propose", { title: null }, "title: use a string, not null."],
      ["propose", { title: "T", notBefore: "today" }, "notBefore: use an ISO 8601 time"],
      ["submit", { id: 1e6 }, "Next: Pass the allocation's id, not the task's."],
    ]) {
      expect(await worker.attempt(name, input)).toMatchObject({ isError: true, shown: expect.stringContaining(words) });
    }
  });

  test("tells of unread mail until the inbox is read", async () => {
    const { worker, id } = await holding();
    await admin.sendMessage({ to: worker.name, kind: "fyi", body: "The schema moved." });
    expect((await worker.call("heartbeat", { id })).advice).toContain("1 unread message(s): call inbox");
    const read = await worker.call("inbox");
    expect(read.text).toContain("> The schema moved.");
    expect(read.advice).toContain(`handledThrough ${read.messages[0].id}`);
    expect((await worker.call("heartbeat", { id })).advice).toBeUndefined();
  });

  test("tells a runner's agent to exit when its submit is deferred", async () => {
    const worker = await join("worker");
    const taskId = (await admin.propose({ title: crypto.randomUUID() })).task.id;
    const { allocation } = await worker.call("claim", { taskId, supervised: true });
    expect((await worker.call("submit", { id: allocation.id })).advice).toContain("End your run now");
  });

  test("tells an agent that asks to continue whether a runner will start it again", async () => {
    const { worker, id, task } = await holding();
    expect((await worker.call("continue", { id })).advice).toContain("nothing will start you again");
    await worker.call("release", { id });
    const { allocation } = await worker.call("claim", { taskId: (await task()).id, supervised: true });
    expect((await worker.call("continue", { id: allocation.id })).advice).toContain("End your run now");
  });

  test("wakes a waiting claim", async () => {
    const labels = [crypto.randomUUID()];
    const waiting = (await join("worker")).call("claim", { labels, waitSeconds: LIMITS.waitSeconds });
    const { task } = await admin.propose({ title: crypto.randomUUID(), labels });
    expect((await waiting).allocation.taskId).toBe(task.id);
  });

  test.each(ROLES)("shows a %s exactly the tools that the table gives it", async (role) => {
    const { tools } = await (await join(role)).client.listTools();
    const given = Object.entries(operations).filter(
      ([, { roles, mcp = roles }]) => roles.includes(role) && mcp !== false && mcp.includes(role),
    );
    expect(tools.map(({ name }) => name)).toEqual(given.map(([name]) => name));
    for (const { name, inputSchema } of tools) {
      const { input, method } = operations[name];
      const key = method === "POST" ? ["idempotencyKey"] : [];
      const required = Object.keys(input.shape).filter((field) => input.shape[field].type !== "optional");
      const matched = "ifMatch" in input.shape && role !== "reporter" ? ["ifMatch"] : [];
      expect(inputSchema.required ?? [], name).toEqual([...required, ...matched, ...key]);
      const listed = Object.keys(inputSchema.properties);
      expect(listed, name).toEqual(expect.arrayContaining(inputSchema.required ?? []));
      expect([...Object.keys(input.shape), ...key], name).toEqual(expect.arrayContaining(listed));
      // Cursor and Gemini refuse a tool that has a list of types.
      expect(JSON.stringify(inputSchema), name).not.toContain('"type":[');
    }
  });

  test("leads a model that has read nothing else through a note, a question and a fan-out", async () => {
    const { worker, id, task } = await holding();
    expect((await worker.call("step", { id, note: "Thinking.", set: null })).advice).toContain("a new value in `set`");
    await worker.call("reread", { id });
    await worker.call("escalate", { id, question: { text: "Where?", options: ["eu", "us"], recommendation: null } });

    const lead = await join("coordinator");
    const { id: taskId } = await task();
    const { items, advice } = await lead.call("attention", { limit: 200 });
    const item = items.find((one) => one.taskId === taskId);
    expect(item.question.options).toEqual(["eu", "us"]);
    expect(advice).toContain("the answer as guidance");
    await lead.call("resolve", { id: taskId, action: "retry", reason: "In eu, please.", ifMatch: item.etag });

    const again = await worker.call("claim", { taskId });
    expect(again.shown).toContain("In eu, please.");
    const spawned = await worker.call("spawn", { id: again.allocation.id, tasks: [{ title: crypto.randomUUID() }] });
    expect(spawned.advice).toContain("They await approval. Do not wait for them.");
  });

  test("keeps a worker's whole tool list under 9,000 bytes", async () => {
    const listed = await (await join("worker")).client.listTools();
    expect(listed.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["claim", "step", "submit", "resume"]));
    expect(Buffer.byteLength(JSON.stringify(listed))).toBeLessThan(9_000);
  });

  test("has no tool that would put a token in a transcript", async () => {
    const operator = await connect({ token: board.adminToken });
    for (const name of ["createAgent", "rotateToken", "constructor"])
      await expect(operator.attempt(name, { name: "x" })).rejects.toThrow(/no such tool. Yours are .*approve/);
  });

  test("answers 401 as soon as a token is revoked", async () => {
    const worker = await join("worker");
    await admin.revokeAgent({ name: worker.name });
    await expect(worker.attempt("resume")).rejects.toThrow(/401|unauthenticated/i);
    await expect(connect(worker)).rejects.toThrow(/401|unauthenticated/i);
  });
});

describe("the endpoint", () => {
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const resume = { ...list, method: "tools/call", params: { name: "resume" } };

  test("needs a current token", async () => {
    for (const token of [undefined, "mst_unknown"])
      for (const message of [list, resume]) expect((await post(token, message)).status).toBe(401);
  });

  test("refuses pages of other origins", async () => {
    for (const origin of ["https://elsewhere.example", "null"])
      expect((await post(board.adminToken, list, { origin })).status).toBe(403);
    expect((await post(board.adminToken, list, { origin: board.url })).status).toBe(200);
  });

  test("takes one bounded JSON-RPC message, by POST", async () => {
    const status = async (body) => (await post(board.adminToken, body)).status;
    expect(await status({ ...list, pad: "x".repeat(LIMITS.bodyBytes) })).toBe(413);
    for (const body of ["{", "null", "7", "{}", [list, list]]) expect(await status(body)).toBe(400);
    const headers = { authorization: `Bearer ${board.adminToken}` };
    expect((await fetch(`${board.url}/mcp`, { headers })).status).toBe(405);
  });

  test.each([
    ["JSON too deep", `{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`, "over_limit"],
    ["a __proto__ key", '{"__proto__":1}', "invalid"],
  ])("refuses %s as the API does", async (_, set, code) => {
    const body = JSON.stringify({ ...resume, params: { name: "step", arguments: { id: 1, set: "SET" } } });
    const response = await post((await newAgent("worker")).token, body.replace('"SET"', set));
    expect((await response.json()).result).toMatchObject({ isError: true, structuredContent: { code } });
  });
});
