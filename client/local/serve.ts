import { join, resolve } from "node:path";
import { adminTokenPath, ensureAdminToken } from "../common/admin-token.ts";
import { musterHome } from "../common/paths.ts";
import { announceBoard } from "../common/running.ts";
import { startBoard } from "./server.ts";

export interface ServeOptions {
  port: number;
  data?: string;
}

export interface ServedBoard {
  url: string;
  dataDir: string;
  stop: () => Promise<void>;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Starts a board that keeps its data, and that this user's other commands find. Signals are the caller's to handle. */
export async function startServing(options: ServeOptions): Promise<ServedBoard> {
  const listeners = SIGNALS.flatMap((signal) => process.listeners(signal));
  const dataDir = resolve(options.data ?? join(musterHome(), "board"));
  const secrets = Object.entries(process.env).filter(([name]) =>
    /^MUSTER_(CLOSED|STORAGE_MB|HTTP_HEADERS|WEBHOOK_\w+)$/.test(name),
  );
  const board = await startBoard({
    port: options.port,
    dataDir,
    adminToken: ensureAdminToken(),
    secrets: Object.fromEntries(secrets) as Record<string, string>,
  });
  // Miniflare's own listeners would exit at once, and report an ordinary stop as a failure.
  for (const signal of SIGNALS)
    for (const listener of process.listeners(signal)) if (!listeners.includes(listener)) process.off(signal, listener);
  const withdraw = announceBoard(board.url, dataDir);
  process.on("exit", withdraw);
  const stop = (): Promise<void> => {
    process.off("exit", withdraw);
    withdraw();
    return board.stop();
  };
  return { url: board.url, dataDir, stop };
}

/** Serves such a board until the process is told to stop. */
export async function serve(options: ServeOptions): Promise<void> {
  const board = await startServing(options);
  for (const signal of SIGNALS) process.on(signal, () => board.stop().finally(() => process.exit(0)));

  const muster = process.env.npm_lifecycle_event === "start" ? "npm run muster --" : "muster";
  console.log(`Muster is at ${board.url}
  data         ${board.dataDir}
  admin token  ${process.env.MUSTER_ADMIN_TOKEN ? "from MUSTER_ADMIN_TOKEN" : adminTokenPath()}

Next, in another terminal: ${muster} propose "Write the release notes"`);
}
