import { rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ROUTES } from "../../client/hooks/board.ts";
import { operations } from "../../client/sdk/index.ts";
import { startCli } from "../support/cli.ts";
import { makeHeartbeatsDue, newProject, PAYLOADS } from "../support/hooks.ts";

let cli;
let count = 0;

beforeAll(async () => {
  cli = await startCli();
  await cli.admin.updatePolicy({ deniedCommands: ["git push"], mutationsPerStep: 6 });
});
afterAll(() => cli.stop());

/** Stands between a hook and the board, to count its requests and to be the board that is down. */
async function newRelay() {
  const relay = { requests: [], down: false, silent: false };
  const server = createServer(async (request, response) => {
    relay.requests.push(request.url);
    relay.userAgent = request.headers["user-agent"];
    if (relay.silent) return;
    if (relay.refusal) return response.writeHead(relay.refusal.status).end(relay.refusal.body);
    if (relay.down) return request.socket.destroy();
    const { method, headers } = request;
    const body = method === "GET" ? undefined : Buffer.concat(await request.toArray());
    const answer = await fetch(cli.board.url + request.url, {
      method,
      body,
      headers: { authorization: headers.authorization },
    });
    response.writeHead(answer.status).end(await answer.text());
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}

/** An agent of this role in a new project, and its tool's hook calls. Each gives what the agent is told, if anything. */
async function session(tool, role = "worker") {
  count += 1;
  const name = `${role}${count}`;
  const { client, token } = await cli.agent(name, role);
  const project = newProject(cli.home);
  const relay = await newRelay();
  const env = { MUSTER_TOKEN: token, MUSTER_URL: relay.url };
  const payloads = PAYLOADS[tool](project.dir);
  const run = async (payload) => {
    const { code, stdout, stderr } = await cli.muster(["hook"], {
      env,
      cwd: project.dir,
      input: JSON.stringify(payload),
    });
    expect(code, stderr).toBe(0);
    expect(stdout.length).toBeLessThanOrEqual(11_000);
    if (stdout === "") return undefined;
    const event = payload.hook_event_name;
    const output = JSON.parse(stdout);
    const words =
      output.reason ??
      output.hookSpecificOutput.permissionDecisionReason ??
      output.hookSpecificOutput.additionalContext;
    const inner =
      event === "PreToolUse"
        ? { permissionDecision: "deny", permissionDecisionReason: words }
        : { additionalContext: words };
    expect(output).toEqual(
      event === "Stop"
        ? { decision: "block", reason: words }
        : {
            ...(event === "PreToolUse" &&
              env.CLAUDE_PROJECT_DIR &&
              /end your turn\.$/.test(words) && { continue: false, stopReason: words }),
            hookSpecificOutput: { hookEventName: event, ...inner },
          },
    );
    expect(env.CLAUDE_PROJECT_DIR ? words.length : Buffer.byteLength(words)).toBeLessThanOrEqual(10_000);
    return words;
  };
  const hooks = Object.fromEntries(
    ["start", "before", "after", "stop"].map((event) => [event, (argument) => run(payloads[event](argument))]),
  );
  // Tasks are cancelled when their test ends, so that no other test is offered them.
  const add = async (fields = {}) => {
    const { id } = (await cli.admin.propose({ title: `Task ${crypto.randomUUID()}`, ...fields })).task;
    onTestFinished(() => cli.admin.cancel({ id }).catch(() => {}));
    return id;
  };
  const hold = async (fields, claim = {}) => {
    const taskId = await add(fields);
    const { allocation } = await client.claim({ taskId, ...claim });
    await hooks.after(payloads.board("claim"));
    return { id: allocation.id, taskId, task: () => taskOf(taskId) };
  };
  return { ...project, ...payloads, ...hooks, payloads, run, name, client, relay, env, add, hold };
}

const taskOf = async (id) => (await cli.admin.getTask({ id })).task;

describe.each(["claude", "codex"])("with the payloads of %s", (tool) => {
  test("the brief comes back at start and after compaction", async () => {
    const agent = await session(tool);
    expect(await agent.start()).toContain("You hold nothing");
    const constraint = "Keep every public name. ".repeat(200).trim();
    await agent.hold({ outcome: "Long. ".repeat(5_000), constraints: [constraint] });
    await agent.client.saveNotes({ text: "Notes. ".repeat(2_000) });
    for (const source of ["startup", "compact"]) expect(await agent.start(source)).toContain(constraint);
  });

  test("edits outside the scope are denied", async () => {
    const agent = await session(tool);
    expect(await agent.before(agent.edit("src/a.ts"))).toContain("Claim one first");
    const { taskId } = await agent.hold({ scope: ["src/**"] });
    agent.write("src/a.ts", "");
    symlinkSync("../README.md", join(agent.dir, "src/link"));
    symlinkSync("../unborn.md", join(agent.dir, "src/dangling"));
    expect(await agent.before(agent.edit("src/new folder/b.ts"))).toBeUndefined();
    for (const path of ["README.md", "src/../README.md", "../elsewhere.ts", "src/link", "src/dangling"])
      expect(await agent.before(agent.edit(path)), path).toContain(`outside the scope of task ${taskId} (src/**)`);
    const below = PAYLOADS[tool](join(agent.dir, "src"));
    expect(await agent.run(below.before(below.edit("a.ts")))).toBeUndefined();
  });

  test("edits past the cap are denied, and a step frees the cap per step", async () => {
    const agent = await session(tool);
    await agent.hold({ budget: { mutations: 9 } });
    for (const path of ["1", "2", "3", "4", "1"]) {
      expect(await agent.before(agent.edit(path))).toBeUndefined();
      agent.write(path, path);
    }
    expect(await agent.before(agent.edit("5"))).toContain("mutationsPerStep allows 6");
    expect(await agent.stop()).toContain("still yours");
    expect(await agent.before(agent.edit("5"))).toBeUndefined();
    expect(await agent.before(agent.edit("6"))).toContain("has 3 mutations left");
  });

  test("denied commands are denied, and other calls get no answer at all", async () => {
    const agent = await session(tool);
    expect(await agent.before(agent.shell("npm test && git -C . push origin"))).toContain('holds "git push"');
    expect(await agent.before(agent.shell("git status"))).toBeUndefined();
    expect(await agent.before(["Read", { file_path: "README.md" }])).toBeUndefined();
  });

  test.each([
    ["worker", { asks: false, edits: true }],
    ["verifier", { asks: false, edits: false }],
    ["coordinator", { asks: true, edits: false }],
  ])("a %s keeps to its role", async (role, may) => {
    const agent = await session(tool, role);
    if (role === "worker") await agent.hold();
    expect({ asks: !(await agent.before(agent.ask)), edits: !(await agent.before(agent.edit("a.ts"))) }).toEqual(may);
  });

  test("a task goes from offer to verification, with each turn a step", async () => {
    const agent = await session(tool);
    expect(await agent.stop()).toBeUndefined();
    agent.write("mine.txt", "The user's own change.");
    const taskId = await agent.add({ scope: ["src/**"] });
    expect(await agent.stop()).toContain(`# Task ${taskId}`);
    const head = agent.git("rev-parse", "HEAD");

    agent.write("src/a.ts", "one");
    expect(await agent.stop(true)).toContain("with 99 step(s) left");
    const { events } = await cli.admin.listEvents({ taskId, type: "step.recorded" });
    expect(events).toMatchObject([{ data: { changed: ["src/a.ts"], note: "Done.", progress: true } }]);

    agent.write("src/a.ts", "two");
    const { id } = (await agent.client.resume()).allocations[0].allocation;
    for (const _ of ["changed", "unchanged"]) expect(await agent.before(agent.board("submit", { id }))).toBeUndefined();
    const { task } = await agent.client.submit({ id });
    expect(task).toMatchObject({ status: "verifying", spent: { steps: 2 } });
    expect(agent.git("show", `${task.state.commit}:src/a.ts`)).toBe("two");
    expect([agent.git("rev-parse", "HEAD"), agent.git("diff", "--cached")]).toEqual([head, ""]);

    const next = await agent.add();
    expect(await agent.stop(true)).toContain(`# Task ${next}`);
  });

  test("an agent that only talks re-reads, is escalated, and may then stop", async () => {
    const agent = await session(tool);
    const { task } = await agent.hold({ constraints: ["Never push."] });
    await agent.add();
    for (const again of [false, true]) expect(await agent.stop(again)).toMatch(/no progress[\s\S]*> Never push\./);
    expect(await agent.stop(true)).toBeUndefined();
    expect((await task()).escalation.reason).toBe("noop_streak");
  });

  test("the agent may stop while the board is down, and the guards go by its last word", async () => {
    const agent = await session(tool);
    await agent.hold({ scope: ["src/**"], constraints: ["Never push."] });
    await agent.before(agent.edit("src/a.ts"));
    agent.relay.down = true;
    expect(await agent.stop()).toBeUndefined();
    expect(await agent.after(agent.board("step"))).toBeUndefined();
    expect(await agent.before(agent.edit("src/a.ts"))).toBeUndefined();
    expect(await agent.before(agent.edit("README.md"))).toContain("outside the scope");
    expect(await agent.before(agent.shell("git push"))).toContain("deniedCommands");
    expect(await agent.start("compact")).toMatch(/not answering[\s\S]*> Never push\./);
  });
});

describe("tool use", () => {
  const heartbeats = ({ relay }) => relay.requests.filter((url) => url.endsWith("/heartbeat")).length;

  test("renews the lease, with throttled heartbeats", async () => {
    const agent = await session("claude");
    const { id } = await agent.hold();
    const expiry = async () => (await cli.admin.getAllocation({ id })).allocation.expiresAt;
    const [first, sent] = [await expiry(), agent.relay.requests.length];
    await agent.after(agent.shell("ls"));
    expect(agent.relay.requests).toHaveLength(sent);
    makeHeartbeatsDue(cli.home);
    await agent.after(agent.shell("ls"));
    expect(heartbeats(agent)).toBe(2);
    expect((await expiry()) > first).toBe(true);
  });

  test("shows unread mail once, and not to a subagent", async () => {
    const agent = await session("claude");
    await agent.hold();
    const { message } = await cli.admin.sendMessage({ to: agent.name, kind: "fyi", body: "The schema moved." });
    makeHeartbeatsDue(cli.home);
    expect(await agent.run({ ...agent.payloads.after(agent.shell("ls")), agent_id: "sub1" })).toBeUndefined();
    expect(await agent.after(agent.shell("ls"))).toMatch(
      new RegExp(`The schema moved[^]*handledThrough ${message.id}`),
    );
    makeHeartbeatsDue(cli.home);
    expect(await agent.after(agent.shell("ls"))).toBeUndefined();
  });

  test("tells of an amendment, and of the task's end, and denies edits after both", async () => {
    const agent = await session("codex");
    const { id, taskId } = await agent.hold();
    await cli.admin.amend({ id: taskId, reason: "Tighter.", addConstraints: ["No new files."] });
    makeHeartbeatsDue(cli.home);
    expect(await agent.after(agent.shell("ls"))).toContain(`call reread with id ${id}`);
    expect(await agent.before(agent.edit("a.ts"))).toContain("Call reread");
    expect(await agent.stop()).toContain("> No new files.");
    await cli.admin.cancel({ id: taskId });
    makeHeartbeatsDue(cli.home);
    expect(await agent.after(agent.shell("ls"))).toContain(`Stop working on task ${taskId}`);
    expect(await agent.before(agent.edit("a.ts"))).toContain("You hold no task");
  });

  test("is judged on every file of a patch or notebook", async () => {
    const agent = await session("codex");
    await agent.hold({ scope: ["src/**"] });
    const patch = "*** Begin Patch\n*** Update File: src/a.ts\n*** Move to: b.ts\n*** Delete File: c.ts\n*** End Patch";
    expect(await agent.before(["apply_patch", { command: patch }])).toMatch(/^b.ts, c.ts: outside/);
    expect(await agent.before(agent.shell(`apply_patch <<'EOF'\n${patch}\nEOF`))).toMatch(/^b.ts, c.ts: outside/);
    expect(await agent.before(["NotebookEdit", { notebook_path: join(agent.dir, "n.ipynb") }])).toContain("outside");
  });

  test("waits only once for a board that never answers", async () => {
    const agent = await session("claude");
    agent.relay.silent = true;
    for (const _ of [1, 2]) expect(await agent.before(agent.shell("ls"))).toBeUndefined();
    expect(agent.relay.requests).toHaveLength(1);
  });

  test("is denied to a revoked agent", async () => {
    const agent = await session("claude");
    await cli.admin.revokeAgent({ name: agent.name });
    expect(await agent.before(agent.edit("a.ts"))).toContain("no longer knows your token");
  });
});

describe("a loop", () => {
  const failure = (agent, description) => ({
    ...agent.payloads.before(["Bash", { command: "npm test", description }]),
    hook_event_name: "PostToolUseFailure",
    error: "Exit code 1",
  });

  test("is warned with the brief, counted as a no-op, and in the end escalated", async () => {
    const agent = await session("claude");
    const { task } = await agent.hold({ budget: { repeats: 3, noops: 2 }, constraints: ["Keep the API."] });
    const told = [];
    while (told.length < 12 && !told.at(-1)?.includes("is escalated"))
      told.push(await agent.run(failure(agent, `Try ${told.length}`)));
    expect(told.filter(Boolean)).toEqual([
      expect.stringMatching(/More repeats.*Keep the API/s),
      expect.stringMatching(/counts as a step.*Keep the API/s),
      expect.stringContaining("More repeats"),
      expect.stringMatching(/npm test.*is escalated/),
    ]);
    expect(await task()).toMatchObject({ escalation: { reason: "noop_streak" }, spent: { steps: 2 } });
    agent.env.CLAUDE_PROJECT_DIR = agent.dir;
    expect(await agent.before(agent.shell("npm test"))).toContain("end your turn");
    expect(await agent.before(agent.shell("ls")), "the user's next prompt").toBeUndefined();
    await agent.add();
    expect(await agent.stop()).toBeUndefined();
  });

  test("of denied calls counts too", async () => {
    const agent = await session("codex");
    const { task } = await agent.hold({ budget: { repeats: 1, noops: 1 } });
    for (const _ of [1, 2, 3]) expect(await agent.before(agent.shell("git push"))).toContain("deniedCommands");
    expect((await task()).status).toBe("escalated");
    expect(await agent.before(agent.shell("ls"))).toContain("end your turn");
    await agent.stop();
    expect(await agent.before(agent.shell("ls"))).toBeUndefined();
  });

  test("is not seen where files change, or where subagents each make the same call", async () => {
    const agent = await session("claude");
    await agent.hold({ budget: { repeats: 1 } });
    for (const round of [1, 2, 3]) {
      agent.write("a.ts", String(round));
      expect(await agent.run(failure(agent))).toBeUndefined();
      expect(await agent.run({ ...failure(agent), agent_id: `sub${round}` })).toBeUndefined();
    }
  });
});

describe("a brief in Chinese", () => {
  const rules = (count) => Array.from({ length: count }, (_, n) => `第${n}条：${"不要更改公共接口。".repeat(10)}`);

  test("keeps its constraints within Codex's bytes", async () => {
    const agent = await session("codex");
    await agent.hold({ outcome: "目标。".repeat(2_000), constraints: rules(25) });
    const words = await agent.start();
    for (const rule of rules(25)) expect(words).toContain(rule);
  });

  test("comes in parts, before any edit, when its constraints alone are too long", async () => {
    const agent = await session("codex");
    await agent.add({ outcome: "目标。", constraints: rules(60) });
    const parts = [await agent.stop()];
    while (parts.at(-1) && parts.length < 5) parts.push(await agent.before(agent.edit("a.ts")));
    expect(parts.at(-1)).toBeUndefined();
    for (const rule of [...rules(60), "目标。"]) expect(parts.join()).toContain(rule);
  });

  test("reaches Claude Code whole, which counts characters", async () => {
    const agent = await session("claude");
    agent.env.CLAUDE_PROJECT_DIR = agent.dir;
    await agent.hold({ constraints: rules(60) });
    const words = await agent.start();
    for (const rule of rules(60)) expect(words).toContain(rule);
  });
});

describe("the way to the board", () => {
  test.each([
    [403, "<html>Access denied</html>"],
    [403, '{"code":"Forbidden"}'],
    [302, ""],
  ])("a %i from something in front of it denies, and says so", async (status, body) => {
    const agent = await session("claude");
    agent.relay.refusal = { status, body };
    expect(await agent.before(agent.edit("a.ts"))).toMatch(new RegExp(`answered ${status}.*tell the user`));
    expect(await agent.start()).toContain("tell the user");
    const stopped = await cli.muster(["hook"], { env: agent.env, input: JSON.stringify(agent.payloads.stop()) });
    expect(stopped).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(`answered ${status}`) });
    expect(agent.relay.userAgent).toBe("muster-client");
  });

  test("a gateway's 502 is an outage", async () => {
    const agent = await session("claude");
    agent.relay.refusal = { status: 502, body: "Bad gateway" };
    expect(await agent.before(agent.shell("ls"))).toBeUndefined();
  });

  test("hooks and commands use the proxy that is set, but not for this machine", async () => {
    const agent = await session("claude");
    const asked = [];
    const { port } = new URL(agent.relay.url);
    const proxy = createServer(async (request, response) => {
      asked.push(new URL(request.url).host);
      const answer = await fetch(agent.relay.url + new URL(request.url).pathname, {
        headers: { authorization: request.headers.authorization },
      });
      response.writeHead(answer.status).end(await answer.text());
    }).on("connect", (request, socket) => {
      asked.push(request.url.replace(":80", ""));
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
    });
    await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => proxy.close());
    Object.assign(agent.env, { http_proxy: `127.0.0.1:${proxy.address().port}`, no_proxy: "", NO_PROXY: "" });
    const both = async () => {
      expect(await agent.start()).toContain(`You are ${agent.name}`);
      expect((await cli.muster(["whoami"], { env: agent.env })).stdout).toContain(agent.name);
    };
    await both();
    expect(asked).toEqual([]);
    agent.env.MUSTER_URL = "http://board.invalid";
    await both();
    expect(asked).toEqual(["board.invalid", "board.invalid"]);
  });
});

