import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { showAnything } from "../../client/cli/views/anything.ts";
import { print, styled } from "../../client/common/terminal/print.ts";
import { table } from "../../client/common/terminal/table.ts";
import { startCli } from "../support/cli.ts";
import { runInProcess, shellWords } from "../support/cli-in-process.ts";

let cli;
beforeAll(async () => {
  cli = await startCli();
  vi.stubEnv("MUSTER_URL", cli.board.url);
});
afterAll(() => cli.stop());
afterEach(() => {
  process.stdout.isTTY = undefined;
});

function as(agent, ...args) {
  vi.stubEnv("MUSTER_TOKEN", agent?.token ?? cli.board.adminToken);
  return runInProcess(args);
}
const operator = (...args) => as(undefined, ...args);
const printed = async (lines) => (await runInProcess([], () => print(...lines))).stdout;

// Clears the screen, sets the title, rubs out the line, starts a C1 sequence, reverses the rest and forges a row.
const HOSTILE = "a\x1b[2J\x1b]0;x\x07\r\b\x9b31m\u202eb\u2066\u2028\nforged";

test("users' text reaches the terminal only as text, in every view", async () => {
  const [worker, verifier] = [await cli.agent("w1", "worker"), await cli.agent("v1", "verifier")];
  const contract = {
    title: HOSTILE,
    outcome: HOSTILE,
    constraints: [HOSTILE],
    // The board refuses a label with a control character, but not one that reverses text.
    labels: ["a\u202eb"],
    checks: [{ kind: "review", criteria: HOSTILE }],
  };
  const { id } = (await cli.admin.propose(contract)).task;
  const replies = [
    await as(worker, "claim", id),
    await as(worker, "step", 1, "--set", `${HOSTILE}=${HOSTILE}`, "--note", HOSTILE),
    await as(worker, "effect", "db:x", "--once-key", HOSTILE, "--allocation", 1),
    await as(worker, "settle", 1, "--happened", "--result", HOSTILE),
    await as(worker, "submit", 1, "--summary", HOSTILE),
    await as(verifier, "claim"),
    await as(verifier, "verdict", 2, "--fail", `c1=${HOSTILE}`),
    await as(worker, "claim"),
    await as(worker, "escalate", 3, "--question", HOSTILE, "--option", HOSTILE),
    await operator("fact", HOSTILE, HOSTILE),
    await operator("send", "w1", HOSTILE, "--kind", "ask"),
    await as(worker, "inbox"),
  ];
  expect(replies.filter(({ code }) => code !== 0)).toEqual([]);

  const views = [
    "tasks",
    `show ${id}`,
    `why ${id}`,
    `graph ${id}`,
    `contracts ${id}`,
    "attention",
    "events",
    "allocations",
    "effects",
    "facts",
    "messages",
    "message 1",
  ];
  for (const view of views) {
    const reply = await operator(...shellWords(view));
    expect(reply.stdout, view).toContain("\\u202eb");
    expect(reply.stdout, view).not.toMatch(/^forged/m);
    replies.push(reply, await operator(...shellWords(view), "--json"));
  }
  replies.push(
    await operator("resume"),
    await operator(HOSTILE),
    await operator("show", HOSTILE),
    await operator("agent", "revoke", HOSTILE),
  );
  const everything = replies.map(({ stdout, stderr }) => stdout + stderr).join("");
  expect(everything.match(/[^ -~\n…]/g)).toBeNull();
  expect(JSON.parse((await operator("show", id, "--json")).stdout).task.title).toBe(HOSTILE);
});

test("colour is only for a terminal", async () => {
  vi.stubEnv("NO_COLOR", undefined);
  vi.stubEnv("FORCE_COLOR", "1");
  expect(await printed([styled("green", "done")])).toBe("done\n");
  process.stdout.isTTY = true;
  expect(await printed([styled("green", "done")])).toBe("\x1b[32mdone\x1b[39m\n");
});

