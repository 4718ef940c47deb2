import type { Input, Output } from "../../worker/protocol/table.ts";
import { isRefusal } from "./errors.ts";
import type { Methods } from "./methods.ts";

/** A grant, a wait that brought nothing, or undefined when it is worth asking again at once. */
type Outcome = (Output<"claim"> & { takenUp?: true }) | undefined;

/**
 * Makes a function that gets the agent its next allocation, or one that it still holds. It waits with `peek`:
 * the board may not notice that a waiting caller has gone, and would grant a task to nobody.
 */
export function claimer(
  board: Methods,
  terms: Input<"claim">,
  waitSeconds: number,
  working: ReadonlySet<number>,
  signal?: AbortSignal,
): (wakeOnMail: boolean) => Promise<Outcome> {
  let foundNothing = false;
  const ask = async (wakeOnMail: boolean): Promise<Outcome> => {
    if (foundNothing) {
      const seen = await board.claim({ ...terms, peek: true, waitSeconds, wakeOnMail }, { signal });
      if (seen.allocation === null && !seen.claimable) return seen;
    }
    const claimed = await board.claim({ ...terms, waitSeconds: 0 });
    if (claimed.allocation === null && claimed.ended) return undefined;
    foundNothing = claimed.allocation === null && waitSeconds > 0;
    return foundNothing ? undefined : claimed;
  };
  return (wakeOnMail) =>
    ask(wakeOnMail).catch(async (error: unknown) => {
      if (!isRefusal(error, "at_capacity")) throw error;
      const { allocations, unread } = await board.resume({}, { signal });
      const held = allocations.find(({ allocation }) => !working.has(allocation.id)) ?? allocations[0];
      return held && { ...held, unread, takenUp: true };
    });
}
