import * as z from "zod";
import { spend } from "../../worker/protocol/contract.ts";

// A harness may change its format with any release, so a field that does not fit is dropped and the line still counts.
// A figure that the board would refuse is dropped too, so that it cannot cost the step.
export const count = z.int().min(0).max(1e10).catch(0);
export const dollars = spend.shape.usd.catch(undefined);
export const words = z.string().optional().catch(undefined);
export const unixTime = z
  .number()
  .positive()
  .max(1e11)
  .transform((seconds) => new Date(seconds * 1000))
  .optional()
  .catch(undefined);

/** The value of a line of JSON, or undefined for any other line. */
export function parseLine(line: string): unknown {
  if (!/^\s*[[{]/.test(line)) return undefined;
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");
}
