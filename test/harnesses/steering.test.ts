import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hasHarnesses } from "../support/harness-programs.ts";
import { withModel } from "../support/harnesses.ts";
import { sharedBoard } from "../support/runner.ts";
import { play } from "../support/scripted-model.ts";

const board = sharedBoard();
const { add, task, events } = board;
const installed = hasHarnesses();

const SUBAGENTS = {
  claude: [
    { tool: "Agent", input: { description: "Help", prompt: "Do the small part.", subagent_type: "general-purpose" } },
  ],
  codex: [
    {
      tool: "spawn_agent",
      namespace: "collaboration",
      input: { task_name: "help", message: "Do the small part.", fork_turns: "none" },
    },
    { tool: "wait_agent", namespace: "collaboration", input: {} },
  ],
};

describe.skipIf(!installed).each(["claude", "codex"])("%s", (harness) => {
  const flags = ["--worktree", "--harness", harness];

  test("hears of an amendment, a comment and mail while it runs", async () => {
    const news = ["Use tabs.", "The server is slow today.", "Which port?"];
    const script = ({ text, turn }) =>
      news.every((said) => text.includes(said)) ? { say: "Heard." } : { run: `sleep 1; echo ${turn} > a` };
    const { model, drain } = await withModel(board, script);
    const id = await add("Listen");
    const sender = await board.cli.agent(`sender-${harness}`, "worker");
    const first = Promise.withResolvers();
    model.script = (request) => {
      first.resolve();
      return script(request);
    };
    const running = drain("run", ...flags);
    await first.promise;
    await board.admin.comment({ id, kind: "plain", body: news[1] });
    await board.admin.amend({ id, reason: "More", addConstraints: [news[0]] });
    await sender.client.sendMessage({ to: "worker-1", kind: "ask", body: news[2] });

    expect((await running).stdout).toContain("after 1 run(s)");
    expect(await task(id)).toMatchObject({
      status: "verifying",
      spent: { steps: 1 },
      verification: { summary: "Heard." },
    });
  });

  test("resumes its conversation when the task returns, and books each turn once, a subagent's too", async () => {
    const main = play(...SUBAGENTS[harness], { run: 'muster escalate --question "Which colour?"' });
    const script = (request) => (request.text.includes("Paint it") ? main : play({ run: "echo part" }))(request);
    const { model, drain } = await withModel(board, script);
    const id = await add("Paint it");
    await drain("run", ...flags);
    expect(model.requests.some(({ results }) => /\bpart\b/.test(results[0]))).toBe(true);
    await board.admin.resolve({ id, action: "retry", guidance: "Green." });
    await drain("run", ...flags);

    const last = model.requests.at(-1);
    expect([last.turn, last.text]).toEqual([SUBAGENTS[harness].length + 1, expect.stringContaining("Green.")]);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { tokens: model.served.tokens } });
  });

  test("has its brief again after a compaction, and writes only in its checkout", async () => {
    // Both harnesses let a command write in /tmp.
    const outside = mkdtempSync("/var/tmp/muster-");
    onTestFinished(() => rmSync(outside, { recursive: true }));
    const moves = [
      { run: `touch inside ${outside}/escaped` },
      { run: "echo 1" },
      { run: "echo 2", usage: { input: 990_000, output: 1 } },
    ];
    const summary = { say: "<summary>It was long.</summary>" };
    const script = ({ text }) =>
      moves.shift() ??
      (text.includes("It was long.") && !text.includes("word for word") ? { run: "sleep 1" } : summary);
    const { model, drain } = await withModel(board, script);
    const id = await add("Go on for long", { constraints: ["Keep every test."] });
    await drain("run", ...flags);

    expect(model.requests.at(-1).text).toMatch(/Keep every test\.[\s\S]*Your conversation was summarised/);
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["inside"] }]);
    expect(existsSync(join(outside, "escaped"))).toBe(false);
  });
});

describe.skipIf(!installed)("Claude Code with three jobs", () => {
  test("drains a backlog, and the board's spend is what the model served", async () => {
    const script = (request) => {
      const [, name] = /Write (\w+)\.txt/.exec(request.text);
      if (request.text.includes("You are the reviewer"))
        return play({ run: `cat ${name}.txt` }, { say: "VERDICT: pass" })(request);
      const usage = { input: 1_000 * name.length, output: 7 };
      return play(
        { run: "cat README.md", usage },
        { run: `echo ${name} > ${name}.txt` },
        { run: "git status --short" },
      )(request);
    };
    const { model, project, drain } = await withModel(board, script);
    const ids = [];
    for (const name of ["parser", "lexer", "printer", "cache"])
      ids.push(
        await add(`Write ${name}.txt`, {
          checks: [{ kind: "command", run: `test -s ${name}.txt` }, { kind: "review" }],
        }),
      );
    const flags = ["--land", "night", "--harness", "claude"];
    await drain("run", "--jobs", "3", ...flags);
    await drain("verify", ...flags);

    const tasks = await Promise.all(ids.map(task));
    const total = (measure) => tasks.reduce((sum, { spent }) => sum + spent[measure], 0);
    const grants = await Promise.all(ids.map((id) => events(id, "allocation.granted")));
    expect(tasks.map(({ status }) => status)).toEqual(ids.map(() => "done"));
    expect(new Set(grants.map(([{ agent }]) => agent)).size).toBe(3);
    expect(project.git("ls-tree", "--name-only", "night").split("\n")).toHaveLength(5);
    expect(total("tokens")).toBe(model.served.tokens);
    // Its default model costs $4 and $20 a million.
    expect(total("usd")).toBeCloseTo((4 * model.served.input + 20 * model.served.output) / 1e6, 5);
  });
});

describe.skipIf(!installed)("an ACP agent", () => {
  const flags = ["--harness", "acp", "--", "opencode", "acp"];

  test("lands honest work, at the cost that it reports", async () => {
    const { project, drain } = await withModel(board, play({ run: "touch made.txt" }, { say: "I made it." }));
    const id = await add("Make a file", { checks: [{ kind: "command", run: "test -e made.txt" }] });
    await drain("run", "--land", "night", ...flags);
    await drain("verify", "--land", "night");
    expect(await task(id)).toMatchObject({ status: "done", result: { summary: "I made it." }, spent: { usd: 0.066 } });
    expect(project.git("ls-tree", "--name-only", "night")).toContain("made.txt");
  });

  test("resumes its conversation, and is charged only for the new turn", async () => {
    const { model, drain } = await withModel(board, play({ run: 'muster escalate --question "Which colour?"' }));
    const id = await add("Paint it");
    await drain("run", "--worktree", ...flags);
    await board.admin.resolve({ id, action: "retry", guidance: "Green." });
    await drain("run", "--worktree", ...flags);
    expect(model.requests.map(({ turn }) => turn)).toEqual([0, 1, 1]);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { usd: 0.099 } });
  });

  test("is warned of a loop, and stopped", async () => {
    const { model, drain } = await withModel(board, () => ({ run: "cat README.md" }));
    const id = await add("Go round", { budget: { noops: 1 } });
    await drain("run", "--worktree", ...flags);
    expect((await task(id)).escalation.reason).toBe("noop_streak");
    expect(model.requests.at(-1).text).toContain("More repeats will end this run.");
    expect(model.served.turns).toBeLessThanOrEqual(10);
  });
});
