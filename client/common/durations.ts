const SECOND = 1_000;
const UNITS: [names: RegExp, ms: number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, 60 * SECOND],
  [/^(h|hrs?|hours?)$/, 3_600 * SECOND],
  [/^(d|days?)$/, 86_400 * SECOND],
  [/^(w|wks?|weeks?)$/, 604_800 * SECOND],
];

export const DURATION_FORMS = "a duration such as 90s, 20m, 1h30m or 2 days";

// A comma before three digits may part thousands, so only a shorter fraction is taken.
const PART = /(\d{1,9}(?:\.\d+|,\d\d?(?!\d))?|\.\d+) ?([a-z]+)\.?(?:,? and |,? )?/gy;

/** In ISO 8601, an M before the T is months, which have no fixed length. */
function withoutIsoMarks(text: string): string {
  const [, days = "", time = ""] = /^p((?:[\d.]+[wd])*)(?:t(.+))?$/.exec(text) ?? [];
  return days + time || text;
}

/**
 * Milliseconds, from `90s`, `1h30m`, `1.5 hours`, `2 days` or `PT20M`. A number alone is not a duration, since
 * nothing says its unit.
 */
export function parseDuration(text: string): number | undefined {
  const plain = withoutIsoMarks(text.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " "))
    .replace(/^an? /, "1 ")
    .replace(/^(\d+ ?h) ?([0-5]\d)$/, "$1$2m");
  let total = 0;
  let read = 0;
  for (const [part, amount = "", name = ""] of plain.matchAll(PART)) {
    const unit = UNITS.find(([names]) => names.test(name));
    if (!unit) return undefined;
    total += Number(amount.replace(",", ".")) * unit[1];
    read += part.length;
  }
  return read > 0 && read === plain.length ? Math.round(total) : undefined;
}

/** For a setting that counts seconds, where a number alone is that many. */
export function parseSeconds(text: string): number | undefined {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text.trim())) return Number(text);
  const ms = parseDuration(text);
  return ms === undefined ? undefined : ms / SECOND;
}
