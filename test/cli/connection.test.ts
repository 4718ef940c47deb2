import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { ensureAdminToken } from "../../client/common/admin-token.ts";
import { findConnection } from "../../client/common/connection.ts";
import { announceBoard } from "../../client/common/running.ts";
import { saveLogin } from "../../client/common/saved-login.ts";
import { problemDocument } from "../../worker/protocol/problems.ts";
import { newShell } from "../support/cli.ts";

const LOCAL = "http://127.0.0.1:9001";
const REMOTE = "https://muster.example.com";

let shell;
let state;
beforeEach(() => {
  shell = newShell();
  state = join(shell.home, ".local/state/muster");
  vi.stubEnv("MUSTER_HOME", state);
  for (const name of ["MUSTER_URL", "MUSTER_TOKEN", "MUSTER_ADMIN_TOKEN"]) vi.stubEnv(name, undefined);
});
afterEach(() => shell.remove());

test.each([
  // Logged in, the environment, and then the board and the token that are used.
  [false, {}, LOCAL, "admin"],
  [false, { MUSTER_URL: "http://localhost:9001/" }, LOCAL, "admin"],
  [false, { MUSTER_URL: "http://127.0.0.1:9002" }, "http://127.0.0.1:9002", undefined],
  [false, { MUSTER_URL: REMOTE }, REMOTE, undefined],
  [false, { MUSTER_TOKEN: "" }, LOCAL, undefined],
  [false, { MUSTER_TOKEN: "own" }, LOCAL, "own"],
  [true, {}, REMOTE, "saved"],
  [true, { MUSTER_TOKEN: "" }, REMOTE, undefined],
  [true, { MUSTER_TOKEN: " ", MUSTER_URL: REMOTE }, REMOTE, undefined],
  [true, { MUSTER_URL: "HTTPS://Muster.example.com:443/" }, REMOTE, "saved"],
  [true, { MUSTER_URL: "http://muster.example.com" }, "http://muster.example.com", undefined],
  [true, { MUSTER_URL: `${REMOTE}/other` }, `${REMOTE}/other`, undefined],
  [true, { MUSTER_URL: LOCAL }, LOCAL, "admin"],
])("logged in %s, with %j: %s gets the token %s", (loggedIn, env, url, token) => {
  const admin = ensureAdminToken();
  announceBoard(LOCAL);
  if (loggedIn) saveLogin({ url: REMOTE, token: "saved" });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect(findConnection()).toMatchObject({ url, token: token === "admin" ? admin : token });
});

test("the admin token is not sent to the port of a server whose process id has been reused", () => {
  ensureAdminToken();
  mkdirSync(join(state, "running"));
  writeFileSync(join(state, "running/9001.json"), JSON.stringify({ url: LOCAL, pid: process.pid, mark: "earlier" }));
  vi.stubEnv("MUSTER_URL", LOCAL);
  expect(findConnection().token).toBeUndefined();
});

const AGENT = { name: "ann", role: "operator", status: "active", factPrefixes: [], createdAt: "2027-01-01T00:00:00Z" };
const REPLIES = {
  good: { agent: AGENT },
  stale: problemDocument("unauthenticated", "No such token."),
  shed: problemDocument("unavailable", "Overloaded.", { retryAfterSeconds: 600 }),
};

let remote;
let url;
let keys;
beforeAll(async () => {
  keys = [];
  remote = createServer(({ headers }, response) => {
    const reply = REPLIES[headers.authorization.replace("Bearer ", "")];
    keys.push(headers["idempotency-key"]);
    if (reply) response.writeHead(reply.status ?? 200).end(JSON.stringify(reply));
    else response.destroy();
  });
  await new Promise((resolve) => remote.listen(0, "127.0.0.1", resolve));
  url = `http://127.0.0.1:${remote.address().port}`;
});
afterAll(() => remote.close());

test("login saves only a token that works, for this user alone, and logout forgets it", async () => {
  const path = join(state, "login.json");
  expect((await shell.muster(["login", url], { input: "stale\n" })).code).toBe(3);
  expect(statSync(path, { throwIfNoEntry: false })).toBeUndefined();

  expect((await shell.muster(["login", url], { input: "good\n" })).stdout).toMatch(/as ann \(operator\)/);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect((await shell.json(["whoami"])).agent.name).toBe("ann");
  const emptied = await shell.muster(["whoami"], { env: { MUSTER_TOKEN: "" } });
  expect(emptied).toMatchObject({ code: 2, stderr: expect.stringContaining("MUSTER_TOKEN is set but empty") });

  await shell.muster(["logout"]);
  expect(await shell.muster(["whoami"])).toMatchObject({ code: 2, stderr: expect.stringContaining("No token") });
});

test("a home that cannot be used is reported without a stack", async () => {
  writeFileSync(join(shell.home, "file"), "");
  const reply = await shell.muster(["tasks"], { env: { MUSTER_HOME: join(shell.home, "file") } });
  expect(reply).toMatchObject({ code: 2, stderr: expect.stringMatching(/^error: ENOTDIR.*\n$/) });
});

test.each([
  ["shed", "unavailable"],
  ["cut", "unreachable"],
])("a write that is %s exits 4, and names the key to resend it under", async (token, code) => {
  const reply = await shell.muster(["propose", "T", "--json"], { env: { MUSTER_URL: url, MUSTER_TOKEN: token } });
  expect([reply.code, JSON.parse(reply.stdout).code]).toEqual([4, code]);
  expect(reply.stderr).toContain(`--idempotency-key ${keys.at(-1)}`);
});