test("a table aligns wide characters, and cuts only its last column", async () => {
  const rows = [
    ["日本", "x".repeat(40)],
    ["e\u0301", null],
  ];
  expect(await printed(table(["KEY", "VALUE"], rows, 32))).toBe(
    `KEY   VALUE\n日本  ${"x".repeat(25)}…\ne\u0301     -\n`,
  );
});

test("a reply with no view of its own is still readable", async () => {
  const reply = { counts: { added: 2 }, rows: [{ id: 1, tags: ["a"] }], nextPage: null };
  expect(await printed(showAnything(reply))).toBe('counts.added  2\nrows:\nid  tags\n1   ["a"]\n');
});

test("a page says that there is more, and --all reads it", async () => {
  await cli.admin.plan({ tasks: ["a", "b", "c"].map((title) => ({ title, labels: ["paged"] })) });
  const page = ["tasks", "--label", "paged", "--limit", 1];
  expect((await operator(...page)).stderr).toMatch(/--all/);
  const { tasks, nextPage } = JSON.parse((await operator(...page, "--all", "--json")).stdout);
  expect([tasks.map(({ title }) => title), nextPage]).toEqual([["a", "b", "c"], null]);
});

test("an imported task's original is printed whole, across its parts", async () => {
  const source = { system: "beads", id: "b-1" };
  const originals = ["a", "b", "c"].map((letter, part) => ({ source, part, text: letter.repeat(64_000) }));
  const { ids } = await cli.admin.importTasks({ records: [{ source, title: "Old", status: "done" }], originals });
  expect((await operator("original", ids[0])).stdout).toBe(`${originals.map(({ text }) => text).join("")}\n`);
  expect((await operator("imports", "beads")).stdout).toMatch(/b-1 +\d+ +done +Old/);
});

test("the summaries say what is ready, and who did what", async () => {
  const lead = await cli.agent("lead", "coordinator");
  await lead.client.propose({ title: "Summed" });
  const { tasks } = await cli.admin.listTasks({ status: "queued" });
  expect((await operator("counts")).stdout).toMatch(new RegExp(`^queued +${tasks.length}$`, "m"));
  expect((await operator("demand")).stdout).toMatch(/^ready +[1-9]/);
  expect((await operator("activity")).stdout).toMatch(/^lead +1 +0 /m);
});

test("an effect that is not allowed, and a stop, exit 5", async () => {
  const worker = await cli.agent("w2", "worker");
  const { task } = await cli.admin.propose({ title: "Refund", budget: { noops: 1 } });
  const { id } = (await worker.client.claim({ taskId: task.id })).allocation;
  const refund = () => as(worker, "effect", "pay:refunds", "--once-key", "r1", "--allocation", id);
  expect((await refund()).code).toBe(0);
  expect(await refund()).toMatchObject({ code: 5, stdout: expect.stringMatching(/^Not allowed[\s\S]*Do not make/) });
  expect(await as(worker, "step", id)).toMatchObject({
    code: 5,
    stdout: expect.stringMatching(/^stop[\s\S]*Stop working/),
  });
});

test("why follows a chain of dependencies to its cause, and says what to run", async () => {
  const tasks = [
    { ref: "a", title: "Buy" },
    { ref: "b", title: "Build", dependsOn: ["a"] },
    { ref: "c", title: "Sell", dependsOn: ["b"] },
  ];
  const { refs } = await cli.admin.plan({ tasks });
  await cli.admin.cancel({ id: refs.a });
  const { stdout } = await operator("why", refs.c);
  expect(stdout.match(/^Task .*/gm)).toEqual([
    `Task ${refs.c} is queued: Sell`,
    `Task ${refs.b} is queued: Build`,
    `Task ${refs.a} is cancelled: Buy`,
  ]);
  const { etag } = (await cli.admin.getTask({ id: refs.b })).task;
  expect(stdout).toContain(`muster amend ${refs.b} --if-match ${etag} --reason … --set-depends-on`);
});

test("a mistyped field in a file is refused by name, and never dropped", async () => {
  const { code, stderr } = await cli.muster(["propose", "--file", "-"], { input: "title: T\nconstraint: [x]" });
  expect([code, stderr]).toEqual([3, expect.stringContaining("nearest known one is constraints")]);
});
