import { requireNode } from "./launcher/node.mjs";
import { runToEnd } from "./launcher/run.mjs";

/** Runs this very command on a Node that is recent enough, if this one is not. Returns whether it did. */
export async function relaunchIfTooOld(): Promise<boolean> {
  const node = requireNode({ askToDownload: true });
  if (node === process.execPath) return false;
  await runToEnd(node, process.argv.slice(1));
  return true;
}
