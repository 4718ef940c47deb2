import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare, type MiniflareOptions } from "miniflare";
import { randomToken } from "../common/admin-token.ts";
import { packageRoot } from "../common/paths.ts";
import { UserError } from "../common/user-error.ts";
import { damagedBoard, expectWholeDatabase } from "./damage.ts";
import { lockFolder } from "./lock.ts";
import { type LocalDatabase, migrate } from "./migrate.ts";
import { leaveNoOrphans } from "./orphans.ts";

/** As in wrangler.toml. */
export const COMPATIBILITY = {
  compatibilityDate: "2026-12-01",
  compatibilityFlags: ["nodejs_compat", "global_fetch_strictly_public"],
};

export interface BoardOptions {
  /** 0, the default, takes any free port. */
  port?: number;
  /** Without one, the board is thrown away when it stops. */
  dataDir?: string;
  adminToken?: string;
  /** Further secrets for the Worker, such as `MUSTER_HTTP_HEADERS`. */
  secrets?: Record<string, string>;
}

export interface LocalBoard {
  url: string;
  adminToken: string;
  db: LocalDatabase;
  stop: () => Promise<void>;
}

/** The console's files get a Worker of their own, so that calls to the API do not pass through the assets' router. */
function consoleConfig(dist: string) {
  // Miniflare wants code, though the router never calls it.
  const modules = { "none.js": { type: "esm" as const, contents: "export default {};" } };
  return {
    name: "console",
    ...COMPATIBILITY,
    manifest: { mainModule: "none.js", modulesRoot: dist, modules },
    assets: { directory: join(dist, "console") },
  };
}

export function miniflareOptions(port: number, dataDir: string, secrets: Record<string, string>): MiniflareOptions {
  const dist = join(packageRoot(), "dist");
  const contents = readFileSync(join(dist, "worker.js"), "utf8");
  const env = Object.entries(secrets).map(([name, value]) => [name, { type: "text", value }]);
  const config = {
    name: "muster",
    ...COMPATIBILITY,
    manifest: {
      mainModule: "worker.js",
      modulesRoot: dist,
      modules: { "worker.js": { type: "esm" as const, contents } },
    },
    env: {
      ...Object.fromEntries(env),
      ASSETS: { type: "worker", worker: "console" },
      DB: { type: "d1", id: "muster" },
      DOORBELL: { type: "durable-object", worker: "muster", exportName: "Doorbell" },
    },
    exports: { Doorbell: { type: "durable-object" as const, storage: "sqlite" as const } },
  };
  return {
    host: "127.0.0.1",
    port,
    cf: false,
    logRequests: false,
    resourcePersistencePath: dataDir,
    workers: [{ config }, { config: consoleConfig(dist) }],
  };
}

/**
 * Serves the production bundle on loopback. It starts Miniflare itself, since `wrangler dev` would also
 * serve the database to anyone, with no token.
 */
export async function startBoard(options: BoardOptions = {}): Promise<LocalBoard> {
  const { port = 0, adminToken = randomToken() } = options;
  const dataDir = options.dataDir ?? mkdtempSync(join(tmpdir(), "muster-"));
  const unlock = lockFolder(dataDir);
  try {
    expectWholeDatabase(dataDir);
  } catch (error) {
    unlock();
    throw error;
  }
  leaveNoOrphans();
  const miniflare = new Miniflare(
    miniflareOptions(port, dataDir, { ...options.secrets, MUSTER_ADMIN_TOKEN: adminToken }),
  );
  const stop = async (): Promise<void> => {
    await miniflare.dispose().finally(() => {
      unlock();
      if (!options.dataDir) rmSync(dataDir, { recursive: true, force: true });
    });
  };
  try {
    const url = (await miniflare.ready).origin;
    const db = await miniflare.getD1Database("DB");
    await migrate(db);
    return { url, adminToken, db, stop };
  } catch (error) {
    // Disposing of a server that never started repeats the error that is about to be reported.
    await stop().catch(() => undefined);
    if (/SQLITE_(CORRUPT|NOTADB)/.test(String(error)))
      throw damagedBoard(`The board's database in ${dataDir} is damaged.`);
    const busy = /address already in use|EADDRINUSE|ADDRESS_IN_USE/i.test(String(error));
    throw busy ? new UserError(`Port ${port} is busy. Stop what uses it, or pass another --port.`) : error;
  }
}
