/** How far ahead of this clock a stored time may be. Past that, a wrong clock wrote it, and nothing may wait for it. */
export const SKEW_MS = 15 * 60_000;

export function isAhead(time: number, now: number): boolean {
  return time > now + SKEW_MS;
}
