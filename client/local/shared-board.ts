import { runningBoards } from "../common/running.ts";
import { UserError } from "../common/user-error.ts";
import { sleep } from "../sdk/time.ts";
import { type ServedBoard, startServing } from "./serve.ts";

const LOOK_MS = 500;
/** Long enough for another process that has taken the data folder to start serving it. */
const START_TRIES = 40;

/** Starts the user's board, on any port if the usual one is taken. Resolves to nothing when another process is first. */
async function startOrFind(port: number): Promise<ServedBoard | undefined> {
  for (let tries = 1; runningBoards().length === 0; tries += 1) {
    try {
      return await startServing({ port: tries === 1 ? port : 0 });
    } catch (error) {
      if (!(error instanceof UserError) || tries === START_TRIES) throw error;
      if (tries > 1) await sleep(LOOK_MS);
    }
  }
  return undefined;
}

/**
 * Keeps a local board up until `stop` is called. While another process serves it, this one stands by, and takes over
 * the same address and data when that one ends: the first of two nights to finish must not end the other.
 */
export async function keepLocalBoard(
  port: number,
  address?: string,
): Promise<{ url: string; stop: () => Promise<void> }> {
  let own = address ? undefined : await startOrFind(port);
  const { url, dataDir } = runningBoards().find((board) => board.url === (address ?? own?.url ?? board.url)) ?? {};
  if (!url) return keepLocalBoard(port);
  const stopping = new AbortController();
  const standBy = async (): Promise<void> => {
    while (!own && !stopping.signal.aborted) {
      if (!runningBoards().some((board) => board.url === url))
        own = await startServing({ port: Number(new URL(url).port), data: dataDir }).catch(() => undefined);
      await sleep(LOOK_MS, stopping.signal);
    }
  };
  const standing = standBy();
  return {
    url,
    async stop() {
      stopping.abort();
      await standing;
      await own?.stop();
    },
  };
}
