import { join, resolve } from "node:path";
import { adminTokenPath, ensureAdminToken } from "../common/admin-token.ts";
import { musterHome } from "../common/paths.ts";
import { announceBoard } from "../common/running.ts";
import { startBoard } from "./server.ts";

/** Serves a board that keeps its data, until the process is told to stop. */
export async function serve(options: { port: number; data?: string }): Promise<void> {
  const dataDir = resolve(options.data ?? join(musterHome(), "board"));
  const secrets = Object.entries(process.env).filter(([name]) =>
    /^MUSTER_(CLOSED|HTTP_HEADERS|WEBHOOK_\w+)$/.test(name),
  );
  const board = await startBoard({
    port: options.port,
    dataDir,
    adminToken: ensureAdminToken(),
    secrets: Object.fromEntries(secrets) as Record<string, string>,
  });
  process.on("exit", announceBoard(board.url, dataDir));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    // Miniflare's own listener would exit at once, and report an ordinary stop as a failure.
    process.removeAllListeners(signal).on(signal, () => board.stop().finally(() => process.exit(0)));
  }

  const muster = process.env.npm_lifecycle_event === "start" ? "npm run muster --" : "muster";
  console.log(`Muster is at ${board.url}
  data         ${dataDir}
  admin token  ${process.env.MUSTER_ADMIN_TOKEN ? "from MUSTER_ADMIN_TOKEN" : adminTokenPath()}

Next, in another terminal: ${muster} propose "Write the release notes"`);
}
