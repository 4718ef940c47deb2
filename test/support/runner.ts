import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, onTestFinished, vi } from "vitest";
import { isOpen } from "../../client/sdk/index.ts";
import { startCli } from "./cli.ts";
import { writeFiles } from "./scratch-repository.ts";

/** Git knows no user here, and may not guess one. */
const NO_IDENTITY = {
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^GIT_|^EMAIL$/.test(name) ? [[name]] : []))),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "user.useConfigOnly",
  GIT_CONFIG_VALUE_0: "true",
};

/** Retries until `check` stops throwing. Only the test's own limit ends it. */
export const eventually = (check) => vi.waitFor(check, { timeout: 170_000, interval: 50 });

/** A zombie is dead: only its parent has yet to hear of it. */
export function isAlive(pid) {
  const stat = `/proc/${pid}/stat`;
  try {
    return process.kill(pid, 0) && !(existsSync(stat) && /\) Z /.test(readFileSync(stat, "utf8")));
  } catch {
    return false;
  }
}

/** A scratch repository on `main`, and a folder `$OUT` in which scripted agents leave what they saw. */
export function newProject(cli, files) {
  const folder = mkdtempSync(join(cli.home, "project "));
  const [dir, out] = [join(folder, "repo"), join(folder, "out")];
  for (const path of [dir, out]) mkdirSync(path);
  const env = { ...NO_IDENTITY, OUT: out };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: dir,
      env: { ...cli.env, ...env },
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  const write = (contents) => writeFiles(dir, contents);
  const commit = (contents) => {
    write(contents);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "-m", "Change");
    return git("rev-parse", "HEAD");
  };
  git("init", "--quiet", "--initial-branch=main");
  const base = commit(files);

  const start = (args, options = {}) => {
    // Scripted agents report through `$OUT` and their process ids, which the sandbox would keep from the test.
    const unconfined = ["run", "verify"].includes(args[0]) && !options.sandbox;
    const running = cli.start(unconfined ? args.toSpliced(1, 0, "--no-sandbox") : args, {
      cwd: dir,
      env: { ...env, ...options.env },
    });
    onTestFinished(() => running.child.kill("SIGKILL") && running.done);
    return running;
  };
  const read = (name) => readFileSync(join(out, name), "utf8");
  return {
    ...{ dir, out, base, git, write, commit, start, read },
    /** Commits files on top of `from`, and leaves the checkout as it was. */
    commitAside(contents, from = base) {
      git("switch", "--quiet", "--detach", from);
      const id = commit(contents);
      git("switch", "--quiet", "main");
      return id;
    },
    /** Waits until an agent has written a whole line to this file. */
    written: (name) => eventually(() => (read(name).endsWith("\n") ? read(name).trim() : Promise.reject(name))),
    signal: (name) => writeFileSync(join(out, name), ""),
    /** Runs a shell script as the agent until nothing can be claimed. */
    work: (script, flags = [], options = {}) =>
      start(["run", "--drain", ...flags, "--", "sh", "-c", script], options).done,
    verify: (flags = [], options = {}) => start(["verify", "--drain", ...flags], options).done,
  };
}

/** A line of shell that waits until the test calls `signal(name)`. */
export const awaiting = (name) => `until [ -e "$OUT/${name}" ]; do sleep 0.05; done`;

/** One board for a file, emptied of open tasks after each test. */
export function sharedBoard() {
  const board = {
    project: (files = { "README.md": "A project.\n" }) => newProject(board.cli, files),
    add: async (title, fields = {}) => (await board.admin.propose({ title, ...fields })).task.id,
    task: async (id) => (await board.admin.getTask({ id })).task,
    events: async (taskId, type) => (await board.admin.listEvents({ taskId, type })).events.map(({ data }) => data),
  };
  beforeAll(async () => {
    board.cli = await startCli();
    board.admin = board.cli.admin;
  });
  afterEach(async () => {
    const { tasks } = await board.admin.listTasks({ limit: 200, order: "newest" });
    for (const { id } of tasks.filter(({ status }) => isOpen(status))) await board.admin.cancel({ id });
  });
  afterAll(() => board.cli.stop());
  return board;
}
