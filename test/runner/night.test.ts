import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, isAlive, sharedBoard } from "../support/runner.ts";

const AGENT = [process.execPath, join(import.meta.dirname, "fixtures/night-agent.mjs")];
const TESTS = `"${process.execPath}" run-tests.mjs`;

const FILES = {
  "run-tests.mjs": `import { readdirSync } from "node:fs";
for (const name of readdirSync("test")) await import("./test/" + name);
console.log(readdirSync("test").length + " passed");
`,
  "test/units.mjs": `import assert from "node:assert";
import { readFileSync } from "node:fs";
assert.match(readFileSync("units.txt", "utf8"), /^([a-z]+\\n)+$/);
`,
  "src/.keep": "",
  "units.txt": "gram\n",
};

const PLAN = [
  { ref: "double", title: "Write double", scope: ["src/double.mjs", "test/double.mjs"] },
  { ref: "quadruple", title: "Build quadruple on it", dependsOn: ["double"] },
  { title: "List the metre", dedupKey: "metre" },
  { title: "List the second", dedupKey: "second" },
  { ref: "square", title: "Write square" },
  { ref: "greet", title: "Greet the user" },
  { title: "Document everything", dependsOn: ["quadruple", "square", "greet"] },
  { title: "Make it fast", checks: [{ kind: "command", run: "test -e src/fast.mjs" }] },
];

const board = sharedBoard();

test("a night of eight tasks ends with a green branch", { timeout: 600_000 }, async () => {
  const { admin } = board;
  const project = board.project(FILES);
  project.write({ "units.txt": "the user's own edit\n", "notes.txt": "untracked\n" });
  const checkout = () => [project.git("rev-parse", "HEAD"), project.git("status", "--porcelain", "--branch")];
  const before = checkout();
  await admin.updatePolicy({
    defaultChecks: [{ kind: "command", run: TESTS }],
    allowedCommands: ["test -e src/fast.mjs"],
  });
  writeFileSync(join(project.out, "plan.json"), JSON.stringify(PLAN));

  const coordinator = project.start(["run", "--role", "coordinator", "--backoff", "0.5", "--", ...AGENT]);
  await coordinator.until(/running as coordinator-1/);
  await admin.sendMessage({ to: "coordinator-1", kind: "fyi", body: "Plan the night." });
  const tasks = async () => (await admin.listTasks()).tasks;
  await eventually(async () => expect(await tasks()).toHaveLength(8));

  // The provider is down until it has failed more often than a task has attempts.
  project.signal("provider-down");
  const workers = project.start(["run", "--jobs", "3", "--land", "night", "--backoff", "0.05", "--", ...AGENT]);
  const verifier = project.start(["verify", "--land", "night"]);
  await eventually(() => expect(project.read("refusals").match(/^1$/gm)?.length).toBeGreaterThanOrEqual(4));
  for (const { status, spent } of await tasks()) {
    expect(status).not.toBe("escalated");
    expect(spent).toMatchObject({ attempts: 0, steps: 0 });
  }
  rmSync(join(project.out, "provider-down"));

  const statuses = async () => (await tasks()).map(({ status }) => status);
  await eventually(async () => expect(await statuses()).toEqual([...Array(7).fill("done"), "escalated"]));
  const runners = [workers, verifier, coordinator];
  for (const { child } of runners) child.kill("SIGINT");
  const exits = await Promise.all(runners.map(({ done }) => done));
  expect(exits.map(({ code }) => code)).toEqual([130, 130, 130]);
  expect(exits[0].stderr).toMatch(/^warning: .*usage limit/);

  const [double, , metre, second, square, greet, docs, fast] = await tasks();
  const failures = async ({ id }) =>
    (await board.events(id, "verdict.recorded")).flatMap(({ results }) =>
      results.filter(({ result }) => result === "fail"),
    );
  expect([metre.spent.steps, second.spent.steps]).toEqual([1, 1]);
  expect((await failures(square)).map(({ evidence }) => evidence)).toEqual([expect.stringContaining("6 !== 9")]);
  expect(greet).toMatchObject({ guidance: "Say ahoy.", spent: { attempts: 0, usd: 0.5 } });
  expect(double.spent).toMatchObject({ steps: 1, attempts: 0, tokens: 100, usd: 0.25 });
  expect(docs.spent.steps).toBe(2);
  expect(fast.escalation.reason).toBe("noop_streak");
  const { events } = await admin.listEvents({ type: "task.escalated" });
  expect(events.map(({ taskId }) => taskId).sort()).toEqual([greet.id, fast.id]);
  expect((await admin.listAgents({ role: "worker" })).agents).toHaveLength(3);

  expect(checkout()).toEqual(before);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect((await admin.listAllocations({ live: true })).allocations).toEqual([]);
  expect(project.read("pids").trim().split("\n").map(Number).filter(isAlive)).toEqual([]);

  project.git("switch", "--quiet", "--force", "night");
  expect(execFileSync("sh", ["-c", TESTS], { cwd: project.dir, encoding: "utf8" })).toBe("5 passed\n");
  expect(project.git("show", "night:units.txt").split("\n").sort()).toEqual(["gram", "metre", "second"]);
  expect(project.git("show", "night:src/greet.mjs")).toContain("ahoy");
  expect(project.git("log", "--first-parent", "--format=%s", "main..night").match(/^Land task/gm)).toHaveLength(7);
});
