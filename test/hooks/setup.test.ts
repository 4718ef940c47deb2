import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startCli, startProcess } from "../support/cli.ts";
import { newProject, PAYLOADS } from "../support/hooks.ts";

const HOOKS = { claude: ".claude/settings.local.json", codex: ".codex/hooks.json" };
const THEIR_HOOK = { hooks: [{ type: "command", command: "./notify.sh" }] };
const THEIR_CONFIG = {
  claude: {
    [HOOKS.claude]: JSON.stringify({ hooks: { Stop: [THEIR_HOOK] }, permissions: { allow: [] } }, null, "\t"),
    ".mcp.json": '{ "mcpServers": { "docs": { "command": "docs" } } }',
  },
  codex: {
    [HOOKS.codex]: JSON.stringify({ hooks: { Stop: [THEIR_HOOK] } }),
    ".codex/config.toml": '# Mine.\nmodel = "mine"\n\n[mcp_servers.muster-docs]\ncommand = "docs"',
  },
};

let cli;

beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.stop());

/** Every folder and file of a project, and of git's own only the list of what it ignores. */
function contents(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(dir, path), entry.isDirectory() ? "folder" : readFileSync(path, "utf8")];
  });
  return Object.fromEntries(entries.filter(([path]) => !path.startsWith(".git/") || path === ".git/info/exclude"));
}

const statusOf = async (name) =>
  (await cli.admin.listAgents({ limit: 200 })).agents.find((agent) => agent.name === name)?.status;

