import { type Style, type Styled, styled } from "./print.ts";

const STYLES: Record<string, Style> = {
  proposed: "magenta",
  active: "blue",
  live: "blue",
  verifying: "cyan",
  done: "green",
  pass: "green",
  continue: "green",
  escalated: "red",
  fail: "red",
  stop: "red",
  revoked: "red",
  unsettled: "red",
  paused: "yellow",
  held: "yellow",
  unverified: "yellow",
  expired: "yellow",
  reread: "yellow",
  finish: "yellow",
  rejected: "dim",
  duplicate: "dim",
  cancelled: "dim",
};

/** A status, a result or a directive in its colour. */
export function badge(word: string): Styled {
  return styled(STYLES[word], word);
}

const UNITS = [
  ["d", 86_400],
  ["h", 3_600],
  ["m", 60],
] as const;

/** Such as `5m ago` or `in 2h`. */
export function relative(time: string, now = Date.now()): string {
  const seconds = Math.round((Date.parse(time) - now) / 1000);
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? ["s", 1];
  const span = `${Math.floor(Math.abs(seconds) / size)}${unit}`;
  return seconds > 0 ? `in ${span}` : `${span} ago`;
}

/** Such as `steps 8, usd 0.5`. */
export function amounts(measures: Record<string, number | undefined>): string {
  return Object.entries(measures)
    .flatMap(([measure, amount]) => (amount === undefined ? [] : `${measure} ${amount}`))
    .join(", ");
}

/** Such as `found=3 spec="v3"`. */
export function pairs(values: Record<string, unknown>, separator = " "): string {
  return Object.entries(values)
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
    .join(separator);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The parts that are there, with spaces between. */
export function spaced(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}
