import { createServer, request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, isAlive, sharedBoard } from "../support/runner.ts";

const board = sharedBoard();
const { add, task, events } = board;

// These scripts print what Claude Code would, as a wrapper around it does.
const print = (line) => `echo '${JSON.stringify(line)}'`.replaceAll("$n", () => "'$n'");
const call = (command) =>
  print({
    type: "assistant",
    message: {
      id: "m$n",
      usage: { input_tokens: 10 },
      content: [{ type: "tool_use", id: "t$n", name: "Bash", input: { command } }],
    },
  });
const answer = (content) =>
  print({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: "t$n", content }] } });
const result = (fields = {}) => print({ type: "result", result: "Done.", ...fields });
const times = (count, body) => `for n in $(seq ${count}); do ${body}; done`;

describe("the loop rule", () => {
  test.each([
    ["makes new content each time", `${call("sh grow.sh")}; echo $n >> a; ${answer("")}`],
    ["gets a new result each time", `${call("ci status")}; ${answer("$n0% built")}`],
    ["sleeps between looks at a build", `${call("sleep 30; ci status")}; ${answer("running")}`],
  ])("spares a call that %s", async (_what, body) => {
    const id = await add("Keep at it");
    await board.project().work(`${times(15, `${body}; sleep 0.1`)}; touch b; ${result()}`, ["--worktree"]);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { steps: 1 } });
  });

  test("keeps the work before a loop as one step, and counts the loop as a no-op", async () => {
    const id = await add("Go round", { budget: { noops: 1, repeats: 3 } });
    const loop = times(1000, `${call("ls")}; ${answer("a")}; sleep 0.1`);
    await board.project().work(`echo x > a; ${loop}`, ["--worktree"]);
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["a"], progress: true }, { progress: false }]);
    expect((await task(id)).escalation).toMatchObject({
      reason: "noop_streak",
      trace: { calls: expect.arrayContaining(["Bash: ls → a"]) },
    });
  });
});

describe("--stall", () => {
  test("ends a silent run as an outage", async () => {
    const id = await add("Say nothing");
    const { stderr } = await board.project().work("sleep 3600", ["--stall", "0.2", "--backoff", "600"]);
    expect(stderr).toContain("was silent for 0.2 s");
    expect(await task(id)).toMatchObject({ status: "queued", spent: { attempts: 0, steps: 0 } });
  });

  test("spares one long command", async () => {
    const id = await add("Run the suite");
    await board.project().work(`${call("npm test")}; sleep 5; ${answer("ok")}; ${result()}`, ["--stall", "3"]);
    expect((await task(id)).status).toBe("verifying");
  });
});

test("a process that hangs after its result is ended, and the result is used", async () => {
  const id = await add("Never leave");
  await board.project().work(`touch a; ${result({ total_cost_usd: 0.5 })}; sleep 3600`, ["--grace", "0.1"]);
  expect(await task(id)).toMatchObject({
    status: "verifying",
    verification: { summary: "Done." },
    spent: { usd: 0.5 },
  });
});

test("a limit that comes as the answer, with exit code 0, is an outage until its reset", async () => {
  const id = await add("Wait for the morning");
  const resetsAt = Math.round(Date.now() / 1000) + 7_200;
  await board.project().work(`echo "Claude AI usage limit reached|${resetsAt}"`);
  const { status, spent, notBefore } = await task(id);
  expect([status, spent.steps, spent.attempts]).toEqual(["queued", 0, 0]);
  expect(Date.parse(notBefore)).toBeGreaterThanOrEqual(resetsAt * 1000);
});

describe("a child in a process session of its own", () => {
  const DETACH = `const { pid } = require("child_process").spawn("sleep", ["3600"], { detached: true, stdio: "ignore" });
    require("fs").writeFileSync(process.env.OUT + "/pid", pid + "\\n"); process.exit()`;
  const stray = `"${process.execPath}" -e '${DETACH}'`;

  test("ends with the run", async () => {
    const project = board.project();
    await add("Leave one behind");
    await project.work(stray);
    expect(isAlive(Number(project.read("pid")))).toBe(false);
  });

  test.runIf(process.platform === "linux")("ends with a runner that is killed", async () => {
    const project = board.project();
    await add("Leave one behind in a crash");
    const runner = project.start(["run", "--", "sh", "-c", `${stray}; sleep 3600`]);
    const pid = Number(await project.written("pid"));
    runner.child.kill("SIGKILL");
    await eventually(() => expect(isAlive(pid)).toBe(false));
  });
});

test("spend and the transcript reach the board while the run goes on, and hundreds of turns take a few writes", async () => {
  const requests = [];
  const proxy = createServer((incoming, reply) => {
    const { method, url, headers } = incoming;
    requests.push({ method, url, at: performance.now() });
    const passed = request(new URL(url, board.cli.board.url), { method, headers }, (answered) =>
      answered.pipe(reply.writeHead(answered.statusCode, answered.headers)),
    );
    incoming.pipe(passed.on("error", () => reply.destroy()));
  });
  await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
  onTestFinished(() => proxy.close().closeAllConnections());
  const project = board.project();
  const id = await add("Work at length");
  const script = `n=0; until [ -e "$OUT/go" ]; do n=$((n+1)); ${call("echo $n")}; ${answer("$n")}; sleep 0.02; done; echo $n > "$OUT/turns"; ${result()}`;
  const running = project.work(script, ["--worktree"], {
    env: { MUSTER_URL: `http://127.0.0.1:${proxy.address().port}` },
  });
  await eventually(async () => expect((await events(id, "spend.recorded")).length).toBeGreaterThan(1));
  const [claim, ...writes] = requests
    .slice(requests.findIndex(({ url }) => url === "/v1/claims"))
    .filter(({ method }) => method !== "GET");
  const { stdout: live } = await project.start(["log", String(id)]).done;
  project.signal("go");
  await running;

  expect(live).toContain("echo 1");
  // A slow machine can only lengthen the time, and so allow more.
  expect(writes.length).toBeLessThanOrEqual((writes.at(-1).at - claim.at) / 5_000);
  expect((await task(id)).spent.tokens).toBe(10 * Number(project.read("turns")));
});
