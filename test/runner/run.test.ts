import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { awaiting, eventually, isAlive, sharedBoard } from "../support/runner.ts";

const board = sharedBoard();
const { add, task, events } = board;

const result = (usd) => `echo '{"type":"result","result":"Done.","total_cost_usd":${usd},"usage":{"input_tokens":5}}'`;
/** Starts a grandchild, says who both are, and stays. */
const LINGER = 'sleep 3600 & echo "$$ $!" > "$OUT/pids"; wait';
const pidsOf = async (project) => (await project.written("pids")).split(" ").map(Number);
const startWorker = (project, script, flags = []) =>
  project.start(["run", "--worktree", ...flags, "--", "sh", "-c", script]);

describe("a run that exits 0", () => {
  test("is a step with its paths and spend, on a branch of its own, and is submitted", async () => {
    const project = board.project({ "old name.txt": "x\n", ".gitignore": "*.log\n" });
    const id = await add("Rename it", { constraints: ["Keep the text."] });
    const script = `cat > "$OUT/brief"; mv "old name.txt" "né w.txt"; touch build.log; ${result(0.125)}`;
    expect(await project.work(script, ["--worktree"])).toMatchObject({ code: 0, stderr: "" });

    expect(project.read("brief")).toContain("Keep the text.");
    const branch = `muster/task-${id}`;
    expect(await task(id)).toMatchObject({
      status: "verifying",
      state: { commit: project.git("rev-parse", branch), tree: project.git("rev-parse", `${branch}^{tree}`) },
      spent: { steps: 1, usd: 0.125, tokens: 5 },
      verification: { summary: "Done." },
    });
    expect(await events(id, "step.recorded")).toMatchObject([
      { progress: true, changed: ["né w.txt", "old name.txt"] },
    ]);
    expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([project.base, ""]);
  });

  test("without --worktree leaves HEAD and the index alone, and reports only the agent's changes", async () => {
    const project = board.project();
    project.write({ "staged.txt": "mine\n" });
    project.git("add", "staged.txt");
    const id = await add("Work in place");
    await project.work("echo new > new.txt");
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["new.txt"] }]);
    expect(project.git("show", `${(await task(id)).state.commit}:new.txt`)).toBe("new");
    expect(project.git("status", "--porcelain")).toBe("A  staged.txt\n?? new.txt");
    expect(project.git("rev-parse", "HEAD")).toBe(project.base);
  });

  test("with an unchanged tree is a no-op, and is submitted after a re-read", async () => {
    const project = board.project();
    const id = await add("Nothing to do");
    await project.work("true", ["--worktree"]);
    expect(await events(id, "step.recorded")).toMatchObject([{ progress: false }]);
    expect(await task(id)).toMatchObject({ status: "verifying", state: { commit: project.base } });
  });

  test("makes no progress by going back to an old tree, or by committing it anew", async () => {
    const project = board.project();
    const id = await add("Go in circles");
    const commit = "git add -A; git -c user.name=A -c user.email=a@example.com commit -qm again";
    await project.work(`if [ -e a ]; then rm a; else touch a; fi; ${commit}; muster continue`, ["--worktree"]);
    expect((await events(id, "step.recorded")).map(({ progress }) => progress)).toEqual([true, false, false, false]);
    expect((await task(id)).escalation.reason).toBe("noop_streak");
  });

  test("runs again when the contract was amended under it", async () => {
    const project = board.project();
    const id = await add("Follow the rules");
    const worker = project.work(
      `cat >> "$OUT/briefs"; echo > "$OUT/started"; ${awaiting("go")}; echo x >> a; ${result(1)}`,
    );
    await project.written("started");
    await board.admin.amend({ id, reason: "More", addConstraints: ["Use tabs."] });
    project.signal("go");
    await worker;
    expect(project.read("briefs").match(/Use tabs\./g)).toHaveLength(1);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { steps: 2, usd: 2 } });
  });

  test("runs again when a state check fails", async () => {
    const id = await add("Set the flag", { checks: [{ kind: "state", key: "flag", value: "up" }, { kind: "review" }] });
    await board.project().work('if grep -q "these checks failed"; then muster step --set flag=up; fi; echo x >> a');
    expect(await task(id)).toMatchObject({ status: "verifying", state: { flag: "up" }, spent: { attempts: 0 } });
  });

  test("with an unsettled effect is escalated, and never run again", async () => {
    const id = await add("Pay once");
    await board.project().work("muster effect bank:pay --once-key pay-1");
    expect((await task(id)).escalation.reason).toBe("unsettled_effect");
    expect(await events(id, "allocation.granted")).toHaveLength(1);
    // An unsettled effect would stay on the shared board's attention list.
    const { effects } = await board.admin.listEffects({ taskId: id });
    await board.admin.settleEffect({ id: effects[0].id, happened: false });
  });

  test("is released with the paths that the board refuses, which stay refused until they are undone", async () => {
    const project = board.project();
    const id = await add("Stay inside", { scope: ["src"] });
    const script = `echo >> "$OUT/runs"; case $(wc -l < "$OUT/runs" | tr -d ' ') in
      1) mkdir src; touch src/in.txt out.txt;; 2) cat > "$OUT/brief";; 3) rm out.txt;; esac; ${result(1)}`;
    await project.work(script, ["--worktree"]);
    expect(project.read("brief")).toContain("refused the changes to out.txt:");
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["src/in.txt"], progress: true }]);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { attempts: 2, usd: 3 } });
  });
});

