import type { Input, Output } from "../../worker/protocol/table.ts";
import { isRefusal } from "./errors.ts";
import type { Methods } from "./methods.ts";
import { waitingClaim } from "./waiting-claim.ts";

/** A grant, a wait that brought nothing, or undefined when it is worth asking again at once. */
type Outcome = (Output<"claim"> & { takenUp?: true }) | undefined;

/** Makes a function that gets the agent its next allocation, or one that it still holds. */
export function claimer(
  board: Methods,
  terms: Input<"claim">,
  waitSeconds: number,
  working: ReadonlySet<number>,
  signal?: AbortSignal,
): (wakeOnMail: boolean) => Promise<Outcome> {
  let foundNothing = false;
  const ask = async (wakeOnMail: boolean): Promise<Outcome> => {
    // A busy loop does not wait, and so has nothing to confirm.
    const mayWait = foundNothing && waitSeconds > 0;
    const claimed = mayWait
      ? await waitingClaim(board, { ...terms, waitSeconds, wakeOnMail }, { signal })
      : await board.claim({ ...terms, waitSeconds: 0 });
    // A grant that ended before it arrived says nothing about the rest of the queue.
    if (claimed.allocation === null && claimed.ended) return undefined;
    foundNothing = claimed.allocation === null;
    return foundNothing && waitSeconds > 0 && !mayWait ? undefined : claimed;
  };
  return (wakeOnMail) =>
    ask(wakeOnMail).catch(async (error: unknown) => {
      if (!isRefusal(error, "at_capacity")) throw error;
      const { allocations, unread } = await board.resume({}, { signal });
      const held = allocations.find(({ allocation }) => !working.has(allocation.id)) ?? allocations[0];
      return held && { ...held, unread, takenUp: true };
    });
}
