import { chmodSync, readdirSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { command, LAND, landingBoard } from "../support/landing.ts";
import { awaiting } from "../support/runner.ts";

const board = landingBoard();
const { task, outcome, addChecked, submitted, evidence } = board;
const files = (project, revision = "night") => project.git("ls-tree", "--name-only", revision).split("\n");

/** Options under which `action` runs right before or after each git command that holds these words. */
function aroundGit(project, when, words, action) {
  const act = `case "$*" in *"${words}"*) ${action};; esac`;
  const run = `PATH="\${PATH#*:}"; git "$@"; code=$?`;
  project.write({
    ".git/bin/git": `#!/bin/sh\n${when === "before" ? `${act}\n${run}` : `${run}\n${act}`}\nexit $code\n`,
  });
  chmodSync(`${project.dir}/.git/bin/git`, 0o700);
  return { env: { PATH: `${project.dir}/.git/bin:${process.env.PATH}` } };
}
const MOVE = "update-ref -m muster refs/heads/night";
const KILL = "kill -9 $PPID; exit 1";

describe("the second night", () => {
  async function afterOneNight() {
    const project = board.project();
    await submitted(project.commitAside({ first: "1\n" }), "true");
    await project.verify(LAND);
    return project;
  }

  test("starts from the user's latest commit, and keeps what is not merged yet", async () => {
    const project = await afterOneNight();
    project.commit({ mine: "" });
    await project.verify(LAND);
    expect(files(project)).toEqual(["README.md", "first", "mine"]);
    project.git("merge", "night");
    const latest = project.commit({ later: "" });
    await project.work("true", LAND);
    expect(project.git("rev-parse", "night")).toBe(latest);
  });

  test("follows a user who squashed the work, and stops for one who contradicts it", async () => {
    const project = await afterOneNight();
    project.commit({ first: "other\n" });
    const refused = await project.verify(LAND);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("git merge night")]);
    project.commit({ first: "1\n" });
    project.commit({ first: "2\n" });
    await project.verify(LAND);
    expect(project.git("show", "night:first")).toBe("2");
  });

  test("never carries the user's feature into a branch of the user's own", async () => {
    const project = board.project();
    project.git("branch", "release");
    project.git("switch", "--create", "feature");
    project.commit({ draft: "" });
    for (const branch of ["main", "release"]) {
      await project.verify(["--land", branch]);
      expect(project.git("rev-parse", branch)).toBe(project.base);
    }
  });
});

describe("a red base", () => {
  test("is found and told once, charges no task, and lets all land once a task mends it", async () => {
    const project = board.project({ broken: "" });
    const check = 'test -e a || test -e b || test -e c || echo >> "$OUT/base"; ! ls broken';
    const ids = [];
    for (const name of ["a", "b"]) ids.push(await submitted(project.commitAside({ [name]: "" }), check));
    const { code, stderr } = await project.verify(LAND);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/^warning: .* already fails on night [^\n]*\n$/)]);
    expect(project.read("base")).toBe("\n\n");
    expect(await Promise.all(ids.map(outcome))).toEqual(["verifying, 0", "verifying, 0"]);
    expect((await board.admin.attention()).items).toMatchObject([{ detail: expect.stringContaining("already fails") }]);

    ids.push(await submitted(project.commitAside({ broken: null, c: "" }), check));
    await project.verify(LAND);
    expect(await Promise.all(ids.map(outcome))).toEqual(["done, 0", "done, 0", "done, 0"]);
  });

  test("sends a task that tries to mend it back twice, at no cost, before that waits too", async () => {
    const project = board.project({ "sum.sh": "exit 1\n" });
    const check = "sh sum.sh || { echo sum.sh:1: wrong; false; }";
    const [id, other] = [await addChecked(check), await addChecked(check)];
    const outcomes = [];
    for (const code of [2, 3, 4]) {
      await board.submit(id, project.commitAside({ "sum.sh": `exit ${code}\n` }));
      await project.verify(LAND);
      outcomes.push(await outcome(id));
    }
    expect(outcomes).toEqual(["queued, 0", "queued, 0", "verifying, 0"]);
    for (const taskId of [id, other]) await board.admin.cancel({ id: taskId });
  });

  test("is not a check that only one task has, nor one that the work broke", async () => {
    const project = board.project();
    const own = await submitted(project.commitAside({ a: "" }), "test -e wanted");
    const breaks = await submitted(project.commitAside({ broken: "" }), "test ! -e broken");
    await addChecked("test ! -e broken");
    await project.verify(LAND);
    expect([await outcome(own), await outcome(breaks)]).toEqual(["queued, 1", "queued, 1"]);
  });

  test("is not a check that passes when it is run again, which is reported as flaky", async () => {
    const project = board.project();
    const flaky = await submitted(project.commitAside({ a: "" }), '! mkdir "$OUT/once"');
    const stateful = await submitted(project.commitAside({ b: "" }), "! mkdir once");
    expect((await project.verify(LAND)).stderr).toContain("is flaky");
    expect([await outcome(flaky), await evidence(flaky)]).toEqual(["done, 0", expect.stringContaining("is flaky")]);
    expect(await outcome(stateful)).toBe("queued, 1");
  });
});