describe("Stop", () => {
  const stopBeside = (agent, type, status = "running") =>
    agent.run({ ...agent.payloads.stop(), background_tasks: [{ id: "b1", type, status }] });

  test("lets an agent wait for its subagent, at no cost", async () => {
    const agent = await session("claude");
    const { task } = await agent.hold({ budget: { noops: 1 } });
    for (const _ of [1, 2]) expect(await stopBeside(agent, "subagent")).toBeUndefined();
    expect(await task()).toMatchObject({ status: "active", spent: { steps: 0 } });
    await stopBeside(agent, "subagent", "completed");
    expect((await task()).status).toBe("escalated");
  });

  test("asks whether the agent waits for a background command, which may be a server", async () => {
    const agent = await session("claude");
    const { task } = await agent.hold({ budget: { noops: 1 } });
    expect(await stopBeside(agent, "shell")).toContain("If you are waiting");
    expect(await stopBeside(agent, "shell")).toBeUndefined();
    agent.write("a.ts", "one");
    await agent.after(agent.edit("a.ts"));
    expect(await stopBeside(agent, "shell")).toContain("still yours");
    expect(await task()).toMatchObject({ status: "active", spent: { steps: 1 } });
  });

  test.each([
    ["cancelled", ({ taskId }) => cli.admin.cancel({ id: taskId })],
    ["escalated", ({ id }, client) => client.escalate({ id, question: "Which schema?" })],
    ["given back", ({ id }, client) => client.release({ id })],
  ])("lets the agent stop when its task was %s, though another waits", async (_, end) => {
    const agent = await session("claude");
    const held = await agent.hold();
    await agent.add();
    await end(held, agent.client);
    expect(await agent.stop()).toBeUndefined();
    expect((await agent.client.resume()).allocations).toEqual([]);
  });

  test("asks for a submit when the budget is used up, and then gives way", async () => {
    const agent = await session("codex");
    const { task } = await agent.hold({ budget: { steps: 1 } });
    agent.write("a.ts", "one");
    expect(await agent.stop()).toContain("submit or escalate");
    expect(await agent.before(agent.edit("a.ts"))).toContain("steps budget");
    expect(await agent.stop(true)).toBeUndefined();
    expect((await task()).escalation.reason).toBe("budget");
  });

  test("catches what a shell wrote outside the scope, and does not block for ever", async () => {
    const agent = await session("codex");
    const { id, task } = await agent.hold({ scope: ["src/**"] });
    agent.write("stray.ts", "one");
    expect(await agent.before(agent.shell(`muster submit ${id}`))).toMatch(/refused your changes.*stray.ts/);
    expect(await agent.stop()).toMatch(/refused your changes.*stray.ts/);
    // One for the turn, and one because the board has refused two calls in a row.
    expect((await task()).spent.noops).toBe(2);
    expect(await agent.stop(true)).toBeUndefined();
    expect((await task()).status).toBe("escalated");
  });

  test("lets work that changed no file be submitted", async () => {
    const agent = await session("claude");
    const { id } = await agent.hold();
    expect(await agent.before(agent.board("submit", { id }))).toBeUndefined();
    expect((await agent.client.submit({ id })).task.state.commit).toBe(agent.git("rev-parse", "HEAD"));
  });

  test("offers unread mail once", async () => {
    const agent = await session("claude");
    await cli.admin.sendMessage({ to: agent.name, kind: "ask", body: "Are you there?" });
    expect(await agent.stop()).toContain("Are you there?");
    expect(await agent.stop(true)).toBeUndefined();
  });

  test("holds a verifier to its verdict three times, and then frees the task", async () => {
    const [worker, verifier] = [await session("codex"), await session("codex", "verifier")];
    const { id, taskId } = await worker.hold();
    await worker.client.submit({ id });
    expect(await verifier.stop()).toContain(`# Task ${taskId}`);
    for (const _ of [1, 2, 3]) expect(await verifier.stop(true)).toContain("waits for your verdict");
    expect(await verifier.stop(true)).toBeUndefined();
    expect((await verifier.client.resume()).allocations).toEqual([]);
  });

  test("offers a coordinator each decision once", async () => {
    const worker = await session("claude");
    const { id, taskId } = await worker.hold();
    await worker.client.escalate({ id, question: "Which schema?" });
    const coordinator = await session("claude", "coordinator");
    const told = [];
    while (told.length < 5 && (told.length === 0 || told.at(-1))) told.push(await coordinator.stop(true));
    expect(told.at(-1)).toBeUndefined();
    expect(told.filter((words) => words?.includes(`- question, task ${taskId}`))).toHaveLength(1);
  });

  test("records a step outside a git repository too", async () => {
    const agent = await session("claude");
    rmSync(join(agent.dir, ".git"), { recursive: true });
    const { task } = await agent.hold();
    expect(await agent.stop()).toContain("still yours");
    expect((await task()).spent.steps).toBe(1);
  });

  test("leaves steps and claims to a runner, whose agent is still guarded", async () => {
    const agent = await session("claude");
    agent.env.MUSTER_RUN = "1";
    const { task } = await agent.hold({ scope: ["src/**"] });
    expect(await agent.stop()).toBeUndefined();
    expect((await task()).spent.steps).toBe(0);
    expect(await agent.before(agent.edit("README.md"))).toContain("outside the scope");
    agent.env.MUSTER_TOKEN = "";
    expect(await agent.start()).toBeUndefined();
  });
});

test.each([
  ["no JSON", [], "{", {}, "hook_event_name"],
  ["no event", [], "null", {}, "hook_event_name"],
  ["no token", [], "{}", { MUSTER_TOKEN: "" }, "no token"],
  ["a missing setup", ["--setup", "gone.json"], "{}", {}, "Run `muster setup` again"],
  ["an unknown option", ["--stop"], "{}", {}, "Usage"],
])("a hook with %s says so, and never exits 2, which would block", async (_, args, input, env, words) => {
  const outcome = await cli.muster(["hook", ...args], { input, env });
  expect(outcome).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(words) });
});

test("an event that Muster does not use gets no answer", async () => {
  const input = JSON.stringify({ hook_event_name: "Notification" });
  expect(await cli.muster(["hook"], { input })).toMatchObject({ code: 0, stdout: "", stderr: "" });
});

test("the hook's routes are those of the table of operations", () => {
  expect(operations).toMatchObject(ROUTES);
});
