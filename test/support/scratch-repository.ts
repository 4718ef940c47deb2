import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Writes each file under `dir`, and removes each one that is null. */
export function writeFiles(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (text === null) rmSync(join(dir, path), { recursive: true });
    else writeFileSync(join(dir, path), text);
  }
}

/** A repository for code that is called in this process. */
export function scratchRepository(onFinished) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "muster-git-")));
  onFinished(() => rmSync(folder, { recursive: true, force: true }));
  const dir = join(folder, "repo");
  mkdirSync(dir);
  const run = (args, input) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: dir,
      input,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  const git = (...args) => run(args);
  git("init", "--quiet", "--initial-branch=main");
  let branches = 0;
  return {
    ...{ folder, dir, git },
    commit(files) {
      writeFiles(dir, files);
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "-m", "Change");
      return git("rev-parse", "HEAD");
    },
    /** Makes a commit of exactly these files with one process, and returns its name. */
    snapshot(files) {
      branches += 1;
      const lines = Object.entries(files)
        .filter(([, text]) => text !== null)
        .map(([path, text]) => `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`);
      const ref = `refs/heads/snapshot-${branches}`;
      run(["fast-import", "--quiet"], `commit ${ref}\ncommitter T <t@example.com> 0 +0000\ndata 0\n${lines.join("")}`);
      return ref;
    },
  };
}
