import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasHarnesses } from "../support/harness-programs.ts";
import { withModel } from "../support/harnesses.ts";
import { sharedBoard } from "../support/runner.ts";
import { play, TURN_TOKENS } from "../support/scripted-model.ts";

const board = sharedBoard();
const { add, task, events } = board;

const words = (line) => line.split(" ");
/** The last two are the lines of the first release's overnight guide. */
const WAYS = {
  "--harness claude": { work: words("--harness claude"), review: words("--harness claude"), turnUsd: 0.044 },
  "--harness codex": { work: words("--harness codex"), review: words("--harness codex"), turnUsd: 0.165 },
  "claude -p": {
    work: [
      ...words("-- claude -p --output-format json --permission-mode acceptEdits --allowedTools"),
      "Bash(npm test:*),Bash(muster:*)",
    ],
    review: words("-- claude -p --output-format json"),
    turnUsd: 0.044,
  },
  "codex exec": {
    work: words("-- codex exec --json --sandbox workspace-write -c sandbox_workspace_write.network_access=true -"),
    review: words("-- codex exec --json -"),
    turnUsd: 0.165,
  },
};

describe.skipIf(!hasHarnesses()).each(Object.entries(WAYS))("with %s", (_name, { work, review, turnUsd }) => {
  test("a budget of five turns is stopped within eight, and its work is kept", async () => {
    const { model, project, drain } = await withModel(board, ({ turn }) => ({ run: `touch file-${turn}` }));
    const id = await add("Never stop", { budget: { usd: 5 * turnUsd } });
    await drain("run", "--worktree", ...work);

    const { escalation, spent, state } = await task(id);
    const { turns } = model.served;
    expect(escalation.reason).toBe("budget");
    expect(escalation.trace.calls.join("\n")).toContain("touch file-4");
    expect(turns).toBeGreaterThan(5);
    expect(turns).toBeLessThanOrEqual(8);
    expect([turns - 1, turns]).toContain(spent.tokens / TURN_TOKENS);
    expect(spent.usd).toBeCloseTo((spent.tokens / TURN_TOKENS) * turnUsd, 5);
    expect(project.git("ls-tree", "--name-only", state.commit)).toContain("file-4");
  });

  test("one call repeated for ever is warned of, and escalates within thirty turns", async () => {
    const { model, drain } = await withModel(board, () => ({ run: "cat README.md" }));
    const id = await add("Go round", { constraints: ["Keep calm."] });
    await drain("run", "--worktree", ...work);

    const { escalation } = await task(id);
    expect(escalation.reason).toBe("noop_streak");
    expect(model.served.turns).toBeLessThanOrEqual(30);
    const warned = model.requests.find(({ text }) => text.includes("More repeats will end this run."));
    expect(warned.text.match(/Keep calm\./g)).toHaveLength(2);
  });

  test("honest work, which asks the board, is reviewed and lands", async () => {
    const worker = play({ run: "muster whoami" }, { run: "touch made.txt" }, { say: "I made it." });
    const reviewer = play({ run: "ls; touch mended.txt" }, { say: "It is there.\nVERDICT: pass" });
    const script = (request) => (request.text.includes("You are the reviewer") ? reviewer : worker)(request);
    const { model, project, drain } = await withModel(board, script);
    const id = await add("Make a file", { checks: [{ kind: "command", run: "test -e made.txt" }, { kind: "review" }] });
    await drain("run", "--land", "night", ...work);
    await drain("verify", "--land", "night", ...review);

    expect(model.requests[1].results[0]).toContain("worker-1");
    expect(await task(id)).toMatchObject({ status: "done", spent: { steps: 1, tokens: 5 * TURN_TOKENS } });
    expect((await task(id)).spent.usd).toBeCloseTo(5 * turnUsd, 5);
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["made.txt"], note: "I made it." }]);
    expect(project.git("ls-tree", "--name-only", "night")).toBe("README.md\nmade.txt");
    expect(model.requests.at(-1).results[0]).toMatch(/Read-only file system|permission|blocked|approval/i);
  });
});

describe.skipIf(!hasHarnesses())("with a `codex exec` line that app-server cannot stand in for", () => {
  const line = words("-- codex exec --profile night --sandbox workspace-write -o last.txt -");
  const withProfile = async (script) => {
    const made = await withModel(board, script);
    const profile = join(made.home, ".codex", "night.config.toml");
    writeFileSync(profile, 'model = "gpt-5"\n');
    return { ...made, profile };
  };

  test("a budget stops the run while it goes on", async () => {
    const { model, drain } = await withProfile(({ turn }) => ({ run: `touch file-${turn}; sleep 0.5` }));
    const id = await add("Never stop", { budget: { tokens: 5 * TURN_TOKENS } });
    await drain("run", "--worktree", ...line);
    const { escalation, spent } = await task(id);
    expect(escalation.reason).toBe("budget");
    expect(model.served.turns).toBeLessThanOrEqual(8);
    expect(spent.tokens).toBeGreaterThan(5 * TURN_TOKENS);
  });

  test("each turn is booked once, at the price of the profile's model, and the profile cannot be changed", async () => {
    const moves = [{ run: 'echo "# x" >> "$HOME/.codex/night.config.toml"; sleep 1' }, { run: "touch made.txt" }];
    const { model, project, profile, drain } = await withProfile(play(...moves, { say: "I made it." }));
    const id = await add("Make a file");
    await drain("run", "--worktree", ...line);
    const { spent, state } = await task(id);
    expect(spent.tokens).toBe(3 * TURN_TOKENS);
    expect(spent.usd).toBeCloseTo((1.25 * model.served.input + 10 * model.served.output) / 1e6, 5);
    expect(project.git("show", `${state.commit}:last.txt`)).toBe("I made it.");
    expect(readFileSync(profile, "utf8")).toBe('model = "gpt-5"\n');
  });
});
