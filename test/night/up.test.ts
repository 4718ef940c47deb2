import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, newProject } from "../support/runner.ts";
import { NODE_PROJECT, newUser, processesOf } from "./support.ts";

const config = (project, script, more = "") =>
  `project: ${project}\nbacklog: TODO.md\ncheck: test -e README.md\nharness: { command: [sh, -c, ${JSON.stringify(script)}] }\n${more}`;
const cost = (usd) => `echo '{"type":"result","result":"Done.","total_cost_usd":${usd},"usage":{"input_tokens":100}}'`;
/** Waits for a file that the test makes. The sandbox lets an agent read it. */
const awaiting = (name) => `until [ -e "$OUT/${name}" ]; do sleep 0.05; done`;

function repository(user, files) {
  const project = newProject(user, { "README.md": "Old.\n", "TODO.md": "- [ ] Update the README\n", ...files });
  const json = (...args) => user.json(args, { cwd: project.dir });
  return { ...project, json, tasks: async () => (await json("tasks")).tasks };
}

test("init finds the commands and the backlog, and never writes over a muster.yaml", async () => {
  const user = newUser();
  const { dir, start } = repository(user, NODE_PROJECT);
  expect(await start(["init"]).done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Neither `claude` nor `codex`"),
  });
  const written = readFileSync(join(dir, "muster.yaml"), "utf8");
  expect(written).toMatch(/^backlog: TODO.md .*\n# harness: claude .*\nsetup: npm ci .*\ncheck: npm test /m);
  expect(JSON.parse(readFileSync(join(dir, "muster.schema.json"), "utf8")).required).toEqual(["check"]);
  expect(await start(["init"]).done).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });

  const untested = repository(user, {});
  expect(await untested.start(["up"]).done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("muster init --check"),
  });
  expect(existsSync(join(untested.dir, "muster.yaml"))).toBe(false);
});

test("a base that fails its check stops the night before anything is imported", async () => {
  const user = newUser();
  const project = repository(user, {
    "muster.yaml": config("shop", "true").replace("test -e README.md", "echo broken; exit 3"),
  });
  const { code, stderr } = await project.start(["up"]).done;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/exited with code 3.*before any work:\n\nbroken/s)]);
  expect(await project.tasks()).toEqual([]);
  await eventually(() => expect(processesOf(user.home)).toEqual([]));
});

test("a script that is not committed stops the night at its start", async () => {
  const project = repository(newUser(), {
    "muster.yaml": "check: test -e README.md\nharness: { command: [sh, agent.sh] }\n",
  });
  project.write({ "agent.sh": "true\n" });
  expect(await project.start(["up", "--drain"]).done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("The harness needs agent.sh"),
  });
  project.commit({});
  expect(await project.start(["up", "--drain"]).done).toMatchObject({ code: 0 });
});

test("two repositories share one board, with equal titles and paths, and the first to end does not end the other", async () => {
  const user = newUser();
  const [shop, blog] = ["shop", "blog"].map((name) =>
    repository(user, {
      "muster.yaml": config(name, `${awaiting("go")}; echo ${name} > README.md; muster tasks --json > seen.json`),
    }),
  );
  const first = shop.start(["up", "--drain"]);
  await first.until(/claimed "Update the README"/);
  const second = blog.start(["up", "--drain"]);
  await second.until(/claimed "Update the README"/);
  shop.signal("go");
  expect(await first.done).toMatchObject({ code: 0 });
  await eventually(() => expect(processesOf(user.home).join()).toContain("workerd"));
  blog.signal("go");
  expect(await second.done).toMatchObject({ code: 0 });

  for (const [name, project] of Object.entries({ shop, blog })) {
    expect(project.git("show", "night:README.md")).toBe(name);
    expect(project.git("show", "night:TODO.md")).toBe("- [x] Update the README");
    expect(project.git("rev-list", "--count", "main..night")).toBe("1");
    expect(JSON.parse(project.git("show", "night:seen.json")).tasks).toMatchObject([{ project: name }]);
    expect(await project.tasks()).toMatchObject([{ project: name, status: "done" }]);
  }
  await eventually(() => expect(processesOf(user.home)).toEqual([]));
});

