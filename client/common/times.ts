import { parseDuration } from "./durations.ts";

export const TIME_FORMS = "a date such as 2027-01-04 or 4 Jan 2027, with a time if you like (UTC unless it says)";
export const PAST_FORMS = `an age such as 90m, 12h, 7d or 4w, or ${TIME_FORMS}`;
export const DEADLINE_FORMS = "a time such as 07:30 or 7am, a span such as 8h or 90m, or a date and time";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const CLOCK =
  /^(\d\d?)(?:[:.](\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(?:([ap])\.?m\.?)?(?: ?(z|utc|gmt))? ?([+-]\d\d?(?::?\d\d)?)?$/;

type Day = [year: number, month: number, day: number];

interface Clock {
  time: [hours: number, minutes: number, seconds: number, ms: number];
  /** Minutes ahead of UTC, where the text names a zone. */
  offset?: number;
}

function monthOf(name = ""): number {
  return MONTHS.findIndex((month) => month.startsWith(name)) + 1;
}

/** 01/02/2027 is January in some countries and February in others, so it is no date. With dots, the day is first. */
function yearLast([first, mark, second, year]: string[]): Day | undefined {
  const [a, b] = [Number(first), Number(second)];
  if (b > 12) return [Number(year), a, b];
  return a > 12 || a === b || mark === "." ? [Number(year), b, a] : undefined;
}

const DAYS: [RegExp, (parts: string[]) => Day | undefined][] = [
  [/^(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?/, (parts) => parts.map(Number) as Day],
  [/^(\d{4})(\d\d)(\d\d)/, (parts) => parts.map(Number) as Day],
  [/^(\d\d?)([-/.])(\d\d?)[-/.](\d{4})/, yearLast],
  [
    /^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ](?:of )?([a-z]{3,9})\.?,?(?:[-/ ](\d{4})|[-/](\d\d))/,
    ([day, month, year, short]) => [Number(year ?? `20${short}`), monthOf(month), Number(day)],
  ],
  [
    /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})/,
    ([month, day, year]) => [Number(year), monthOf(month), Number(day)],
  ],
];

function tidy(text: string): string {
  return text.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");
}

function readClock(text: string): Clock | undefined {
  const words = text.replace(/^noon\b/, "12:00").replace(/^midnight\b/, "00:00");
  const [, hour, minute, second = 0, fraction = "", half, utc, shift] = CLOCK.exec(words) ?? [];
  if (hour === undefined || (minute === undefined && !half)) return undefined;
  if (Number(hour) > (half ? 12 : 23) || Number(minute) > 59 || Number(second) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour);
  const time: Clock["time"] = [hours, Number(minute ?? 0), Number(second), Number(fraction.padEnd(3, "0").slice(0, 3))];
  if (!shift) return { time, offset: utc ? 0 : undefined };
  const [, zoneHours, zoneMinutes = 0] = /^.(\d\d?):?(\d\d)?$/.exec(shift) ?? [];
  if (Number(zoneHours) > 23 || Number(zoneMinutes) > 59) return undefined;
  return { time, offset: (shift.startsWith("-") ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes)) };
}

function moment([year, month, day]: Day, { time, offset }: Clock, zone: "utc" | "local"): Date | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return undefined;
  if (offset === undefined && zone === "local") return new Date(year, month - 1, day, ...time);
  date.setUTCHours(time[0], time[1] - (offset ?? 0), time[2], time[3]);
  return date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999 ? date : undefined;
}

/**
 * Reads a date, with or without a time: `2027-02-03`, `2027-02-03 09:00Z`, `3 Feb 2027 9am`, `Feb 3, 2027`.
 * `zone` applies where the text names none.
 */
export function parseTime(text: string, zone: "utc" | "local" = "utc"): Date | undefined {
  // JavaScript, and so Linear's export, ends a time with its zone's name in brackets.
  const plain = tidy(text)
    .replace(WEEKDAY, "")
    .replace(/(?<=[+-]\d{4}) \([^()]*\)$/, "");
  for (const [form, read] of DAYS) {
    const [written, ...parts] = form.exec(plain) ?? [];
    if (written === undefined) continue;
    const [day, rest] = [read(parts), plain.slice(written.length)];
    const time = rest === "" ? "00:00" : /^(?:t|,? (?:at )?)(.+)$/.exec(rest)?.[1];
    const clock = readClock(time ?? "");
    return day && clock && moment(day, clock, zone);
  }
  return undefined;
}

function nextOnClock({ time, offset }: Clock, now: Date): Date {
  const next = new Date(now);
  if (offset === undefined) {
    next.setHours(...time);
    if (next <= now) next.setHours(time[0] + 24, time[1]);
    return next;
  }
  const day = 86_400_000;
  const ahead = next.setUTCHours(time[0], time[1] - offset, time[2], time[3]) - now.getTime();
  return new Date(now.getTime() + (((ahead % day) + day) % day || day));
}

/** When to stop: the next `07:30` or `7am`, after a span such as `8h`, or at a date and time. All are local. */
export function parseDeadline(text: string, now = new Date()): Date | undefined {
  const clock = readClock(tidy(text));
  if (clock) return nextOnClock(clock, now);
  const span = parseDuration(tidy(text).replace(/^in /, ""));
  return span === undefined ? parseTime(text, "local") : validOnly(new Date(now.getTime() + span));
}

/** A time gone by: an age such as `7d` or `2 hours ago`, or a date. */
export function parsePast(text: string, now = new Date()): Date | undefined {
  const age = parseDuration(tidy(text).replace(/ ago$/, ""));
  return age === undefined ? parseTime(text) : validOnly(new Date(now.getTime() - age));
}

function validOnly(date: Date): Date | undefined {
  return Number.isNaN(date.getTime()) ? undefined : date;
}
