import { Cron } from "croner";

export interface Day {
  start: number;
  end: number;
}

const DAY_MS = 86_400_000;
const LONGEST_DAY_MS = 26 * 3_600_000;

/** Time zones are slow to work out, and nearly every call asks for the same day as the one before. */
const lastDays = new Map<string, Day>();

/** The calendar day that holds a moment. */
export function dayAround(time: number, timeZone = "UTC"): Day {
  if (timeZone === "UTC") return { start: time - (time % DAY_MS), end: time - (time % DAY_MS) + DAY_MS };
  const last = lastDays.get(timeZone);
  if (last && last.start <= time && time < last.end) return last;
  const midnights = new Cron("0 0 * * *", { timezone: timeZone })
    .nextRuns(3, new Date(time - LONGEST_DAY_MS))
    .map(Number);
  const day = {
    start: midnights.findLast((midnight) => midnight <= time) as number,
    end: midnights.find((midnight) => midnight > time) as number,
  };
  lastDays.set(timeZone, day);
  return day;
}

/** A day's date, as in 2027-01-04. */
export function dateOf({ start, end }: Day, timeZone = "UTC"): string {
  return new Date((start + end) / 2).toLocaleDateString("sv-SE", { timeZone });
}
