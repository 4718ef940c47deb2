import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { startCli, startProcess } from "../support/cli.ts";

const hasPython = spawnSync("python3", ["--version"]).status === 0;

test("the Python agent resumes what it held, works the queue, and escalates what it cannot do", async ({ skip }) => {
  skip(!hasPython && process.env.CI !== "true", "python3 is not installed");
  const { admin, agent, env, stop } = await startCli();
  onTestFinished(stop);
  await admin.updatePolicy({ allowSelfAttested: true });
  const checks = [{ kind: "output", schema: { properties: { words: { minimum: 1 } }, required: ["words"] } }];
  for (const input of [{ text: "eins zwei" }, { text: "één 二 three" }, null, { text: "" }])
    await admin.propose({ title: "Count the words", labels: ["count"], input, checks });
  const python = await agent("py", "worker");
  await python.client.claim();

  const run = await startProcess("python3", [join(packageRoot(), "examples/agent.py"), "--once"], {
    env: { ...env, ...python.env, no_proxy: "127.0.0.1" },
  }).done;
  expect(run).toMatchObject({ code: 0, stderr: "" });
  expect((await admin.listTasks()).tasks).toMatchObject([
    { status: "done", output: { words: 2 } },
    { status: "done", output: { words: 3 } },
    { escalation: { reason: "question" } },
    { escalation: { reason: "gave_up" } },
  ]);
});
