import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../../client/sdk/index.ts";
import { prose } from "./prose.ts";
import { withSplitBoard } from "./split-board.ts";
import { median, report } from "./timing.ts";

const [WARM_UPS, BATCHES, REQUESTS] = [4, 5, 50];
const TARGET_MS = 5;
const FREE_MS = 10;
const FRESH_STARTS = 5;
/** V8 goes on collecting for a moment after an isolate has started. */
const SETTLE_MS = 200;
const CHECKS = [{ kind: "state", key: "ok", value: true }];
const MODERN = "2026-07-28";
const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

async function rpc(url, token, revision, method, params = {}) {
  const modern = revision === MODERN;
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": revision,
      ...(modern && { "mcp-method": method, ...(params.name && { "mcp-name": params.name }) }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: modern ? { ...params, _meta: ENVELOPE } : params }),
  });
  const reply = await response.json();
  if (!reply.result || reply.result.isError) throw new Error(`${method} failed: ${JSON.stringify(reply)}`);
  return reply.result;
}

async function setUp(url, adminToken) {
  const admin = createClient({ url, token: adminToken });
  await admin.updatePolicy({
    requestsPerMinute: 1e6,
    mutationsPerHour: 1e6,
    allocationsPerAgent: 100,
    allowSelfAttested: true,
  });
  return { admin, token: (await admin.createAgent({ name: "worker", role: "worker" })).token };
}

async function measure({ url, adminToken, cpuMs }) {
  const { admin, token } = await setUp(url, adminToken);
  const worker = createClient({ url, token });
  const [text, ids] = [prose(5), []];
  const step = (n) => ({ id: ids[n], set: { ok: true, n: Math.random() } });
  const mcpStep = (revision) => (n) =>
    rpc(url, token, revision, "tools/call", {
      name: "step",
      arguments: { ...step(n), idempotencyKey: crypto.randomUUID() },
    });
  const calls = {
    "propose, 7 words": () => admin.propose({ title: text.title(), checks: CHECKS, priority: 4 }),
    "propose, 87 words": () => admin.propose({ title: text.title(), outcome: text.outcome(), checks: CHECKS }),
    claim: async (n) => ids.splice(n, 1, (await worker.claim()).allocation.id),
    heartbeat: (n) => worker.heartbeat({ id: ids[n] }),
    step: (n) => worker.step(step(n)),
    [`MCP step, ${MODERN}`]: mcpStep(MODERN),
    "MCP step, 2025-11-25": mcpStep("2025-11-25"),
    "MCP tools/list": () => rpc(url, token, MODERN, "tools/list"),
    submit: (n) => worker.submit({ id: ids[n] }),
  };
  const cpuPerRequest = async (call, requests) => {
    const before = cpuMs();
    for (let n = 0; n < requests; n++) await call(n);
    return (cpuMs() - before) / requests;
  };
  const samples = Object.fromEntries(Object.keys(calls).map((name) => [name, []]));
  for (let batch = 0; batch < WARM_UPS + BATCHES; batch++)
    for (const [name, call] of Object.entries(calls)) samples[name].push(await cpuPerRequest(call, REQUESTS));
  for (const [name, all] of Object.entries(samples)) {
    const ms = median(all.slice(WARM_UPS));
    report(`CPU, ${name}`, `${ms.toFixed(2)} ms`, `${TARGET_MS} ms`, ms < TARGET_MS);
  }
}

/** Each call is the first that its isolate answers. Only workerd itself is warm, and the doorbell is running. */
async function measureFirstCalls(withWorker) {
  const text = prose(6);
  const proposal = () => ({ title: text.title(), checks: CHECKS });
  const token = await withWorker(async ({ url, adminToken }) => (await setUp(url, adminToken)).token);
  let id;
  const step = () => ({ id, set: { ok: true, n: Math.random() } });
  const mcpStep = (revision) => (url) =>
    rpc(url, token, revision, "tools/call", {
      name: "step",
      arguments: { ...step(), idempotencyKey: crypto.randomUUID() },
    });
  const calls = {
    propose: (url, adminToken) => createClient({ url, token: adminToken }).propose(proposal()),
    claim: async (url) => ({ id } = (await createClient({ url, token }).claim()).allocation),
    step: (url) => createClient({ url, token }).step(step()),
    "MCP tools/list": (url) => rpc(url, token, MODERN, "tools/list"),
    [`MCP step, ${MODERN}`]: mcpStep(MODERN),
    "MCP step, 2025-11-25": mcpStep("2025-11-25"),
    "submit with step and next": (url) =>
      createClient({ url, token }).submit({ id, step: { set: { n: 1 } }, next: true }),
    "/openapi.json": async (url) => (await fetch(`${url}/openapi.json`)).text(),
  };
  const samples = Object.fromEntries(["start-up", ...Object.keys(calls)].map((name) => [name, []]));
  for (let round = 0; round < FRESH_STARTS; round++) {
    for (const [name, call] of Object.entries(calls)) {
      await withWorker(async ({ url, adminToken, cpuMs }) => {
        samples["start-up"].push(cpuMs());
        for (const _ of [1, 2, 3]) await (await fetch(`${url}/rig/floor`, { method: "POST", body: "{}" })).text();
        await sleep(SETTLE_MS);
        const before = cpuMs();
        await call(url, adminToken);
        samples[name].push(cpuMs() - before);
      });
    }
  }
  report("start-up, with that of workerd itself", `${Math.round(median(samples["start-up"]))} ms`);
  for (const name of Object.keys(calls)) {
    const ms = median(samples[name]);
    report(`first call, ${name}`, `${ms.toFixed(1)} ms`, `${FREE_MS} ms`, ms < FREE_MS);
  }
}

const NO_PROC = "Skipped: CPU time is read from /proc, which needs Linux.";

/** A deployed Worker is not charged for D1's own work, so the database runs in another process. */
export function cpu() {
  return process.platform === "linux" ? withSplitBoard((withWorker) => withWorker(measure)) : console.log(NO_PROC);
}

export function cold() {
  return process.platform === "linux" ? withSplitBoard(measureFirstCalls) : console.log(NO_PROC);
}
