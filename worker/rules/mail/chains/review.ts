import { TURN_MS } from "../turns.ts";
import { RISING_WEEKS } from "./alarms.ts";
import { DAY_MS, DELIVERY_MS, dayStart, type Period, WEEK_MS, weekStart } from "./tally.ts";

/** While there is mail, the sweep judges its rates this often. */
export const REVIEW_MS = 30 * 60_000;

/** A day's counts can still move until its last turn has ended and its last mail is late. The rest is for clock skew. */
const SETTLING_MS = Math.max(TURN_MS, DELIVERY_MS) + 30 * 60_000;

export interface ReviewState {
  reviewedAt: number;
  lastMailAt: number | null;
  /** The start of the first day that has mail and is not stored. */
  untalliedDay: number | null;
}

export function nextReviewAt({ reviewedAt, lastMailAt, untalliedDay }: ReviewState): number | null {
  if (lastMailAt === null) return null;
  const weekSettled = weekStart(lastMailAt) + WEEK_MS + SETTLING_MS;
  const times = [
    ...(reviewedAt <= lastMailAt + SETTLING_MS ? [reviewedAt + REVIEW_MS] : []),
    ...(untalliedDay === null ? [] : [untalliedDay + DAY_MS + SETTLING_MS]),
    ...(reviewedAt < weekSettled ? [weekSettled] : []),
  ];
  return times.length > 0 ? Math.min(...times) : null;
}

/** The next finished days to store, at most a week of them. */
export function daysToTally({ untalliedDay: since }: ReviewState, now: number): Period | undefined {
  if (since === null) return undefined;
  const until = Math.min(dayStart(now - SETTLING_MS), since + WEEK_MS);
  return since < until ? { since, until } : undefined;
}

/** This week, and enough finished ones to see R rise. */
export function weeksToJudge(now: number): Period {
  return { since: weekStart(now) - (RISING_WEEKS + 1) * WEEK_MS, until: now + 1 };
}
