import { LIMITS } from "../../../worker/protocol/limits.ts";
import type { Input, Output } from "../../../worker/protocol/table.ts";
import type { CallOptions, Client } from "../../sdk/index.ts";
import { waitingClaim } from "../../sdk/waiting-claim.ts";

/** A claim that is safe to interrupt, and that may wait for longer than one request can. */
export async function longClaim(board: Client, input: Input<"claim">, call: CallOptions): Promise<Output<"claim">> {
  const { waitSeconds = 0 } = input;
  if (input.peek || !(waitSeconds > 0)) return board.claim(input, call);

  // Every request is the same and an empty claim stores no idempotency record, so one key serves them all.
  const terms = { ...input, waitSeconds: waitSeconds / Math.ceil(waitSeconds / LIMITS.waitSeconds) };
  const deadline = Date.now() + waitSeconds * 1000;
  for (;;) {
    const claimed = await waitingClaim(board, terms, call);
    const hasMail = claimed.unread > 0 && input.wakeOnMail !== false;
    if (claimed.allocation !== null || hasMail || deadline - Date.now() < terms.waitSeconds * 500) return claimed;
  }
}
