import { expect, test } from "vitest";
import { operations } from "../../client/sdk/index.ts";
import { newBoard, refusal, take } from "../support/board.ts";

const ROLES = { w: "worker", v: "verifier", c: "coordinator", o: "operator", r: "reporter", b: "observer" };

// Written out apart from the table of operations, so that a slip in one shows against the other.
// Of the operations not named here, reads are for all but reporters, and writes for operators alone.
const MAY_CALL = {
  w: "step continue submit spawn requestEffect",
  wco: "propose",
  wor: "settleEffect",
  or: "reportFact",
  vco: "verdict",
  co: "plan decide approve reject cancel amend merge unmerge resolve",
  wvco: "attach claim comment heartbeat reread release escalate reportHalt reportSpend saveNotes sendMessage inbox",
  cob: "getNight listAttachments getAttachment",
  o: "listSessions",
  wvcob: "saveCursor",
};

function allowed(name, method) {
  const usual = method === "GET" ? "wvcob" : "o";
  const [letters = usual] = Object.entries(MAY_CALL).find(([, names]) => names.split(" ").includes(name)) ?? [];
  return [...letters].map((letter) => ROLES[letter]);
}

test("every operation is tried with every role, and with no token", async () => {
  const board = await newBoard();
  const tokens = { nobody: undefined, stranger: "no-such-token" };
  for (const role of Object.values(ROLES)) tokens[role] = (await board.agent(role)).token;
  const { head } = await board.admin.listEvents();

  const [seen, expected] = [{}, {}];
  for (const [name, { method, path }] of Object.entries(operations)) {
    for (const [who, token] of Object.entries(tokens)) {
      // An unknown field tells those who got past the door from those who did not, and changes nothing.
      const url = path.replace(/\{\w+\}/g, "1") + (method === "GET" ? "?zzz=1" : "");
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      const response = await board.fetch(url, { method, headers, body: method === "GET" ? undefined : '{"zzz":1}' });
      seen[`${name} as ${who}`] = (await response.json()).code;
      const outcome = allowed(name, method).includes(who) ? "invalid" : "forbidden";
      expected[`${name} as ${who}`] = who === "nobody" || who === "stranger" ? "unauthenticated" : outcome;
    }
  }
  expect(seen).toEqual(expected);
  expect((await board.admin.listEvents()).head).toBe(head);
});

test("a board without an admin token refuses everything", async () => {
  const board = await newBoard({ secrets: { MUSTER_ADMIN_TOKEN: "" } });
  expect((await refusal(board.admin.listTasks())).detail).toContain("MUSTER_ADMIN_TOKEN");
  expect((await board.fetch("/healthz")).ok).toBe(false);
});

test("a token is stored only as a hash, also under an idempotency key", async () => {
  const board = await newBoard();
  const create = () => board.admin.createAgent({ name: "w", role: "worker" }, { idempotencyKey: "k" });
  const { token } = await create();
  expect(await create()).toMatchObject({ agent: { name: "w" }, token: null });
  for (const table of ["agents", "events", "receipts"])
    expect(JSON.stringify((await board.db.prepare(`select * from ${table}`).all()).results)).not.toContain(token);
});

test("rotating a token ends the old one and keeps the allocation", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const id = await take(worker, await board.add("Work"));
  const { token } = await board.admin.rotateToken({ name: worker.name });
  expect((await refusal(worker.heartbeat({ id }))).code).toBe("unauthenticated");
  expect((await board.connect(token).step({ id, set: { a: 1 } })).applied).toBe(true);
});

test("a paused agent gets no work, and a revoked one loses what it holds", async () => {
  const board = await newBoard();
  const worker = await board.agent("worker");
  const taskId = await board.add("Work");
  await board.admin.updateAgent({ name: worker.name, paused: true });
  expect(await worker.claim()).toMatchObject({ allocation: null, waitingOn: [{ gate: "paused" }] });
  await board.admin.updateAgent({ name: worker.name, paused: false });
  await take(worker);
  await board.admin.revokeAgent({ name: worker.name });
  expect((await refusal(worker.resume())).code).toBe("unauthenticated");
  expect(await board.task(taskId)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  expect((await board.admin.listAgents()).agents).toMatchObject([{ name: "admin" }, { status: "revoked" }]);
});

test("coordinators and operators take no work, and nobody writes through another's allocation", async () => {
  const board = await newBoard();
  const taskId = await board.add("Work");
  for (const decider of [await board.agent("coordinator"), board.admin]) {
    expect((await refusal(decider.claim())).code).toBe("forbidden");
    expect((await decider.claim({ taskId })).allocation).toBeNull();
  }
  const id = await take(await board.agent("worker"));
  const other = await board.agent("worker");
  expect((await refusal(other.step({ id, set: { a: 1 }, spent: { usd: 1 } }))).code).toBe("forbidden");
  expect(await board.task(taskId)).toMatchObject({ state: {}, spent: { usd: 0 } });
});