test("after a kill it takes up the night with what was spent, and open tasks follow a changed muster.yaml", async () => {
  const user = newUser();
  const script = `[ $MUSTER_TASK = 1 ] || ${awaiting("go")}; echo x > file-$MUSTER_TASK; ${cost(1)}`;
  const settings = "jobs: 1\nbudget: { usd: 2 }\nconstraints: [Old rule.]\n";
  const project = repository(user, {
    "TODO.md": "- [ ] Bake bread\n- [ ] Wash the car\n- [ ] Paint the fence\n",
    "muster.yaml": config("shop", script, settings),
  });
  const killed = project.start(["up"]);
  await killed.until(/claimed "Wash the car"/);
  expect(await project.start(["up"]).done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is running for shop already"),
  });
  await project.json("project", "set", "shop", "--constraint", "Old rule.", "--constraint", "A lesson.");
  await eventually(async () => expect((await project.tasks())[0].status).toBe("done"));
  expect(existsSync(join(user.home, "kept-awake"))).toBe(true);
  killed.child.kill("SIGKILL");
  await eventually(() => expect(processesOf(user.home)).toEqual([]));

  project.write({
    "muster.yaml": config("shop", script, settings.replace("Old", "New")).replace("-e README.md", "-e TODO.md"),
  });
  project.signal("go");
  const { code, stdout } = await project.start(["up"]).done;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/has spent \$1 .*cap of \$2 is spent/s)]);
  const tasks = await project.tasks();
  expect(tasks.map(({ contract }) => contract.checks.map(({ run }) => run))).toEqual([
    ["test -e README.md"],
    ["test -e TODO.md"],
    ["test -e TODO.md"],
  ]);
  expect(tasks[2]).toMatchObject({
    status: "queued",
    spent: { steps: 0 },
    contract: { budget: { usd: 5, tokens: 10e6 } },
  });
  expect((await project.json("project", "show", "shop")).project.constraints).toEqual(["New rule.", "A lesson."]);
});

test("with approve, work waits for accept", async () => {
  const user = newUser();
  const project = repository(user, { "muster.yaml": config("shop", "echo New. > README.md", "approve: true\n") });
  await project.start(["up", "--drain"]).done;
  expect(project.git("show", "night:README.md")).toBe("Old.");
  await project.json("accept", "1");
  await project.start(["up", "--drain"]).done;
  expect(project.git("show", "night:README.md")).toBe("New.");
});

test("--drain waits out a provider that fails once, and not for a task of tomorrow", async () => {
  const user = newUser();
  const script = '[ -e "$HOME/.cache/failed" ] || { touch "$HOME/.cache/failed"; exit 1; }; echo New. > README.md';
  const project = repository(user, { "muster.yaml": config("shop", script) });
  await project.start(["serve", "--port", "0"]).until(/Muster is at/);
  await project.json("propose", "Sweep the yard", "--not-before", new Date(Date.now() + 86_400_000).toISOString());
  const { code, stderr } = await project.start(["up", "--drain", "--no-preflight"]).done;
  expect([code, stderr]).toEqual([0, expect.stringContaining("Backing off")]);
  expect(project.git("show", "night:README.md")).toBe("New.");
});

test("Ctrl-C while the base is checked is no error, and leaves nothing behind", async () => {
  const user = newUser();
  const yaml = config("shop", "true").replace("test -e README.md", "sleep 600");
  const project = repository(user, { "muster.yaml": yaml });
  const running = project.start(["up"]);
  await eventually(() => expect(processesOf(user.home)).toContain("sleep 600 "));
  running.child.kill("SIGINT");
  expect(await running.done).toMatchObject({
    code: 130,
    stderr: "",
    stdout: expect.stringContaining("before any work"),
  });
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  await eventually(() => expect(processesOf(user.home)).toEqual([]));
});

test("`muster run` takes only the tasks of the repository's own project", async () => {
  const user = newUser();
  const project = repository(user, { "muster.yaml": config("shop", "true") });
  await project.start(["serve", "--port", "0"]).until(/Muster is at/);
  await project.json("propose", "Write a post", "--project", "blog");
  await project.json("propose", "Stock the shelves");
  const { stdout } = await project.work("echo x > made.txt", ["--worktree"]);
  expect(stdout.match(/claimed ".*"/g)).toEqual(['claimed "Stock the shelves"']);
});

test("a rule of muster.yaml can be taken back after a start that failed", async () => {
  const user = newUser();
  const project = repository(user, {});
  for (const rule of ["Old rule.", "New rule."]) {
    project.write({ "muster.yaml": config("shop", "true", `constraints: [${rule}]\n`).replace("TODO.md", "GONE.md") });
    expect(await project.start(["up", "--no-preflight"]).done).toMatchObject({ code: 2 });
  }
  expect((await project.json("project", "show", "shop")).project.constraints).toEqual(["New rule."]);
});
