/** From here on a double is written with an exponent, and so does not pass for an exact integer. */
const WRITTEN_WITH_EXPONENT = 1e21;
const LONG_DIGITS = /\d{22}/;

export const INEXACT = "an integer past 2^53 would be rounded. Send it as a string";

/** Whether a parsed value may have been another integer in its sender's hands, such as a 64-bit id. */
export function isInexactInteger(value: unknown): boolean {
  const size = typeof value === "number" ? Math.abs(value) : 0;
  return size > Number.MAX_SAFE_INTEGER && size < WRITTEN_WITH_EXPONENT;
}

/** Refuses JSON with an integer so long that, once parsed, it could not be told from a measurement such as 6e23. */
export function expectNoLongInteger(text: string): void {
  if (!LONG_DIGITS.test(text)) return;
  JSON.parse(text, (key: string, value: unknown, context?: { source?: string }) => {
    if (/^-?\d{22,}$/.test(context?.source ?? "")) throw new RangeError(`${key.slice(0, 200) || "value"}: ${INEXACT}`);
    return value;
  });
}
