import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { newShell } from "../support/cli.ts";

async function serve(shell, args = ["--port", 0], options = {}) {
  const server = shell.start(["serve", ...args], options);
  const [, url] = await server.until(/Muster is at (\S+)[\s\S]*Next.*muster propose/);
  const stop = (signal) => {
    server.child.kill(signal);
    return server.done;
  };
  return { url, port: new URL(url).port, stop };
}

describe("a board that is being served", () => {
  const shell = newShell();
  let server;
  beforeAll(async () => {
    server = await serve(shell);
    await shell.json(["propose", "A secret plan"]);
  });
  afterAll(async () => {
    await server.stop();
    shell.remove();
  });

  test("keeps its admin token for this user alone, in the user's state folder", async () => {
    const path = join(shell.home, ".local/state/muster/admin-token");
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(statSync(join(path, "../board")).mode & 0o777).toBe(0o700);
    const authorization = `Bearer ${readFileSync(path, "utf8").trim()}`;
    expect(await (await fetch(`${server.url}/v1/tasks`, { headers: { authorization } })).text()).toContain(
      "secret plan",
    );
  });

  test.each([
    ["GET", "/v1/tasks", {}],
    ["POST", "/mcp", {}],
    ["GET", "/cdn-cgi/local/explorer", {}],
    ["GET", "/cdn-cgi/local/explorer/api/d1/database", {}],
    ["POST", "/cdn-cgi/local/explorer/api/d1/database/muster/raw", {}],
    ["GET", "/cdn-cgi/local/scheduled", {}],
    ["POST", "/cdn-cgi/local/email", {}],
    ["POST", "/cdn-cgi/local/platform-proxy", {}],
    ["POST", "/cdn-cgi/local/platform-proxy", { "MF-Op": "GET", "MF-Op-Key": "DB" }],
    ["GET", "/v1/tasks", { authorization: "Bearer rehearsal" }],
    ["GET", "/v1/tasks", { "MF-Route-Override": "muster" }],
  ])("refuses %s %s %j without a token", async (method, path, headers) => {
    const body = method === "POST" ? JSON.stringify({ sql: "select title from tasks" }) : undefined;
    const response = await fetch(server.url + path, { method, headers, body });
    expect([400, 401, 404]).toContain(response.status);
    expect(await response.text()).not.toContain("secret plan");
  });

  test("tells a second server that its port is busy, or its data folder in use", async () => {
    const [port, folder] = await Promise.all([
      shell.muster(["serve", "--port", server.port, "--data", "other"]),
      shell.muster(["serve", "--port", 0]),
    ]);
    expect(port).toMatchObject({
      code: 2,
      stderr: `error: Port ${server.port} is busy. Stop what uses it, or pass another --port.\n`,
    });
    expect(folder).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^error: The data folder .* is in use by process \d+\. .*--data\.\n$/),
    });
    expect((await shell.json(["tasks"])).tasks).toHaveLength(1);
  });
});

describe("a board that stops", () => {
  let shell;
  let server;
  afterEach(async () => {
    await server.stop();
    shell.remove();
  });

  test("has its data and its token after a stop, and after a kill, on the same port", async () => {
    shell = newShell();
    server = await serve(shell);
    const { token } = await shell.json(["agent", "add", "lead", "--role", "coordinator"]);
    const lead = { env: { MUSTER_TOKEN: token } };
    const watcher = shell.start(["watch"]);
    onTestFinished(() => watcher.child.kill());
    await watcher.until(/Watching/);
    expect((await server.stop("SIGTERM")).code).toBe(0);
    await watcher.until(/Trying again/);

    server = await serve(shell, ["--port", server.port]);
    await shell.json(["propose", "Written just before the kill"], lead);
    await watcher.until(/task\.proposed.*just before the kill/);
    await server.stop("SIGKILL");
    await vi.waitFor(() => expect(fetch(`${server.url}/healthz`)).rejects.toThrow(), 60_000);
    // Whatever listens on that port next must not be handed the admin token.
    expect((await shell.muster(["tasks"], { env: { MUSTER_URL: server.url } })).stderr).toMatch(/No token/);

    server = await serve(shell, ["--port", server.port]);
    expect((await shell.json(["tasks"])).tasks).toMatchObject([
      { title: "Written just before the kill", proposedBy: "lead" },
    ]);
  });

  test("takes MUSTER_ADMIN_TOKEN, and writes it nowhere", async () => {
    shell = newShell({ MUSTER_ADMIN_TOKEN: "given-by-the-operator" });
    server = await serve(shell);
    expect((await shell.json(["whoami"])).agent.name).toBe("admin");
    const files = readdirSync(shell.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("given-by"))).toEqual(
      [],
    );
  });
});
