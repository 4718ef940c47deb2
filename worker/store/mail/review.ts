import { type SQL, sql } from "drizzle-orm";
import type { ReviewState } from "../../rules/mail/chains/review.ts";
import type { Day } from "../../rules/mail/chains/tally.ts";
import { first, insertRows, mapQuery, plainRows, type Query, raw } from "../query.ts";
import { hourOf, mailDays } from "../schema/mail.ts";
import { dayStartOf, TALLIED, TALLIED_UNTIL } from "./tallies.ts";

const FIRST_UNTALLIED_HOURS = Object.values(TALLIED).map(
  ({ at, from }) => `select min(${hourOf(at)}) as hour from ${from} and ${hourOf(at)} >= ${hourOf(TALLIED_UNTIL)}`,
);

export function reviewState(): Query<ReviewState> {
  const statement = raw(`select coalesce((select reviewedAt from mail_review), 0) as reviewedAt,
    (select max(sentAt, coalesce((select openedAt from turns order by id desc limit 1), 0)) from messages order by id desc limit 1) as lastMailAt,
    (select ${dayStartOf("min(hour)")} from (${FIRST_UNTALLIED_HOURS.join(" union all ")})) as untalliedDay`);
  return mapQuery(first(plainRows<ReviewState>(statement)), (row) => row as ReviewState);
}

function advance(reviewedAt: number, talliedUntil: number): SQL {
  return sql`insert into mail_review (id, reviewedAt, talliedUntil) values (1, ${reviewedAt}, ${talliedUntil}) on conflict do update
    set reviewedAt = max(reviewedAt, excluded.reviewedAt), talliedUntil = max(talliedUntil, excluded.talliedUntil)`;
}

export function storeDays(days: Day[], until: number): SQL[] {
  return [...insertRows(mailDays, days, "insert or replace"), advance(0, until)];
}

export function markReviewed(now: number): SQL {
  return advance(now, 0);
}
