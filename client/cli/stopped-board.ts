import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { musterHome } from "../common/paths.ts";
import { runningBoards } from "../common/running.ts";
import { savedLogin } from "../common/saved-login.ts";
import { warn } from "../common/terminal/print.ts";

export type LeaveBoard = (succeeded: boolean) => Promise<void>;

/** These need no board, start their own, or hand its address to something that outlives them. */
const ON_THEIR_OWN = ["serve", "up", "init", "login", "logout", "help", "hook", "deploy", "setup", "run", "verify"];

/** Whether the board that a command would use is this user's own, and nobody is serving it. */
function isStopped(): boolean {
  const { MUSTER_URL, MUSTER_TOKEN } = process.env;
  const another = MUSTER_URL || MUSTER_TOKEN !== undefined || savedLogin();
  return !another && runningBoards().length === 0 && existsSync(join(musterHome(), "board"));
}

/**
 * In the morning, the night's process has ended and its board with it. This serves that board for the length of one
 * command, and returns the function to call when the command is over.
 */
export async function serveIfStopped(command: string): Promise<LeaveBoard | undefined> {
  if (ON_THEIR_OWN.includes(command) || !isStopped()) return undefined;
  const board = await (await import("../local/shared-board.ts")).keepLocalBoard(0);
  return async (succeeded) => {
    if (command === "open" && succeeded) {
      warn(`Serving the local board at ${board.url} until Ctrl-C.`);
      await Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
    }
    await board.stop();
  };
}
