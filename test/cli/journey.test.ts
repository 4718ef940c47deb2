import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { startCli } from "../support/cli.ts";
import { runInProcess, shellWords } from "../support/cli-in-process.ts";

let cli;
beforeAll(async () => {
  cli = await startCli();
});
afterAll(() => cli.stop());

/** Runs a line as an agent, checks its exit code, and returns all that it printed. */
async function run(line, options, expectedCode = 0) {
  const { code, stdout, stderr } = await cli.muster(shellWords(line), options);
  expect(code, `${line}\n${stdout}${stderr}`).toBe(expectedCode);
  return stdout + stderr;
}

async function hire(name, role) {
  const [, token] = /MUSTER_TOKEN=(\S+)/.exec(await run(`agent add ${name} --role ${role}`));
  return { env: { MUSTER_TOKEN: token } };
}

const PLAN = `
- ref: fix
  title: Fix the login test
  constraints: [Do not skip tests.]
  checks: [{ kind: state, key: passing, op: gte, value: 42 }, { kind: review }]
- title: Release
  dependsOn: [fix]
`;

test("a coordinator, a worker and a verifier take a task from proposal to done", async () => {
  const [lead, worker, verifier] = await Promise.all([
    hire("lead", "coordinator"),
    hire("w1", "worker"),
    hire("v1", "verifier"),
  ]);
  const watcher = cli.start(["watch", "--json"]);
  try {
    await watcher.until(/Watching/);
    expect(await run("plan -", { ...lead, input: PLAN })).toMatch(/2 +queued +2 +dependency +Release/);
    expect(await run("why 2", lead)).toMatch(/depends on task 1[\s\S]*Task 1 is queued[\s\S]*muster claim/);

    expect(await run("claim", worker)).toMatch(/Do not skip tests\.[\s\S]*muster step 1 /);
    const holder = { env: { ...worker.env, MUSTER_ALLOCATION: "1" } };
    expect(await run("step --set passing=41 --spent usd=0.25", holder)).toMatch(/^continue/);
    expect(await run("submit", holder, 5)).toMatch(/c1 \(state\) fail[\s\S]*muster reread 1/);
    expect(await run("step --set passing=42", holder, 3)).toMatch(/reread_required[\s\S]*muster reread 1/);

    await run("amend 1 --reason Legal --constraint 'Keep the header.'", lead);
    expect(await run("resume", worker)).toMatch(/Allocation 1[\s\S]*> Do not skip tests\.\n> Keep the header\./);
    await run("reread", holder);
    await run("step --set passing=42", holder);
    expect(await run("submit --summary -", { ...holder, input: "Fixed the race.\n" })).toMatch(/Task 1 is verifying/);
    expect(await run("step --set passing=43", holder, 3)).toMatch(/allocation_ended[\s\S]*muster claim/);
    expect(await run("claim", worker, 5)).toMatch(/Nothing to claim[\s\S]*verification/);

    expect(await run("claim", verifier)).toMatch(/Fixed the race\.[\s\S]*muster verdict 2 /);
    expect(await run("verdict 2 --pass 'c2=Ran the tests.'", verifier)).toMatch(/Task 1 is done/);
    const { task } = await cli.json(["show", 1]);
    expect(task).toMatchObject({
      state: { passing: 42 },
      spent: { usd: 0.25 },
      result: { how: "checks", summary: "Fixed the race." },
    });

    await watcher.until(/"task\.done"/);
  } finally {
    watcher.child.kill();
  }
  const watched = (await watcher.done).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { events } = await cli.admin.listEvents();
  expect(watched).toEqual(events.filter(({ type }) => type !== "agent.created"));
});

test("a worker's proposal waits for approval, and a resent one is written once", async () => {
  const worker = await cli.agent("w2", "worker");
  const propose = ["propose", "Tidy the changelog", "--idempotency-key", "tidy-1"];
  const { task } = await cli.json(propose, worker);
  expect((await cli.json(propose, worker)).task.id).toBe(task.id);

  const refused = await cli.muster(["approve", task.id, "--json"], worker);
  expect([refused.code, JSON.parse(refused.stdout).code]).toEqual([3, "forbidden"]);
  expect(await run(`approve ${task.id}`)).toMatch(/is queued/);
});

