import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, globSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";

export const PACKAGES = ["pg-boss@12.40.0", "@paperclipai/server@2026.916.1"];
const CACHE = process.env.MUSTER_BENCH_PEERS || join(homedir(), ".cache/muster/peers");

/** Installs the peers outside the project, once, and returns their node_modules. */
export function installPeers() {
  const complete = join(CACHE, "complete");
  if (!existsSync(complete)) {
    mkdirSync(CACHE, { recursive: true });
    const options = ["--prefix", CACHE, "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", ["install", ...options, ...PACKAGES], { stdio: ["ignore", 2, 2] });
    writeFileSync(complete, "");
  }
  return join(CACHE, "node_modules");
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a server, and waits until `ready` stops throwing. `stack` ends it. */
export async function startServer(stack, program, args, options, ready) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said = (said + text).slice(-4_000)));
  const exited = once(child, "exit");
  stack.defer(async () => {
    child.kill("SIGINT");
    await exited;
  });
  while (child.exitCode === null && child.signalCode === null) {
    try {
      return await ready();
    } catch {
      await sleep(500);
    }
  }
  throw new Error(`${program} ended before it was ready.\n${said}`);
}

/** PostgreSQL with its default settings, on loopback. Returns the URL of each of these databases. */
export async function startPostgres(stack, folder, databases) {
  const initdb = globSync("/usr/lib/postgresql/*/bin/initdb").at(-1) ?? which.sync("initdb", { nothrow: true });
  if (!initdb)
    throw new Error("Install PostgreSQL first: `apt-get install postgresql`, or conda-forge's `postgresql`.");
  const bin = (name) => join(dirname(initdb), name);
  // It refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const options = { cwd: folder, env: {}, ...(process.getuid() === 0 && { uid: id("-u"), gid: id("-g") }) };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  execFileSync(initdb, ["-D", "data", "-U", "bench", "-A", "trust", "-E", "UTF8"], options);
  const port = String(await freePort());
  const at = ["-h", "127.0.0.1", "-p", port];
  await startServer(stack, bin("postgres"), ["-D", "data", "-k", "", ...at], options, () =>
    execFileSync(bin("pg_isready"), [...at, "-U", "bench"], options),
  );
  return databases.map((name) => {
    execFileSync(bin("createdb"), [...at, "-U", "bench", name], options);
    return `postgres://bench@127.0.0.1:${port}/${name}`;
  });
}
