import { InvalidArgumentError } from "commander";
import { DURATION_FORMS, parseSeconds } from "./durations.ts";
import { DEADLINE_FORMS, parseDeadline } from "./times.ts";

/** Parses an option that is a whole number in a range. */
export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Use a whole number ${range}.`);
  };
}

/** Parses a duration into seconds. A number alone is seconds. */
export function seconds(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = parseSeconds(text);
    if (value !== undefined && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Use ${DURATION_FORMS}, from ${min} to ${max} seconds.`);
  };
}

/** Parses a time to stop at, which is still to come. */
export function deadline(text: string): Date {
  const now = new Date();
  const parsed = parseDeadline(text, now);
  if (!parsed) throw new InvalidArgumentError(`Use ${DEADLINE_FORMS}.`);
  if (parsed <= now) throw new InvalidArgumentError("That time has passed.");
  return parsed;
}
