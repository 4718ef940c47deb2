/** Waits, or stops waiting when the signal aborts. It never rejects. */
export type Sleep = (ms: number, signal?: AbortSignal) => Promise<void>;

export const sleep: Sleep = (ms, signal) =>
  new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", done);
  });

/** Doubles with each round, up to `capMs`, and is jittered so that a fleet does not come back as one. */
export function backoffMs(round: number, baseMs: number, capMs: number): number {
  return Math.min(capMs, baseMs * 2 ** round) * (0.5 + Math.random() / 2);
}

/** Waits for a promise to settle, but no longer than `ms`. */
export async function within(promise: Promise<unknown>, ms: number, pause: Sleep = sleep): Promise<void> {
  const settled = new AbortController();
  await Promise.race([Promise.allSettled([promise]), pause(ms, settled.signal)]);
  settled.abort();
}