describe("an agent's own", () => {
  test.each([
    ['submit --summary "Mine."', { status: "verifying", verification: { summary: "Mine." } }],
    ['release --note "Mine." --retry-after-seconds 3600', { status: "queued", handoff: "Mine." }],
    ['escalate --question "Mine?"', { status: "escalated", escalation: { reason: "question", detail: "Mine?" } }],
  ])("muster %s takes effect after its work and spend are recorded", async (words, expected) => {
    const project = board.project();
    const id = await add("Decide for yourself");
    await project.work(`set -e; muster ${words}; echo late > late.txt; ${result(0.5)}`, ["--worktree"]);
    const ended = await task(id);
    expect(ended).toMatchObject({ ...expected, spent: { steps: 1, attempts: 0, usd: 0.5 } });
    expect(project.git("show", `${ended.state.commit}:late.txt`)).toBe("late");
  });

  test("continue over MCP starts it again", async () => {
    const id = await add("Go on by tool");
    const call = `fetch(process.env.MUSTER_URL + "/mcp", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.MUSTER_TOKEN, "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "continue", arguments: { id: +process.env.MUSTER_ALLOCATION } } }),
    }).then((reply) => reply.text())`;
    await board.project().work(`[ -e a ] || "${process.execPath}" -e '${call}'; echo x >> a`);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { steps: 2 } });
  });

  test("request is carried out even if it never exits", async () => {
    const id = await add("Hang on");
    await board.project().work("muster escalate --note Stuck.; sleep 3600", ["--grace", "0.1"]);
    expect((await task(id)).escalation).toMatchObject({ reason: "gave_up", detail: "Stuck." });
  });
});