describe.each(["claude", "codex"])("muster setup %s", (tool) => {
  function project(files) {
    const made = newProject(cli.home, files, "it's a $project ");
    const read = (path) => readFileSync(join(made.dir, path), "utf8");
    return {
      ...made,
      read,
      hooks: () => JSON.parse(read(HOOKS[tool])).hooks,
      setup: (args, options) => cli.json(["setup", tool, ...args], { cwd: made.dir, ...options }),
      attempt: (args, options) => cli.muster(["setup", tool, ...args], { cwd: made.dir, ...options }),
    };
  }
  /** Runs a configured command as the tool would: in a shell, which here holds an operator's token. */
  const sh = async (command, payload, env = {}) =>
    JSON.parse(
      (await startProcess("sh", ["-c", command], { env: { ...cli.env, ...env }, input: JSON.stringify(payload) }).done)
        .stdout || "null",
    );

  test("wires hooks and MCP to a new agent, with no token in the project and nothing for git to see", async () => {
    const { dir, git, read, hooks, setup } = project();
    const env = { MUSTER_HOME: join(cli.home, "muster's $home") };
    const { agent } = await setup(["--role", "worker"], { env });
    expect(git("status", "--porcelain")).toBe("");
    expect(JSON.stringify(contents(dir))).not.toContain("mst_");
    const failures = tool === "claude" ? ["PostToolUseFailure"] : [];
    expect(Object.keys(hooks())).toEqual(["SessionStart", "PreToolUse", "PostToolUse", "Stop", ...failures]);

    const payloads = PAYLOADS[tool](dir);
    const { command } = hooks().SessionStart[0].hooks[0];
    expect((await sh(command, payloads.start())).hookSpecificOutput.additionalContext).toContain(
      `You are ${agent.name},`,
    );
    for (const [name] of [payloads.edit("a"), payloads.ask, payloads.shell("ls"), payloads.board("submit")])
      expect(name).toMatch(new RegExp(hooks().PreToolUse[0].matcher));
    const asOperator = await sh(command, payloads.before(payloads.shell("muster approve 1")));
    expect(asOperator.hookSpecificOutput.permissionDecisionReason).toContain("Use the muster tools");

    const helper =
      tool === "claude"
        ? JSON.parse(read(".mcp.json")).mcpServers.muster.headersHelper
        : JSON.parse(/^http_headers_helper = (.*)$/m.exec(read(".codex/config.toml"))[1]);
    const me = await fetch(`${cli.board.url}/v1/me`, { headers: await sh(helper) });
    expect((await me.json()).agent).toMatchObject(agent);
    expect(await sh(helper, {}, { MUSTER_RUN: "1", MUSTER_TOKEN: "child" })).toEqual({ Authorization: "Bearer child" });
    const setups = join(env.MUSTER_HOME, "setups");
    expect(statSync(join(setups, readdirSync(setups)[0])).mode & 0o777).toBe(0o600);
  });

  test.each([
    ["no config", {}],
    ["the user's own config", THEIR_CONFIG[tool]],
  ])("is undone to the byte in a project with %s, however often it ran", async (_, files) => {
    const { dir, hooks, setup } = project(files);
    const before = contents(dir);
    const first = await setup(["--role", "worker"]);
    expect(first.tracked.toSorted()).toEqual(Object.keys(files).toSorted());
    const once = contents(dir);
    expect((await setup(["--role", "worker"])).agent).toEqual(first.agent);
    expect(contents(dir)).toEqual(once);
    expect(hooks().Stop.slice(0, -1)).toEqual(HOOKS[tool] in files ? [THEIR_HOOK] : []);

    const second = await setup(["--role", "verifier"]);
    expect([await statusOf(first.agent.name), await statusOf(second.agent.name)]).toEqual(["revoked", "active"]);
    await setup(["--undo"]);
    expect(contents(dir)).toEqual(before);
    expect(await statusOf(second.agent.name)).toBe("revoked");
  });

  test("keeps what the user changed since, and is undone while the board is out of reach", async () => {
    const { read, write, setup } = project();
    const { agent } = await setup(["--role", "worker"]);
    const config = JSON.parse(read(HOOKS[tool]));
    config.hooks.Stop[0].hooks[0].timeout = 5;
    config.hooks.Stop.push(THEIR_HOOK);
    write(HOOKS[tool], JSON.stringify(config));
    const { retired } = await setup(["--undo"], { env: { MUSTER_TOKEN: "" } });
    expect(JSON.parse(read(HOOKS[tool]))).toEqual({ hooks: { Stop: [THEIR_HOOK] } });
    expect(retired).toEqual({ name: agent.name, revoked: false });
  });

  test.each(["before an edit", "only at Stop"])("follows the agent into a linked worktree, seen %s", async (seen) => {
    const { dir, git, hooks, setup } = project();
    await setup(["--role", "worker"]);
    const { command } = hooks().Stop[0].hooks[0];
    const { id } = (await cli.admin.propose({ title: `Move ${crypto.randomUUID()}`, scope: ["src/**"] })).task;
    onTestFinished(() => cli.admin.cancel({ id }));
    writeFileSync(join(dir, "draft.md"), "The user's own.");
    expect((await sh(command, PAYLOADS[tool](dir).stop())).reason).toContain(`# Task ${id}`);

    const linked = `${dir}-linked`;
    git("worktree", "add", "--quiet", "--detach", linked);
    mkdirSync(join(linked, "src"));
    const there = PAYLOADS[tool](linked);
    if (seen === "before an edit") {
      writeFileSync(join(linked, "older.md"), "The user's too.");
      expect(await sh(command, there.before(there.edit("src/a.ts")))).toBeNull();
    }
    writeFileSync(join(linked, "src/a.ts"), "work");
    expect((await sh(command, there.stop())).reason).toMatch(/^Task \d+ is still yours/);
    const { task } = await cli.admin.getTask({ id });
    expect(git("show", `${task.state.commit}:src/a.ts`)).toBe("work");
    expect(task.spent).toMatchObject({ steps: 1, noops: 0, mutations: 3 });
    expect((await sh(command, PAYLOADS[tool](dir).stop())).reason).not.toContain("refused");
  });

  test("writes a role's definition, and enforces it", async () => {
    const { dir, read, hooks, setup } = project();
    const { files } = await setup(["--role", "verifier"]);
    const limits = tool === "claude" ? "disallowedTools: Edit, Write, NotebookEdit, AskUserQuestion" : '"read-only"';
    expect(read(files.at(-1))).toContain(limits);
    const { command } = hooks().PreToolUse[0].hooks[0];
    const payloads = PAYLOADS[tool](dir);
    for (const call of [payloads.edit("a.ts"), payloads.ask])
      expect((await sh(command, payloads.before(call))).hookSpecificOutput.permissionDecision).toBe("deny");
  });

  test("writes through a link, and keeps the file's mode", async () => {
    const { dir, read, write, setup } = project({ "dotfiles/hooks.json": "{}" });
    write(`.${tool}/keep`, "");
    symlinkSync("../dotfiles/hooks.json", join(dir, HOOKS[tool]));
    chmodSync(join(dir, "dotfiles/hooks.json"), 0o600);
    await setup(["--role", "coordinator"]);
    expect(lstatSync(join(dir, HOOKS[tool])).isSymbolicLink()).toBe(true);
    expect(read("dotfiles/hooks.json")).toContain("SessionStart");
    expect(statSync(join(dir, HOOKS[tool])).mode & 0o777).toBe(0o600);
  });

  test("uses an agent's own token, and never revokes it", async () => {
    const { dir, setup, attempt } = project();
    const own = await cli.agent(`own-${tool}`, "worker");
    expect((await attempt(["--role", "verifier"], own)).stderr).toContain("Use an operator's token");
    expect(existsSync(join(dir, HOOKS[tool]))).toBe(false);
    expect((await setup(["--role", "worker"], own)).agent.name).toBe(`own-${tool}`);
    await setup(["--undo"]);
    expect(await statusOf(`own-${tool}`)).toBe("active");
  });

  test.each([
    [{ [HOOKS[tool]]: "{ broken" }, ["--role", "worker"], "is not a JSON object"],
    [{ [HOOKS[tool]]: '{"hooks":{"Stop":7}}' }, ["--role", "worker"], "already has its own hooks.Stop"],
    [
      { ".mcp.json": '{"mcpServers":{"muster":{}}}', ".codex/config.toml": '[mcp_servers."muster"]\n' },
      ["--role", "worker"],
      "already has",
    ],
    [{}, [], "Pass --role"],
    [{}, ["--role", "operator"], "worker, verifier, coordinator"],
    [{}, ["--undo"], "There is no setup"],
  ])("changes nothing when it cannot go on (%#)", async (files, args, words) => {
    const { dir, attempt } = project(files);
    const before = contents(dir);
    expect(await attempt([...args, "--name", "never"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
    expect(contents(dir)).toEqual(before);
    expect(await statusOf("never")).toBeUndefined();
  });
});
