import { once, setMaxListeners } from "node:events";
import { print } from "../../common/terminal/print.ts";
import { openBrowser, signInLink } from "../../local/open-console.ts";
import type { LocalBoard } from "../../local/server.ts";
import { enrolCast } from "./cast.ts";
import { stageFleet } from "./fleet-scene.ts";
import { keepLively } from "./lively.ts";
import { stageScene } from "./scene.ts";

const PACE_MS = 10_000;

/** Opens the console of a throwaway board, and says how to get in again. */
export async function invite({ url, adminToken }: LocalBoard): Promise<void> {
  const link = await signInLink({ url, token: adminToken });
  print(
    "The console, by a link that works once:",
    `  ${link.url}`,
    `After that, sign in at ${url} with this throwaway token: ${adminToken}`,
    "Ctrl-C stops the board and deletes it.",
    "",
  );
  await openBrowser(link.url);
}

export async function untilStopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

/** Stages a night's work for a look at the console, and keeps agents working on it. */
export async function showcase(board: LocalBoard, signal: AbortSignal, paceMs = PACE_MS): Promise<void> {
  setMaxListeners(0, signal);
  const cast = await enrolCast(board.url, board.adminToken);
  await stageScene(cast);
  await stageFleet(cast);
  await Promise.all([keepLively(cast, Math.max(paceMs, 100), signal), invite(board), untilStopped(signal)]);
}
