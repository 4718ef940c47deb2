import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { MUSTER, startProcess } from "./cli.ts";
import { scriptedEnvironment, startScriptedModel } from "./scripted-model.ts";

/** A real model takes seconds. One that answered at once would outrun any watcher on a busy machine. */
const THINK_MS = 150;

/**
 * A repository of `board` (from `sharedBoard`), a scripted model, and a runner that starts the real harnesses against it.
 * The runner gets a scratch home and none of this process's environment.
 */
export async function withModel(board, script, files) {
  const model = await startScriptedModel(script, { thinkMs: THINK_MS });
  const project = board.project(files);
  const home = mkdtempSync(join(board.cli.home, "agent-"));
  const { url, adminToken } = board.cli.board;
  const env = {
    ...scriptedEnvironment(model, home),
    ...{ MUSTER_URL: url, MUSTER_TOKEN: adminToken, MUSTER_HOME: join(board.cli.home, "muster"), OUT: project.out },
  };
  onTestFinished(async () => {
    await model.stop();
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  const start = (...args) => {
    const running = startProcess(process.execPath, [MUSTER, ...args], { cwd: project.dir, env });
    onTestFinished(() => running.child.kill("SIGTERM") && running.done);
    return running;
  };
  const drain = async (verb, ...args) => {
    const ended = await start(verb, "--drain", ...args).done;
    if (ended.code !== 0) throw new Error(`The runner exited with ${ended.code}:\n${ended.stdout}${ended.stderr}`);
    return ended;
  };
  return { model, project, home, env, start, drain };
}
