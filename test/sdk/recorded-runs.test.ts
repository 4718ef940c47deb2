import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startCli } from "../support/cli.ts";

/** A file of lines `{ id, resolved, calls: [{ tool, input, result }] }`, from real agents. */
const RUNS = process.env.MUSTER_TEST_RUNS ?? "";

/** The longest streak of calls that a run has had before, with their results. */
function longestStreak(calls) {
  const texts = calls.map((call) => JSON.stringify(call));
  const marks = texts.map((text, index) => (texts.indexOf(text) < index ? "r" : " ")).join("");
  return Math.max(...marks.split(" ").map((streak) => streak.length));
}

test.skipIf(!existsSync(RUNS))("real agents' runs are stopped only when they loop (set MUSTER_TEST_RUNS)", async () => {
  const cli = await startCli();
  onTestFinished(cli.stop);
  const { client } = await cli.agent("replay", "worker");
  const runs = readFileSync(RUNS, "utf8").trim().split("\n").map(JSON.parse);
  for (const run of runs) {
    const { task } = await cli.admin.propose({ title: run.id, input: run.id });
    run.directives = [];
    const handler = async (job) => {
      for (const call of run.calls) run.directives.push((await job.observe(call)).directive);
      await cli.admin.cancel({ id: task.id });
    };
    await client.work(handler, { taskId: task.id, exitWhenIdle: true });
    expect(run.directives.length).toBeGreaterThanOrEqual(run.calls.length);
  }
  const got = (directive) => runs.filter(({ directives }) => directives.includes(directive));
  const looping = runs.filter(({ calls }) => longestStreak(calls) >= 6);
  console.log(
    `${runs.length} runs: ${got("reread").length} warned, ${got("restart").length} stopped, ${looping.length} looping`,
  );
  expect([...got("reread"), ...got("restart")].filter(({ resolved }) => resolved)).toEqual([]);
  expect(got("restart").map(({ id }) => id)).toEqual(expect.arrayContaining(looping.map(({ id }) => id)));
});
