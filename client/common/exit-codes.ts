/** How `muster` exits. Scripts depend on these. */
export const EXIT = {
  ok: 0,
  /** The command ran and found a fault, or has one. */
  failed: 1,
  /** The command line, a file or the set-up is wrong. */
  usage: 2,
  /** The board refused. The same request would be refused again. */
  refused: 3,
  /** The board is unreachable, unavailable or rate limiting. Try again later. */
  outage: 4,
  /** The board answered, and the answer is not to go ahead: nothing to claim, an effect not allowed, a stop. */
  declined: 5,
} as const;
