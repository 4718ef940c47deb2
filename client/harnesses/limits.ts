import type { Ending } from "./harness.ts";

const LIMIT =
  /\b(?:usage|rate|spend(?:ing)?|session|weekly|\d+-hour)[ _-]?limit|\b(?:hit|reached) your (?:\w+ ){0,2}limit|too many requests|\b(?:status|error|code|http)\W{1,3}429\b|\(429\)|quota|resource[_ ]exhausted|credit balance is too low|out of (?:extra )?usage/i;
/** A limit that a harness gives as if it were the model's answer. An honest summary about rate limits must not fit. */
const LIMIT_AS_ANSWER =
  /^(?:Claude (?:AI )?usage limit reached|You['’](?:ve hit|ve reached|re out of) (?:your )?(?:\w+ ){0,2}(?:limit|usage)|(?:\d+-hour|Weekly|Session) limit reached|API Error: (?:429|Rate limit))\b.{0,300}$/i;

const UNIT_MS = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DAY_MINUTES = 24 * 60;
const AT = String.raw`\b(?:resets?|again)(?: at| on)? `;
const CLOCK = String.raw`(\d{1,2})(?::(\d\d))? ?(am|pm)?`;
const SPAN = /(\d{1,7}(?:\.\d+)?) ?(ms|s|m|h|d)[a-z]*/gi;

/** The minutes since midnight in a time zone, or on this machine if it names none that exists. */
function minuteOfDay(now: Date, timeZone: string | undefined): number {
  try {
    const [hour, minute] = now.toLocaleTimeString("en-GB", { timeZone }).split(":");
    return Number(hour) * 60 + Number(minute);
  } catch {
    return minuteOfDay(now, undefined);
  }
}

function afterSpan(text: string, now: Date): Date | undefined {
  const span = /\b(?:again|retry|resets?)[ -](?:in|after):? ([\d.]+[^,;\n]{0,40})/i.exec(text)?.[1];
  if (span === undefined) return undefined;
  const parts = [...span.matchAll(SPAN)].map(
    ([, amount, unit = ""]) => Number(amount) * UNIT_MS[unit.toLowerCase() as keyof typeof UNIT_MS],
  );
  // A Retry-After header is in seconds, and says no unit.
  const ms = parts.length > 0 ? parts.reduce((sum, part) => sum + part) : Number.parseFloat(span) * 1000;
  return new Date(now.getTime() + ms);
}

/** Reads `resets 3pm (Europe/Paris)`, `resets Oct 9, 10am` and `try again at Mar 17th, 2030 5:46 PM`. */
function atClock(text: string, now: Date): Date | undefined {
  const date = String.raw`(?:([a-z]{3,9} \d{1,2})(?:st|nd|rd|th)?,?(?: (\d{4}))?(?: at)? )?`;
  const found = new RegExp(String.raw`${AT}${date}${CLOCK}(?: \(([\w/+-]+)\))?`, "i").exec(text);
  const [, day, year, hour, minute, half, zone] = found ?? [];
  if (minute === undefined && half === undefined) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
  const minutes = hours * 60 + Number(minute ?? 0);
  const ahead = (minutes - minuteOfDay(now, zone) + DAY_MINUTES) % DAY_MINUTES;
  const next = (Math.floor(now.getTime() / 60_000) + ahead) * 60_000;
  if (day === undefined) return new Date(next);
  const local = new Date(`${day} ${year ?? now.getFullYear()} 00:00`);
  local.setMinutes(minutes);
  if (!year && local.getTime() < now.getTime() - 2 * UNIT_MS.d) local.setFullYear(now.getFullYear() + 1);
  // The zone gives the time of day, and the date only says how many days on.
  return new Date(next + Math.round((local.getTime() - next) / UNIT_MS.d) * UNIT_MS.d);
}

export function tellsOfLimit(text: string): boolean {
  return LIMIT.test(text);
}

/** When a provider's message says that its limit ends. */
export function resetTime(text: string, now = new Date()): Date | undefined {
  const unix = /(?:\||resets?_?at\W{1,3})(\d{10})\b/i.exec(text)?.[1];
  const iso = /\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d)/.exec(
    text.slice(text.search(/reset|again|until/i)),
  );
  const exact = unix ? new Date(Number(unix) * 1000) : iso && new Date(iso[0]);
  const time = exact ?? afterSpan(text, now) ?? atClock(text, now);
  return time && time > now ? time : undefined;
}

/** The ending of a run that failed with this message. `known` is what the harness said in fields of their own. */
export function failure(detail: string, text = "", known: { limited?: boolean; resetsAt?: Date } = {}): Ending {
  if (!known.limited && !tellsOfLimit(detail)) return { kind: "failed", text, detail };
  return { kind: "limited", text, detail, resetsAt: known.resetsAt ?? resetTime(detail) };
}

/** The ending of a run that the harness calls a success. */
export function success(text: string): Ending {
  return LIMIT_AS_ANSWER.test(text.trim()) ? failure(text.trim(), "", { limited: true }) : { kind: "finished", text };
}