describe("a failing run", () => {
  test("is no step and no attempt, warns once, and keeps its spend and work", async () => {
    const project = board.project();
    const id = await add("Outlast the outage");
    const script = `echo >> "$OUT/runs"; [ -e early.txt ] || echo early > early.txt; ${result(0.5)}
      [ $(wc -l < "$OUT/runs") -gt 4 ] || { echo "usage limit" >&2; exit 1; }`;
    const worker = startWorker(project, script, ["--backoff", "0.01"]);
    await worker.until(/submitted/);
    worker.child.kill("SIGTERM");
    expect((await worker.done).stderr).toMatch(/^warning: The command exited with code 1 [^\n]*\n$/);
    expect((await task(id)).spent).toMatchObject({ steps: 1, attempts: 0, usd: 2.5 });
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["early.txt"], progress: true }]);
  });

  test("of the first tasks does not starve the others", async () => {
    const ids = [await add("Poison"), await add("Venom"), await add("Harmless")];
    const worker = startWorker(board.project(), `[ $MUSTER_TASK = ${ids[2]} ]`, ["--backoff", "0.01"]);
    await worker.until(new RegExp(`task ${ids[2]}: submitted`));
  });

  test("that never mends stops the runner before it costs an attempt", async () => {
    const id = await add("Wait for ever");
    const { code, stderr } = await board.project().start(["run", "--backoff", "0.000001", "--", "false"]).done;
    expect([code, stderr]).toEqual([1, expect.stringContaining("20 tries in a row failed")]);
    expect(await task(id)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  });

  test("of a command that does not exist ends the runner, and frees the task", async () => {
    const id = await add("Never started");
    const { code, stderr } = await board.project().start(["run", "--", "./no-such-agent"]).done;
    expect([code, stderr]).toEqual([2, expect.stringContaining("Cannot start ./no-such-agent")]);
    expect(await task(id)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  });

  test("of a script that is in no fresh checkout says where it is", async () => {
    const project = board.project();
    project.write({ "agent.sh": "" });
    await add("Run the script");
    const { stderr } = await project.start(["run", "--drain", "--worktree", "--backoff", "600", "--", "sh", "agent.sh"])
      .done;
    expect(stderr).toMatch(/has no agent\.sh\. Write it as .*\/repo\/agent\.sh/);
  });

  test("of --setup on an untouched checkout starts no agent", async () => {
    const project = board.project();
    const id = await add("Never set up");
    const { code, stderr } = await project.work('touch "$OUT/ran"', [
      "--worktree",
      "--setup",
      "exit 7",
      "--backoff",
      "600",
    ]);
    expect([code, stderr]).toEqual([0, expect.stringContaining("--setup exited with code 7")]);
    expect(readdirSync(project.out)).toEqual([]);
    expect(await task(id)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  });
});

describe("the process group", () => {
  test("is killed when the allocation ends, even if it ignores SIGTERM", async () => {
    const project = board.project();
    const id = await add("Be cancelled");
    const worker = project.work(`trap "" TERM; ${LINGER}`);
    const pids = await pidsOf(project);
    await board.admin.cancel({ id });
    expect((await worker).code).toBe(0);
    await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
  });

  test("is killed by Ctrl-C, which releases with a handoff and keeps the work", async () => {
    const project = board.project();
    const id = await add("Be interrupted");
    const worker = startWorker(project, `echo half > half.txt; ${LINGER}`);
    const pids = await pidsOf(project);
    worker.child.kill("SIGINT");
    expect((await worker.done).code).toBe(130);
    expect(pids.filter(isAlive)).toEqual([]);
    const handoff = expect.stringContaining(`on the branch muster/task-${id}`);
    expect(await task(id)).toMatchObject({ status: "queued", handoff, spent: { attempts: 0 } });
    expect(project.git("show", `muster/task-${id}:half.txt`)).toBe("half");
  });

  test("dies with a runner that is killed, and the next runner takes up the work", async () => {
    const project = board.project();
    const id = await add("Survive a crash");
    const worker = startWorker(project, `echo half > half.txt; ${LINGER}`);
    const pids = await pidsOf(project);
    worker.child.kill("SIGKILL");
    await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
    await project.work("cp half.txt whole.txt", ["--worktree"]);
    expect(await task(id)).toMatchObject({ status: "verifying", spent: { attempts: 0 } });
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["half.txt", "whole.txt"] }]);
  });
});

