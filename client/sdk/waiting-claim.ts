import type { Input, Output } from "../../worker/protocol/table.ts";
import { isRefusal } from "./errors.ts";
import type { Methods } from "./methods.ts";
import type { CallOptions } from "./transport.ts";

/**
 * A claim that is safe to cut off. The board may not notice that a waiting caller has gone, so it holds the task for only
 * a few seconds until the heartbeat confirms that the grant arrived.
 */
export async function waitingClaim(
  board: Methods,
  input: Input<"claim">,
  call?: CallOptions,
): Promise<Output<"claim">> {
  const claimed = await board.claim({ ...input, confirm: true }, call);
  if (claimed.allocation === null) return claimed;
  try {
    return { ...claimed, allocation: (await board.heartbeat({ id: claimed.allocation.id })).allocation };
  } catch (error) {
    if (!isRefusal(error, "allocation_ended")) throw error;
    return { allocation: null, waitingOn: [], unread: claimed.unread };
  }
}
