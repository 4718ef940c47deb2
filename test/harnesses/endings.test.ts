import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openHarness } from "../../client/harnesses/choose.ts";
import { probeHarness } from "../../client/harnesses/probe.ts";
import { hasHarnesses } from "../support/harness-programs.ts";
import { withModel } from "../support/harnesses.ts";
import { eventually, isAlive, sharedBoard } from "../support/runner.ts";
import { play, TURN_TOKENS, usageLimit } from "../support/scripted-model.ts";

const board = sharedBoard();
const { add, task, events } = board;
const claudeLine = (...flags) => ["--worktree", "--", "claude", "-p", "--output-format", "json", ...flags];
const runnerItems = async () => (await board.admin.attention()).items.filter(({ kind }) => kind === "runner");

describe.skipIf(!hasHarnesses())("a run", () => {
  test("that meets the harness's turn cap is a step, and a denied tool is named in the escalation", async () => {
    const { model, drain } = await withModel(board, ({ turn }) => ({ run: `make target-${turn}` }));
    const id = await add("Build it", { budget: { noops: 2 } });
    const { stderr } = await drain("run", ...claudeLine("--max-turns", "2", "--permission-mode", "acceptEdits"));

    const { escalation, spent } = await task(id);
    expect(escalation.reason).toBe("noop_streak");
    expect(escalation.detail).toContain('Its agent was denied: "Bash: make target-0"');
    expect(escalation.trace.calls.at(-1)).toMatch(/^Bash: make target-3 → /);
    expect([spent.steps, spent.tokens, stderr]).toEqual([2, model.served.tokens, ""]);
  });

  test("at a usage limit goes on with the next harness, and then waits until the reset, which the board shows", async () => {
    const resetsAt = new Date(Math.ceil(Date.now() / 60_000 + 180) * 60_000);
    const script = (request) =>
      request.api === "/v1/messages" || request.turn > 0 ? usageLimit(request, resetsAt) : { run: "touch a" };
    const { model, project, start } = await withModel(board, script);
    const id = await add("Outlast the limit");
    const runner = start("run", "--worktree", "--harness", "claude,codex");
    await runner.until(/going on with codex. claude is at a usage limit/);
    await runner.until(/released, now queued/);
    expect(await task(id)).toMatchObject({ spent: { attempts: 0, steps: 0, tokens: TURN_TOKENS } });
    await eventually(() => expect(project.git("ls-tree", "--name-only", `muster/task-${id}`)).toContain("a"));
    runner.child.kill("SIGTERM");
    await runner.done;

    // Claude Code gave no reset time, so only Codex alone has one to wait for.
    const next = await add("Wait for the reset");
    model.script = (request) => usageLimit(request, resetsAt);
    await board.admin.cancel({ id });
    const alone = start("run", "--worktree", "--harness", "codex");
    await alone.until(/released, now queued/);
    expect(Date.parse((await task(next)).notBefore)).toBeGreaterThanOrEqual(resetsAt.getTime());
    const detail = expect.stringContaining(`It tries again at ${resetsAt.toISOString().replace(".000", "")}`);
    await eventually(async () => expect(await runnerItems()).toMatchObject([{ reason: "outage", detail }]));
  });

  test("that is killed loses no spend, and leaves no command running and no file of its sandbox", async () => {
    const { model, project, drain } = await withModel(board, play({ run: "touch a" }, { run: "sleep 3600" }));
    const id = await add("Be killed");
    const claude = join(project.out, "claude");
    // The real program, after it has said which process it is.
    project.write({ "../out/claude": `#!/bin/sh\necho $$ > "$OUT/pid"\nexec claude "$@"\n` });
    chmodSync(claude, 0o700);
    const settings = JSON.stringify({ sandbox: { enabled: true } });
    const running = drain(
      "run",
      "--no-sandbox",
      "--backoff",
      "600",
      "--worktree",
      "--",
      claude,
      "-p",
      "--allowedTools",
      "Bash",
      "--settings",
      settings,
    );
    const pid = Number(await project.written("pid"));
    await eventually(async () => expect((await task(id)).spent.tokens).toBe(2 * TURN_TOKENS));
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ").map(Number);
    process.kill(pid, "SIGKILL");
    await running;

    expect(await task(id)).toMatchObject({
      status: "queued",
      spent: { attempts: 0, tokens: model.served.tokens, usd: 0.088 },
    });
    expect(children.filter(isAlive)).toEqual([]);
    expect(project.git("ls-tree", "-r", "--name-only", `muster/task-${id}`)).toBe("README.md\na");
  });

  test("of Codex is interrupted at --max-usd, which the attention list then shows", async () => {
    const { model, drain } = await withModel(board, ({ turn }) => ({ run: `touch file-${turn}` }));
    const id = await add("Spend it all");
    const { stdout, stderr } = await drain("run", "--worktree", "--harness", "codex", "--max-usd", "0.4");

    expect(stdout).toContain("its cap of $0.4 is spent");
    expect(stderr.match(/No price is known for/g)).toHaveLength(1);
    expect(model.served.turns).toBeLessThanOrEqual(5);
    expect(await task(id)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
    expect(await events(id, "step.recorded")).toMatchObject([{ progress: true }]);
    expect(await runnerItems()).toMatchObject([{ reason: "cap" }]);
  });

  test.each(["claude", "codex"])("of %s as a probe tells whether it reaches its model", async (kind) => {
    const { model, project, env } = await withModel(board, () => ({ say: "ready" }));
    const where = { cwd: project.dir, env, log: join(project.out, "log"), signal: new AbortController().signal };
    const probe = () => probeHarness(openHarness({ kind }), where);
    expect(await probe()).toMatchObject({ ending: { kind: "finished" }, spent: { tokens: TURN_TOKENS } });
    model.script = () => ({
      status: 400,
      body: { error: { type: "invalid_request_error", message: "No such account." } },
    });
    expect((await probe()).ending).toMatchObject({
      kind: "failed",
      detail: expect.stringContaining("No such account."),
    });
  });
});