test("a waiting claim holds its task for only seconds until it has confirmed the grant", async () => {
  const worker = await cli.agent("w3", "worker");
  vi.stubEnv("MUSTER_URL", cli.board.url);
  vi.stubEnv("MUSTER_TOKEN", worker.token);
  const send = fetch;
  const waits = [];
  const leaseSeconds = ({ startedAt, expiresAt }) => (Date.parse(expiresAt) - Date.parse(startedAt)) / 1000;
  let whileWaiting;
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    const body = JSON.parse(init.body ?? "{}");
    if (!body.waitSeconds || !whileWaiting) return send(url, init);
    const [reply] = await Promise.all([send(url, init), whileWaiting()]);
    const { allocations } = await cli.admin.listAllocations({ agent: "w3", live: true });
    waits.push({ seconds: body.waitSeconds, leases: allocations.map(leaseSeconds) });
    return reply;
  });
  onTestFinished(() => spy.mockRestore());
  const claim = (...flags) => runInProcess(["claim", "--wait", 600, "--label", "late", ...flags]);

  whileWaiting = () => cli.admin.propose({ title: "Late work", labels: ["late"] });
  const granted = await claim("--json", "--idempotency-key", "late-1");
  const { id, ...lease } = JSON.parse(granted.stdout).allocation;
  expect(waits).toEqual([{ seconds: 50, leases: [10] }]);
  expect(leaseSeconds(lease)).toBeGreaterThanOrEqual(900);
  whileWaiting = undefined;
  expect(JSON.parse((await claim("--json", "--idempotency-key", "late-1")).stdout).allocation.id).toBe(id);

  await worker.client.submit({ id });
  whileWaiting = () => cli.admin.sendMessage({ to: "w3", kind: "ask", body: "Still there?" });
  expect(await claim()).toMatchObject({ code: 5, stdout: expect.stringContaining("1 unread") });
});

test("the examples in docs/reference/cli.md run as they are written", async () => {
  const page = readFileSync(join(packageRoot(), "docs/reference/cli.md"), "utf8");
  const [operator, w1, v1, changes] = [...page.matchAll(/```sh\n(muster .*?)\n```/gs)].map(([, block]) =>
    block.split("\n"),
  );
  const fresh = await startCli();
  onTestFinished(() => fresh.stop());
  vi.stubEnv("MUSTER_URL", fresh.board.url);
  const runAll = async (token, lines) => {
    vi.stubEnv("MUSTER_TOKEN", token);
    const replies = [];
    for (const line of lines) replies.push(await runInProcess(shellWords(line).slice(1)));
    expect(replies.filter(({ code }) => code !== 0)).toEqual([]);
    return replies.map(({ stdout }) => stdout).join("");
  };

  const tokens = (await runAll(fresh.board.adminToken, [...operator, ...changes])).match(/(?<=MUSTER_TOKEN=)\S+/g);
  await runAll(tokens[0], w1);
  expect(await runAll(tokens[1], v1)).toContain("Task 1 is done");

  const { tasks } = await fresh.json(["plan", "-"], { input: /```yaml\n(.*?)```/s.exec(page)[1] });
  expect(tasks[1].dependsOn).toEqual([tasks[0].id]);
  const checks = /\| Check \|.*?\n\n/s
    .exec(page)[0]
    .split("\n")
    .slice(2)
    .flatMap((row) => row.split("|")[2]?.match(/(?<=^ `|or `)[^`]+/g) ?? []);
  await runAll(fresh.board.adminToken, [
    "muster policy set httpHosts=staging.example.com",
    `muster propose T --check ${checks.join(" --check ")}`,
  ]);
  expect((await fresh.admin.getTask({ id: 4 })).task.contract.checks).toHaveLength(8);
});
