import { LIMITS } from "../../../worker/protocol/limits.ts";
import type { Input, Output } from "../../../worker/protocol/table.ts";
import type { CallOptions, Client } from "../../sdk/index.ts";

/**
 * A claim that is safe to interrupt. The board may not notice that a waiting caller has gone, and would grant a task
 * to nobody, so only peeks wait. They follow one another, so the wait may be longer than one request's.
 */
export async function waitingClaim(board: Client, input: Input<"claim">, call: CallOptions): Promise<Output<"claim">> {
  const { waitSeconds = 0, ...terms } = input;
  if (input.peek || !(waitSeconds > 0)) return board.claim(input, call);

  const deadline = Date.now() + waitSeconds * 1000;
  for (;;) {
    // An empty claim stores no idempotency record, so the key is still good for the next.
    const claimed = await board.claim(terms, call);
    const leftSeconds = (deadline - Date.now()) / 1000;
    const hasMail = claimed.unread > 0 && terms.wakeOnMail !== false;
    if (claimed.allocation !== null || claimed.ended || hasMail || leftSeconds <= 0) return claimed;
    await board.claim({ ...terms, peek: true, waitSeconds: Math.min(leftSeconds, LIMITS.waitSeconds) });
  }
}
