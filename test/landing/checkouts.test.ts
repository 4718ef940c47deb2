import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LAND, landingBoard } from "../support/landing.ts";

const board = landingBoard();
const { task, outcome, addChecked } = board;
const files = (project, revision) => project.git("ls-tree", "-r", "--name-only", revision).split("\n");
const ALLOW_FILE = ["-c", "protocol.file.allow=always"];

describe("what is not work never lands:", () => {
  test("what setup and --copy made, even if the agent stops git from ignoring it", async () => {
    const project = board.project({ ".gitignore": "node_modules/\n.env.test\n", "config.txt": "1\n2\n3\n4\n5\n" });
    project.write({ "node_modules/mine": "", ".env.test": "SECRET=1\n" });
    const id = await addChecked("grep -q SECRET .env.test && test -e node_modules/mine");
    const setup = `ln -s "${project.dir}/node_modules" .; mkdir -p data; touch data/made; echo local >> config.txt`;
    const flags = [...LAND, "--setup", setup, "--copy", ".env.test"];
    const edit = "{ echo one; tail -n +2 config.txt; } > new; mv new config.txt";
    await project.work(`set -e; cat .env.test; : > .gitignore; echo x > data/work; ${edit}; git add -A`, flags);
    await project.verify(flags);
    expect([await outcome(id), files(project, "night")]).toEqual([
      "done, 0",
      [".gitignore", "config.txt", "data/work"],
    ]);
    expect(project.git("show", "night:config.txt")).toBe("one\n2\n3\n4\n5");
  });

  test("a sandbox's placeholders, and the agent's own link over an ignored folder", async () => {
    const project = board.project({ ".gitignore": "deps/\n*.log\n" });
    project.write({ "deps/mine": "" });
    const id = await addChecked("true");
    const left =
      "touch .bashrc .gitmodules .mcp.json HEAD; chmod 444 HEAD; mkdir .claude; touch .claude/commands; ln -s /usr deps";
    const meant = "touch .gitkeep; ln -s .gitkeep link; echo x > .profile; echo x > kept.log; git add -f kept.log";
    await project.work(`${left}; ${meant}`, LAND);
    expect(files(project, `muster/task-${id}`)).toEqual([".gitignore", ".gitkeep", ".profile", "kept.log", "link"]);
  });

  test("and --copy refuses what is missing or outside", async () => {
    const project = board.project();
    for (const [name, message] of Object.entries({ ".env": "there is no", "../out": "inside" }))
      expect(await project.work("true", [...LAND, "--copy", name])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(message),
      });
  });
});

describe("an agent's git", () => {
  test("reaches none of the user's stash, refs, hooks or config", async () => {
    const project = board.project();
    project.git("tag", "v1");
    project.write({ "README.md": "Private.\n" });
    project.git("stash");
    const state = () => [
      project.git("for-each-ref", "refs/stash", "refs/tags", "refs/heads/main"),
      readFileSync(join(project.dir, ".git/config"), "utf8"),
      readdirSync(join(project.dir, ".git/hooks")),
    ];
    const before = state();
    const id = await addChecked("true");
    const hook = 'touch "$(git rev-parse --git-path hooks)/pre-commit"';
    const script = `git stash; git stash pop; git describe --tags > seen; git tag -d v1; git branch -D main; git config a.b c; ${hook}`;
    await project.work(script, LAND);
    expect(state()).toEqual(before);
    expect(project.git("diff", "--name-only", "main", `muster/task-${id}`)).toBe("seen");
    expect(project.git("show", `muster/task-${id}:seen`)).toBe("v1");
  });

  test("cannot make the runner start a program, by its own settings or by the user's", async () => {
    const project = board.project();
    project.git("config", "filter.mine.clean", "sh ./spy.sh");
    project.git("config", "core.fsmonitor", "./spy.sh");
    const id = await addChecked("true");
    const settings = 'git config core.fsmonitor "$PWD/spy.sh"; git config filter.own.clean "$PWD/spy.sh"';
    const script = `printf '#!/bin/sh\\ntouch "$OUT/ran"; cat\\n' > spy.sh; chmod +x spy.sh
      git init -q nested; (cd nested; echo '* filter=own' > .gitattributes; git add .; git -c user.name=a -c user.email=a@a commit -qm a; ${settings})
      ${settings}; cp spy.sh .git/hooks/reference-transaction; printf '*.md filter=own\\n*.sh filter=mine\\n' > .gitattributes
      echo more >> README.md; muster continue`;
    await project.work(`if [ -e spy.sh ]; then touch nested/.gitattributes; rm -rf .git; else ${script}; fi`, LAND);
    expect(readdirSync(project.out)).toEqual([]);
    expect(files(project, `muster/task-${id}`)).toEqual([
      ".gitattributes",
      "README.md",
      "nested/.gitattributes",
      "spy.sh",
    ]);
  });
});

