import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { migrate } from "../../client/local/migrate.ts";
import { miniflareOptions } from "../../client/local/server.ts";

const ADMIN_TOKEN = "bench-admin-token";

const DATABASE = `export { Doorbell } from "./worker.js";
export default {
  async fetch(request, { DB }) {
    const statements = (await request.json()).map(([sql, params]) => DB.prepare(sql).bind(...params));
    return Response.json(await DB.batch(statements));
  },
};`;

/** The production bundle. Each batch is one request with a JSON body, as it is for the real binding. */
const front = (databaseUrl) => `import worker from "./worker.js";
export { Doorbell } from "./worker.js";
const DB = {
  prepare: (sql) => ({ bind: (...params) => [sql, params] }),
  batch: async (all) => (await fetch("${databaseUrl}", { method: "POST", body: JSON.stringify(all) })).json(),
};
export default {
  async fetch(request, env, execution) {
    if (!request.url.endsWith("/rig/floor")) return worker.fetch(request, { ...env, DB }, execution);
    await env.DOORBELL.getByName("board").sight({ agent: "rig", at: Date.now() });
    return Response.json([await request.json(), await DB.batch([["select 1", []]])]);
  },
};`;

function serve(dataDir, contents) {
  const options = miniflareOptions(0, dataDir, { MUSTER_ADMIN_TOKEN: ADMIN_TOKEN });
  const { manifest } = options.workers[0].config;
  manifest.mainModule = "main.js";
  manifest.modules["main.js"] = { type: "esm", contents };
  return new Miniflare(options);
}

const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");

/** A Worker in a workerd process of its own, so that its CPU time can be read apart from D1's. */
async function startWorker(dataDir, databaseUrl) {
  const others = children();
  const worker = serve(dataDir, front(databaseUrl));
  const url = (await worker.ready).origin;
  const threads = `/proc/${children().find((pid) => !others.includes(pid))}/task`;
  const nanoseconds = (thread) => Number.parseInt(readFileSync(`${threads}/${thread}/schedstat`, "utf8"), 10);
  return {
    url,
    adminToken: ADMIN_TOKEN,
    cpuMs: () => readdirSync(threads).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6,
    stop: () => worker.dispose(),
  };
}

/** Runs `measure` on an empty database. Each call of the function that it is given lends out a new Worker in front of that. */
export async function withSplitBoard(measure) {
  const folder = mkdtempSync(join(tmpdir(), "muster-bench-"));
  const database = serve(join(folder, "database"), DATABASE);
  try {
    await migrate(await database.getD1Database("DB"));
    return await measure(async (use) => {
      const worker = await startWorker(join(folder, "worker"), await database.ready);
      return use(worker).finally(worker.stop);
    });
  } finally {
    await database.dispose();
    rmSync(folder, { recursive: true, force: true });
  }
}