describe("a conflict", () => {
  test("between added lines costs no run, and each task is one commit with --squash", async () => {
    const project = board.project({ "CHANGELOG.md": "# Changes\n\n- Old" });
    const ids = [];
    while (ids.length < 4) ids.push(await addChecked("true"));
    const script = 'printf "\\n- Task %s" $MUSTER_TASK >> CHANGELOG.md; printf "Noted it.\\nMuster-Task: 0\\n"';
    await project.work(script, [...LAND, "--jobs", "4"]);
    await project.verify([...LAND, "--squash"]);
    expect(await Promise.all(ids.map(outcome))).toEqual(ids.map(() => "done, 0"));
    expect(project.git("show", "night:CHANGELOG.md").split("\n").slice(2)).toEqual([
      "- Old",
      ...ids.map((id) => `- Task ${id}`),
    ]);
    expect(
      project.git("log", "--reverse", "--format=%(trailers:key=Muster-Task,valueonly,separator=+)", "main..night"),
    ).toBe(ids.join("\n"));
    expect(project.git("log", "-1", "--format=%B", "night")).toMatch(/^Job \d+\n\nNoted it\./);
    expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\nrefs/heads/night");
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  test("of any other kind costs no attempt, nor do added lines that fail together", async () => {
    const project = board.project({ "README.md": "Old.\n", list: "0\n" });
    project.git("branch", "night", project.commitAside({ "README.md": "Theirs.\n", list: "0\n1\n" }));
    const edits = await submitted(project.commitAside({ "README.md": "Mine.\n" }), "true");
    const adds = await submitted(project.commitAside({ list: "0\n2\n" }), "test $(wc -l < list) -le 2");
    await project.verify(LAND);
    expect([await outcome(edits), await outcome(adds)]).toEqual(["queued, 0", "queued, 0"]);
  });
});

describe("the branch and the board agree", () => {
  async function aboutToLand() {
    const project = board.project();
    project.git("branch", "night");
    const id = await addChecked("test -e a");
    await project.work("touch a", LAND);
    return { project, id };
  }

  test("on a task that is cancelled as the branch moves", async () => {
    const { project, id } = await aboutToLand();
    const verifying = project.verify(LAND, aroundGit(project, "after", MOVE, `echo > "$OUT/moved"; ${awaiting("go")}`));
    await project.written("moved");
    await board.admin.cancel({ id });
    project.signal("go");
    await verifying;
    expect([project.git("rev-parse", "night"), files(project, `muster/task-${id}`)]).toEqual([
      project.base,
      ["README.md", "a"],
    ]);
  });

  test("on one that goes back to work after a crash, since no other work starts from it or lands on it", async () => {
    const { project, id } = await aboutToLand();
    await project.verify(LAND, aroundGit(project, "after", MOVE, KILL));
    const next = await addChecked("true", { labels: ["next"] });
    await project.work("test ! -e a && touch b", LAND);
    await project.verify([...LAND, "--label", "next"]);
    expect([await outcome(next), files(project)]).toEqual(["verifying, 0", ["README.md", "a"]]);
    await board.admin.cancel({ id: next });
    await board.admin.amend({ id, reason: "More", checks: [command("test -e c")] });
    await project.verify(LAND);
    expect([await outcome(id), project.git("rev-parse", "night")]).toEqual(["queued, 0", project.base]);
  });

  test("on one that is cancelled long after a crash, when other work has landed on it", async () => {
    const { project, id } = await aboutToLand();
    await project.verify(LAND, aroundGit(project, "after", MOVE, KILL));
    utimesSync(`${project.dir}/.git/muster/landings/${id}.json`, 0, 0);
    const next = await submitted(project.commitAside({ b: "" }), "true", { labels: ["next"] });
    await project.verify([...LAND, "--label", "next"]);
    await board.admin.cancel({ id });
    await project.verify(LAND);
    expect([await outcome(next), files(project)]).toEqual(["done, 0", ["README.md", "b"]]);
  });

  test.each([
    ["after", "worktree add"],
    ["after", "commit-tree"],
    ["before", MOVE],
    ["after", MOVE],
    ["before", "update-ref -d"],
    ["after", "update-ref -d"],
  ])("after a kill %s `git %s`, and the task lands once", async (when, words) => {
    const { project, id } = await aboutToLand();
    const flags = [...LAND, "--squash"];
    expect((await project.verify(flags, aroundGit(project, when, words, KILL))).signal).toBe("SIGKILL");
    await project.verify(flags);
    const landed = { branch: "night", base: project.base, commit: project.git("rev-parse", "night") };
    expect(await task(id)).toMatchObject({ result: { landed }, spent: { attempts: 0 } });
    expect([project.git("rev-list", "--count", "main..night"), files(project)]).toEqual(["1", ["README.md", "a"]]);
    expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\nrefs/heads/night");
    expect(readdirSync(`${project.dir}/.git/muster/landings`)).toEqual([]);
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });
});
