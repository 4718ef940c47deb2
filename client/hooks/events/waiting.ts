import { type Hook, loadGit } from "../hook.ts";
import type { HeldTask } from "../memory.ts";

/** These may be a test run, which wakes the agent when it ends, or a server, which never does. */
const MAY_NEVER_END = ["shell", "monitor"];

export const ASK_IF_WAITING =
  "A command of yours still runs in the background. If you are waiting for it, just end your turn again.";

/** Whether the agent has ended its turn to wait for background work, which will wake it. That is no step. */
export function isWaiting({ payload, memory }: Hook): boolean {
  const { background } = payload;
  if (background.some((type) => !MAY_NEVER_END.includes(type))) return true;
  return background.length > 0 && memory.get("askedIfWaiting") === true;
}

/** Whether a turn that ends beside a background command has nothing to record, and so may be a wait. */
export async function mayBeWaiting(hook: Hook, held: HeldTask): Promise<boolean> {
  if (hook.payload.background.length === 0) return false;
  hook.memory.set("askedIfWaiting", true);
  const checkout = hook.checkout(held);
  return !checkout || !(await (await loadGit()).hasUnreportedWork(checkout));
}