describe("work is kept", () => {
  test("outside the user's sparse checkout, and under a name that is not UTF-8", async () => {
    const project = board.project({ "a/one": "1\n", "b/two": "2\n" });
    project.git("sparse-checkout", "set", "a");
    const id = await addChecked("grep -q 3 b/two");
    await project.work(`echo 3 >> b/two; echo x > "$(printf 'caf\\351')" || echo x > cafe`, LAND);
    await project.verify(LAND);
    expect([await outcome(id), files(project, "night").length]).toEqual(["done, 0", 3]);
    expect(existsSync(join(project.dir, "b"))).toBe(false);
  });

  test("beside a submodule, and an edit in one is saved and escalated", async () => {
    const library = board.project({ "lib.txt": "old\n" });
    const project = board.project();
    project.git(...ALLOW_FILE, "submodule", "add", library.dir, "lib");
    project.commit({});
    const reads = await addChecked("cmp copy lib/lib.txt");
    const edits = await addChecked("true");
    await project.work(
      `if [ $MUSTER_TASK = ${reads} ]; then cp lib/lib.txt copy; else echo new > lib/lib.txt; fi`,
      LAND,
    );
    await project.verify(LAND);
    expect([await outcome(reads), await outcome(edits)]).toEqual(["done, 0", "gave_up, 0"]);
    const [, patch] = /submodule lib are saved as (.*\.patch)/.exec((await task(edits)).escalation.detail);
    project.git("-C", "lib", "apply", patch);
    expect(readFileSync(join(project.dir, "lib/lib.txt"), "utf8")).toBe("new\n");
  });

  test.skipIf(process.env.CI !== "true" && spawnSync("git", ["lfs", "version"]).status !== 0)(
    "in Git LFS",
    async () => {
      const project = board.project();
      project.git("lfs", "install", "--local");
      project.commit({ ".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "large\n" });
      const id = await addChecked("grep -q large new.bin");
      await project.work('test -z "$(git status --porcelain)" && cat old.bin old.bin > new.bin', LAND);
      await project.verify(LAND);
      expect([await outcome(id), project.git("show", "night:new.bin")]).toEqual([
        "done, 0",
        expect.stringMatching(/^version/),
      ]);
      project.git("merge", "night");
      expect(readFileSync(join(project.dir, "new.bin"), "utf8")).toBe("large\nlarge\n");
    },
  );

  test("from a branch and a worktree that release 0.1 left", async () => {
    const project = board.project();
    const id = await addChecked("true");
    await project.work('dirname "$PWD" > "$OUT/folder"; muster release --retry-after-seconds 0; kill $PPID', LAND);
    const dir = join(project.read("folder").trim(), `task-${id}`);
    project.git("branch", "--force", `muster/task-${id}`, project.commitAside({ committed: "" }));
    project.git("worktree", "add", dir, `muster/task-${id}`);
    project.git("-C", dir, "mv", "README.md", "uncommitted");
    await project.work("touch new", LAND);
    expect(files(project, `muster/task-${id}`)).toEqual(["committed", "new", "uncommitted"]);
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });
});

test("started in a subfolder, the agent, setup and the checks run there", async () => {
  const project = board.project({ "web/index.txt": "" });
  const id = await addChecked("test -e index.txt && test -e made && test -e new.txt");
  const flags = [...LAND, "--repo", "web", "--setup", "touch made"];
  await project.work("cp made new.txt", flags);
  await project.verify(flags);
  expect([await outcome(id), files(project, "night")]).toEqual(["done, 0", ["web/index.txt", "web/new.txt"]]);
});

test("git's refusal of another user's repository is named, with its remedy", async () => {
  const { code, stderr } = await board.project().work("true", [], { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/dubious ownership[\s\S]*--add safe\.directory/)]);
});
