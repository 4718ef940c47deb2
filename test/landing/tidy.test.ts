import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openRepository } from "../../client/git/repository.ts";
import { tidyBranches, tidyLogs } from "../../client/runner/tidy.ts";
import { MusterError } from "../../client/sdk/errors.ts";
import { scratchRepository, writeFiles } from "../support/scratch-repository.ts";

const DAY_MS = 86_400_000;

test("old logs go, and the oldest of the rest once they pass the limit together", () => {
  const folder = join(scratchRepository(onTestFinished).folder, "logs");
  const now = Date.now();
  tidyLogs(folder, now);
  mkdirSync(folder);
  for (const days of [1, 2, 29, 31]) {
    writeFileSync(join(folder, `${days}.log`), "ten bytes.");
    utimesSync(join(folder, `${days}.log`), new Date(now), new Date(now - days * DAY_MS));
  }
  tidyLogs(folder, now);
  expect(readdirSync(folder)).toEqual(["1.log", "2.log", "29.log"]);
  tidyLogs(folder, now, 25);
  expect(readdirSync(folder)).toEqual(["1.log", "2.log"]);
});

test("a branch goes a month after its task closed, unless it is the only copy of work that somebody wants", async () => {
  const { dir, git, commit, snapshot } = scratchRepository(onTestFinished);
  const merged = commit({ "a.txt": "a" });
  const alone = snapshot({ "b.txt": "b" });
  const own = git("rev-parse", alone);
  git("update-ref", "-d", alone);
  const repository = await openRepository(dir);
  const now = Date.now() + 40 * DAY_MS;
  const closed = (status, days) => ({ status, finishedAt: new Date(now - days * DAY_MS).toISOString() });
  const cases = [
    { goes: true, tip: own, task: closed("cancelled", 31) },
    { goes: true, tip: merged, task: closed("done", 31) },
    { goes: true, tip: merged },
    { goes: false, tip: own, task: closed("cancelled", 29) },
    { goes: false, tip: own, task: closed("done", 31) },
    { goes: false, tip: merged, task: { status: "escalated", finishedAt: null } },
    { goes: false, tip: own },
    { goes: false, tip: own, task: closed("cancelled", 31), born: "of another board" },
  ];
  for (const [id, { tip, born = "0" }] of cases.entries()) {
    for (const ref of [`refs/heads/muster/task-${id}`, `refs/muster/work/${id}`]) git("update-ref", ref, tip);
    writeFiles(repository.shared, { [`tasks/${id}`]: born });
  }
  const getTask = async ({ id }) => {
    if (!cases[id].task) throw new MusterError({ code: "not_found", status: 404, detail: "No such task." });
    return { task: { ...cases[id].task, createdAt: new Date(0).toISOString() } };
  };

  expect(await tidyBranches({ getTask }, repository, now)).toHaveLength(3);
  const kept = [...cases.keys()].filter((id) => !cases[id].goes);
  expect(git("for-each-ref", "--format=%(refname)").split("\n")).toEqual([
    "refs/heads/main",
    ...kept.map((id) => `refs/heads/muster/task-${id}`),
    ...kept.map((id) => `refs/muster/work/${id}`),
  ]);
});
