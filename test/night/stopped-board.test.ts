import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { newShell } from "../support/cli.ts";

test("a command serves the stopped local board while it runs, and open until it is stopped", async () => {
  const shell = newShell();
  onTestFinished(shell.remove);
  const env = { MUSTER_HOME: join(shell.home, "muster") };
  const stop = (running) => running.child.kill("SIGINT") && running.done;
  const serving = shell.start(["serve", "--port", 0], { env });
  await serving.until(/Muster is at/);
  await shell.json(["propose", "Left from the night"], { env });
  await stop(serving);

  expect((await shell.json(["review"], { env })).open.queued).toBe(1);
  expect((await shell.muster(["diff", 1], { env })).stderr).toMatch(/Task 1 has no diffs/);
  expect(readdirSync(join(env.MUSTER_HOME, "running"))).toEqual([]);

  const open = shell.start(["open", "--print"], { env });
  const [, url] = await open.until(/Serving the local board at (\S+)/);
  expect((await fetch(`${url}/healthz`)).ok).toBe(true);
  expect((await stop(open)).code).toBe(0);
  expect(readdirSync(join(env.MUSTER_HOME, "running"))).toEqual([]);
});