describe("the runner stops", () => {
  test("starting runs at --max-usd, and hands off a task that wanted more", async () => {
    const [first, second] = [await add("Spend a lot"), await add("Wait for tomorrow")];
    const script = `echo x >> a; muster continue --note "More to do."; ${result(0.6)}`;
    const { code, stdout } = await startWorker(board.project(), script, ["--max-usd", "1"]).done;
    expect([code, stdout]).toEqual([0, expect.stringContaining("2 run(s), 10 tokens, $1.2: its cap of $1 is spent")]);
    expect(await task(first)).toMatchObject({ status: "queued", handoff: expect.stringContaining("More to do.") });
    expect(await events(second, "allocation.granted")).toEqual([]);
  });

  test("at --until, with its task given back", async () => {
    const id = await add("Run past dawn");
    const { code, stdout } = await startWorker(board.project(), "sleep 3600", ["--until", "3s"]).done;
    expect([code, stdout]).toEqual([0, expect.stringContaining("the time of --until has come")]);
    expect(await task(id)).toMatchObject({ status: "queued", spent: { attempts: 0 } });
  });

  test("while idle, and a task that its abandoned wait takes comes back at no cost", async () => {
    const project = board.project();
    const worker = startWorker(project, "true", ["--name", "idler"]);
    await worker.until(/nothing to claim/);
    await board.admin.listTasks();
    worker.child.kill("SIGINT");
    await worker.done;
    const id = await add("Come later");
    const ended = () => events(id, "allocation.ended");
    await expect.poll(ended, { timeout: 60_000, interval: 500 }).toMatchObject([{ reason: "expired" }]);
    await project.work("true");
    expect(await events(id, "allocation.granted")).toMatchObject([{ agent: "idler-1" }, { agent: "worker-1" }]);
    expect((await events(id, "task.queued"))[0].changes.spent?.attempts ?? 0).toBe(0);
  });
});

describe("a task's branch", () => {
  test("holds its dependencies' commits, and shows a conflict between them to the agent", async () => {
    const project = board.project({ "shared.txt": "base\n" });
    const checks = [{ kind: "command", run: "true" }];
    const dependsOn = [await add("Left", { checks }), await add("Right", { checks })];
    const id = await add("Join both", { dependsOn });
    await project.work("echo $MUSTER_TASK > shared.txt; touch from-$MUSTER_TASK", ["--worktree", "--jobs", "2"]);
    await project.verify();
    await project.work('cat > "$OUT/brief"; echo both > shared.txt', ["--worktree"]);
    expect(project.read("brief")).toContain("left conflicts in: shared.txt");
    expect(await events(id, "step.recorded")).toMatchObject([{ changed: ["shared.txt"] }]);
    for (const dependency of dependsOn)
      project.git("merge-base", "--is-ancestor", (await task(dependency)).state.commit, `muster/task-${id}`);
  });

  test("holds its children's commits", async () => {
    const project = board.project();
    const parent = await add("The whole");
    await add("A part", { parent, checks: [{ kind: "command", run: "true" }] });
    await project.work("echo part > part.txt", ["--worktree"]);
    await project.verify();
    await project.work("cp part.txt whole.txt", ["--worktree"]);
    expect(await events(parent, "step.recorded")).toMatchObject([{ changed: ["whole.txt"] }]);
  });

  test("gets its commit in spite of a stale lock, a nested repository and another branch checked out", async () => {
    const project = board.project();
    const id = await add("Make a mess");
    const mess = 'git switch -qc other; git init -q nested; touch a "$(git rev-parse --git-path index.lock)"';
    await project.work(mess, ["--worktree"]);
    expect(project.git("ls-tree", "--name-only", `muster/task-${id}`)).toBe("README.md\na");
    expect([(await task(id)).status, project.git("branch", "--list", "other")]).toEqual(["verifying", ""]);
  });

  test("is not that of an earlier board's task with the same id", async () => {
    const project = board.project();
    const id = await add("Start clean");
    project.git("branch", `muster/task-${id}`, project.commitAside({ "stale.txt": "x\n" }));
    project.write({ [`.git/muster/tasks/${id}`]: "1" });
    await project.work("touch fresh.txt", ["--worktree"]);
    expect(project.git("ls-tree", "--name-only", `muster/task-${id}`)).toBe("README.md\nfresh.txt");
    expect(project.git("show", `muster/task-${id}-1:stale.txt`)).toBe("x");
  });
});

