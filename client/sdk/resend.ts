import { isBoardFailure, isOutage, isRefusal } from "./errors.ts";
import { backoffMs, type Sleep } from "./time.ts";

export interface Patience {
  sleep: Sleep;
  /** Ends the resending. The last error is then thrown. */
  signal: AbortSignal | undefined;
  /** How long a fault in the board is waited out. It may be the request's own doing, which no wait would mend. With 0, nothing is resent. */
  faultMs: number;
  onFailure?: (error: unknown, round: number) => void;
}

const LONGEST_PAUSE_MS = 10_000;

/** Sends a request until the board answers it. Every try has the same idempotency key, so a write happens once. */
export async function resend<Reply>(
  request: (options: { idempotencyKey: string }) => Promise<Reply>,
  { sleep, signal, faultMs, onFailure }: Patience,
): Promise<Reply> {
  const idempotencyKey = crypto.randomUUID();
  for (let round = 0, faultyMs = 0; ; round += 1) {
    try {
      return await request({ idempotencyKey });
    } catch (error) {
      if (!isBoardFailure(error) || signal?.aborted || faultyMs >= faultMs) throw error;
      onFailure?.(error, round);
      const askedMs = (isRefusal(error) ? (error.problem.retryAfterSeconds ?? 0) : 0) * 1000;
      const pauseMs = Math.min(askedMs, 6 * LONGEST_PAUSE_MS) + backoffMs(round, 500, LONGEST_PAUSE_MS);
      if (!isOutage(error)) faultyMs += pauseMs;
      await sleep(pauseMs, signal);
      if (signal?.aborted) throw error;
    }
  }
}
