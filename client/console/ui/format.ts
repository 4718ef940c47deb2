import { isRefusal, MusterError, type Spend } from "../../sdk/index.ts";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function count(value: number): string {
  return value < 10_000 ? Math.round(value).toLocaleString("en") : compact.format(value);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Cents, or every digit of an amount that would round to none. */
export function usd(value: number): string {
  const digits = value > 0 && value < 0.01 ? 6 : 2;
  return value.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: digits });
}

/** Dollars and tokens. Dollars are left out where a subscription reports none. */
export function cost({ usd: dollars = 0, tokens = 0 }: Spend): string {
  return [(dollars > 0 || tokens === 0) && usd(dollars), tokens > 0 && plural(tokens, "token")]
    .filter(Boolean)
    .join(", ");
}

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3_600) return `${Math.floor(whole / 60)}m`;
  if (whole >= 86_400) return `${Math.floor(whole / 86_400)}d`;
  const minutes = Math.floor((whole % 3_600) / 60);
  return `${Math.floor(whole / 3_600)}h${minutes > 0 ? ` ${minutes}m` : ""}`;
}

export function dateTime(time: string): string {
  return moment.format(new Date(time));
}

/** A code such as `noop_streak`, as words. */
export function words(code: string): string {
  const text = code.replaceAll(/[_.]/g, " ").replace("noop", "no-op").replace("lookalike", "look-alike");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function errorText(error: unknown): string {
  // The board's hint speaks of etags, which is no help here.
  if (isRefusal(error, "version_changed")) return `${error.message} Yours was not applied: look at it again.`;
  if (error instanceof MusterError) return `${error.message} ${error.hint}`;
  return error instanceof Error ? error.message : String(error);
}

/** Spells out control and direction characters, which could make a command read as another. */
export function reveal(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** For prose, which needs its joiners and marks: only what reorders text, or spells words that a model alone can read. */
export function revealHidden(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, reveal);
}
