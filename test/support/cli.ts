import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../../client/common/paths.ts";
import { startBoard } from "../../client/local/server.ts";
import { createClient } from "../../client/sdk/index.ts";

export const MUSTER = join(packageRoot(), "dist/cli/muster.js");

/** Starts a program. `done` has its whole output, and `until` waits for a pattern in either stream. */
export function startProcess(program, args, { input = "", ...options } = {}) {
  const child = spawn(program, args, options);
  const output = { stdout: "", stderr: "" };
  const listeners = new Set();
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (chunk) => {
      output[stream] += chunk;
      for (const listener of listeners) listener();
    });
  }
  // A program may exit without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const done = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
  const until = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
        if (match) resolve(match);
      };
      listeners.add(look);
      look();
      done.then(() => reject(new Error(`It exited before ${pattern}:\n${output.stdout}${output.stderr}`)), reject);
    });
  return { child, done, until };
}

/**
 * The built CLI in a scratch home, which is also its working folder. It inherits no MUSTER_ variable.
 * Each call takes `{ env, input, cwd }`; a variable set to `undefined` is removed.
 */
export function newShell(shellEnv = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "muster-home-")));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(MUSTER_|XDG_|npm_|INIT_CWD)/.test(name));
  const env = { ...Object.fromEntries(inherited), HOME: home, ...shellEnv };
  const start = (args, options = {}) =>
    startProcess(process.execPath, [MUSTER, ...args.map(String)], {
      cwd: home,
      ...options,
      env: { ...env, ...options.env },
    });
  const muster = (args, options) => start(args, options).done;
  /** Runs a command with `--json`, and throws unless it exits 0. */
  const json = async (args, options) => {
    const { code, stdout, stderr } = await muster([...args, "--json"], options);
    if (code !== 0) throw new Error(`muster ${args.join(" ")} exited ${code}: ${stdout}${stderr}`);
    return JSON.parse(stdout);
  };
  return { home, env, start, muster, json, remove: () => rmSync(home, { recursive: true, force: true }) };
}

/** A throwaway board and a shell that is its operator. Share one per file, and `stop` it in `afterAll`. */
export async function startCli(boardOptions = {}) {
  const board = await startBoard(boardOptions);
  const shell = newShell({ MUSTER_URL: board.url, MUSTER_TOKEN: board.adminToken });
  const admin = createClient({ url: board.url, token: board.adminToken });
  return {
    ...shell,
    board,
    admin,
    /** Adds an agent. Pass the result as a call's options to run the CLI as that agent. */
    async agent(name, role, settings = {}) {
      const { token } = await admin.createAgent({ name, role, ...settings });
      return { token, client: createClient({ url: board.url, token }), env: { MUSTER_TOKEN: token } };
    },
    async stop() {
      await board.stop();
      shell.remove();
    },
  };
}