describe("the child", () => {
  test("gets its own token, and no copy of the operator's", async () => {
    const project = board.project();
    const { adminToken } = board.cli.board;
    const ids = [await add("First of two"), await add("Another one")];
    const script = `env > "$OUT/env-$MUSTER_TASK"; muster whoami --json > "$OUT/me-$MUSTER_TASK"; echo "$MUSTER_TOKEN"
      until [ $(ls "$OUT" | wc -l) -ge 4 ]; do sleep 0.05; done`;
    const env = { MUSTER_ADMIN_TOKEN: adminToken, OTHER: `Bearer ${adminToken}` };
    await project.work(script, ["--worktree", "--jobs", "2"], { env });
    expect(ids.map((id) => JSON.parse(project.read(`me-${id}`)).agent.name).sort()).toEqual(["worker-1", "worker-2"]);
    expect(project.read(`env-${ids[0]}`)).not.toContain(adminToken);
    expect((await task(ids[0])).verification.summary).toBe("[token]");
  });

  test("gets a task's text on its input only, and the terminal never obeys it", async () => {
    const project = board.project();
    const title = `--help $(touch "$OUT/hit") \`touch "$OUT/hit"\` '; touch "$OUT/hit" #\u001b]0;owned\u0007`;
    const id = await add(title, {
      outcome: `${title}\n${"long ".repeat(4_000)}END`,
      checks: [{ kind: "command", run: "true" }],
    });
    const ran = await project.work('cat > "$OUT/brief"; env > "$OUT/env"; touch a', ["--land", "night"]);
    const verified = await project.verify(["--land", "night"]);
    expect(project.read("brief")).toMatch(/\$\(touch[\s\S]*long END/);
    expect(project.read("env")).not.toContain("touch");
    expect(ran.stdout + verified.stdout).not.toContain("\u001b");
    expect(project.git("log", "-1", "--format=%s", "night")).toContain(`Land task ${id}: --help $(touch`);
    expect(existsSync(join(project.out, "hit"))).toBe(false);
  });

  test("is started for waking mail, not for an ack, and again if it fails", async () => {
    const project = board.project();
    const reader = await board.cli.agent("reader", "worker");
    const sender = await board.cli.agent("sender", "worker");
    const script = 'cat >> "$OUT/prompts"; [ -e "$OUT/up" ]';
    await sender.client.sendMessage({ to: "reader", kind: "ack", body: "Seen." });
    await project.work(script, [], reader);
    expect(readdirSync(project.out)).toEqual([]);

    const { message } = await sender.client.sendMessage({ to: "reader", kind: "ask", body: "Which port?" });
    await project.work(script, ["--backoff", "600"], reader);
    expect((await reader.client.inbox()).messages).toMatchObject([{ id: message.id }]);
    writeFileSync(join(project.out, "prompts"), "");
    project.signal("up");
    await project.work(script, [], reader);
    expect(project.read("prompts")).toMatch(/^You are reader[\s\S]*> Which port\?/);
    expect((await reader.client.inbox()).messages).toEqual([]);
  });

  test("of a coordinator is started once for what it may decide, and never for the rest", async () => {
    const project = board.project();
    const worker = await board.cli.agent("proposer", "worker");
    const coordinator = await board.cli.agent("chief", "coordinator");
    await worker.client.propose({ title: "Drop the database", needsOperator: true });
    await project.work('cat >> "$OUT/prompts"', [], coordinator);
    expect(readdirSync(project.out)).toEqual([]);

    await worker.client.propose({ title: "Tidy up" });
    await project.work('cat >> "$OUT/prompts"', [], coordinator);
    expect(project.read("prompts").match(/^- proposal, .*Tidy up/gm)).toHaveLength(1);
  });
});

test("what cannot work is refused before anything is claimed", async () => {
  const project = board.project();
  const worker = await board.cli.agent("plain", "worker");
  const cases = [
    [["--repo", project.out], {}, "not in a git repository"],
    [["--land", "a b"], {}, "as the name of a branch"],
    [["--until", "dawn"], {}, "07:30"],
    [["--jobs", "2"], worker, "needs an operator's token"],
    [["--role", "coordinator"], worker, "whose role is worker"],
  ];
  for (const [flags, options, message] of cases)
    expect(await project.work("true", flags, options)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
});

test.each([
  ["run", "no-such-agent", "Cannot start no-such-agent"],
  ["verify", "sh -c true", "as separate words"],
])("%s refuses the command `%s` even with nothing to claim", async (verb, program, message) => {
  const { code, stderr } = await board.project().start([verb, "--drain", "--", program]).done;
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
