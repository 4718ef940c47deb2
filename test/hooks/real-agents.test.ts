import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startCli, startProcess } from "../support/cli.ts";
import { hasHarnesses } from "../support/harness-programs.ts";
import { newProject } from "../support/hooks.ts";
import { scriptedEnvironment, startScriptedModel } from "../support/scripted-model.ts";

const START = {
  claude: ["-p", "Go.", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
  // A person would trust the hooks under /hooks.
  codex: ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", "Go."],
};

/** Sets a tool up in a new project, and runs one session of it that holds a task. */
async function session(tool, fields, script) {
  const cli = await startCli();
  onTestFinished(cli.stop);
  const model = await startScriptedModel(script);
  onTestFinished(model.stop);
  const { dir } = newProject(cli.home);
  const env = scriptedEnvironment(model, cli.home);
  appendFileSync(
    join(cli.home, ".codex/config.toml"),
    `\n[projects.${JSON.stringify(dir)}]\ntrust_level = "trusted"\n`,
  );
  await cli.json(["setup", tool, "--role", "worker"], { cwd: dir });
  const { id } = (await cli.admin.propose({ title: "Mend the build", ...fields })).task;
  const { child, done } = startProcess(tool, START[tool], { cwd: dir, env });
  onTestFinished(() => child.kill());
  const { stdout, stderr } = await done;
  return { dir, model, printed: stdout + stderr, task: (await cli.admin.getTask({ id })).task };
}

const hasTask = ({ body }) => JSON.stringify(body).includes("Mend the build");

describe.skipIf(!hasHarnesses())("the hooks in a real session", () => {
  test.each(["claude", "codex"])("of %s warn of a failing command that is repeated, and escalate it", async (tool) => {
    const loop = (request) => (hasTask(request) && request.turn < 14 ? { run: "ls missing" } : { say: "Ready." });
    const { model, task, printed } = await session(tool, { budget: { repeats: 3, noops: 2 } }, loop);
    expect(task.escalation?.reason, printed).toBe("noop_streak");
    expect(JSON.stringify(model.requests.at(-1).body)).toContain("More repeats will end this run");
    // Claude Code lets a hook end the turn. In Codex, it can only deny each further call.
    if (tool === "claude") expect(model.requests.at(-1).turn).toBeLessThan(11);
    else expect(model.requests.at(-1).results.at(-1)).toMatch(/is escalated|You hold no task/);
  });

  test("of claude let it wait for a subagent, whose work is then its step", async () => {
    const helper = { description: "Help", prompt: "You are the helper.", run_in_background: true };
    let asked = false;
    const script = (request) => {
      if (request.text.includes("You are the helper."))
        return request.turn === 0 ? { run: "sleep 5; touch helped" } : { say: "Helped." };
      if (asked || !hasTask(request)) return { say: "Waiting." };
      asked = true;
      return { tool: "Agent", input: helper };
    };
    const { dir, task, printed } = await session("claude", { budget: { noops: 1 } }, script);
    expect(existsSync(join(dir, "helped")), printed).toBe(true);
    // The step with the helper's file, and the idle turn after it.
    expect(task.spent.steps).toBe(2);
  });
});
