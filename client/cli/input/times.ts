import { UserError } from "../../common/user-error.ts";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export const TIME_FORMS = "a date such as 2027-01-04 (midnight UTC), or an ISO 8601 time";
export const PAST_FORMS = `an age such as 90m, 12h, 7d or 4w, ${TIME_FORMS}`;

export function parseTime(text: string, forms = TIME_FORMS): string {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return `${text}T00:00:00Z`;
  if (/^\d{4}-\d\d-\d\dT/.test(text)) return text;
  throw new UserError(`"${text}" is not a time. Use ${forms}.`);
}

/** Only reads take an age: a write that is sent again under its idempotency key must not change. */
export function parsePast(text: string): string {
  const [, amount, unit = ""] = /^(\d{1,4})([mhdw])$/.exec(text) ?? [];
  const ago = UNIT_MS[unit];
  return ago ? new Date(Date.now() - Number(amount) * ago).toISOString() : parseTime(text, PAST_FORMS);
}
