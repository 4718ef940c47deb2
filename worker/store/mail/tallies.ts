import { type SQL, sql } from "drizzle-orm";
import { MESSAGE_KINDS } from "../../protocol/mail.ts";
import {
  byHops,
  byKind,
  byPair,
  DAY_MS,
  type Day,
  DELIVERY_MS,
  dayStart,
  type KindCount,
  type PairCount,
  type Period,
  type Tally,
  totalPosted,
} from "../../rules/mail/chains/tally.ts";
import { unique } from "../../rules/values.ts";
import { HOUR_MS } from "../../rules/work/mutations.ts";
import { int, plainRows, type Query, type Results, raw, rowsOf } from "../query.ts";
import { hourOf, mailDays } from "../schema/mail.ts";

const sentOf = (kind: string): string => `coalesce(sent ->> '${kind}', 0)`;

/** All that a turn sent. */
export const SENDS = `(${MESSAGE_KINDS.map(sentOf).join(" + ")})`;

export const TALLIED_UNTIL = "coalesce((select talliedUntil from mail_review), 0)";

interface Source {
  /** The time that places a row in an hour. */
  at: string;
  from: string;
  /** What its index is ordered by, after the hour. */
  by: string[];
}

/**
 * The rows that a tally counts. Each is grouped in its index's order, since sorting would read every row twice.
 * An index begins with the hour, so a period's end costs less than an hour of rows that lie outside it.
 */
export const TALLIED = {
  turns: {
    at: "openedAt",
    from: "turns indexed by turns_counted where counted = 1",
    by: ["kind", "busy", "sender", "agent"],
  },
  depths: { at: "sentAt", from: "messages indexed by messages_deepening where deepens = 1", by: ["hop"] },
  posted: {
    at: "postedAt",
    from: "deliveries indexed by deliveries_counted where counted = 1 and postedAt is not null",
    by: [],
  },
} satisfies Record<string, Source>;

type Stretch = [since: SQL, until: SQL];
/** Counts by the hour, each with the start of its day. */
type Hourly<Count> = Query<(Count & { start: number })[]>;
type TallyQueries = {
  stored: Query<Day[]>;
  turns: Hourly<KindCount & PairCount>;
  depths: Hourly<Tally["depths"][number]>;
  posted: Hourly<Tally["posted"][number]>;
};

/** An expression for the start of the day that holds an hour. */
export function dayStartOf(hour: string): string {
  return `${hour} / ${DAY_MS / HOUR_MS} * ${DAY_MS}`;
}

/** What follows `from` to yield a source's rows in a stretch of time. Its ends must be integers. */
export function within({ at, from }: Source, [since, until]: Stretch): SQL {
  const hour = raw(String(HOUR_MS));
  return sql`${raw(from)} and ${since} < ${until} and ${raw(hourOf(at))} between ${since} / ${hour} and (${until} - 1) / ${hour}
    and ${raw(at)} >= ${since} and ${raw(at)} < ${until}`;
}

function hourly<Count>(source: Source, stretches: Stretch[], columns: SQL): Hourly<Count> {
  const hour = hourOf(source.at);
  const selects = stretches.map(
    (stretch) => sql`select ${raw(dayStartOf(hour))} as start, ${columns} from ${within(source, stretch)}
      group by ${raw([hour, ...source.by].join(", "))}`,
  );
  return plainRows(sql.join(selects, raw(" union all ")));
}

const TURN_COUNTS =
  raw(`kind, busy, sender as "from", agent as "to", count(*) as turns, sum(${SENDS}) as sends, sum(${SENDS} = 0) as silent,
  ${MESSAGE_KINDS.map((kind) => `sum(${sentOf(kind)}) as "${kind}"`).join(", ")}`);

/** A period's counts: whole days from `mail_days` as far as it goes, and the rest from their rows. */
export function tallyQueries({ since, until }: Period, now: number): TallyQueries {
  const firstDay = Math.min(dayStart(since + DAY_MS - 1), until);
  const storedUntil = sql`max(${int(firstDay)}, min(${raw(TALLIED_UNTIL)}, ${int(dayStart(until))}))`;
  const stretches: Stretch[] = [
    [int(since), int(firstDay)],
    [storedUntil, int(until)],
  ];
  // Mail is judged only once it has had its time to be read.
  const judged = stretches.map(([from, to]): Stretch => [from, sql`min(${to}, ${int(now - DELIVERY_MS)})`]);
  return {
    stored: rowsOf(mailDays, sql`select * from mail_days where start >= ${firstDay} and start < ${storedUntil}`),
    turns: hourly(TALLIED.turns, stretches, TURN_COUNTS),
    depths: hourly(
      TALLIED.depths,
      stretches,
      raw("hop as hops, count(*) as chains, max(coalesce(rootId, id)) as chainId"),
    ),
    posted: hourly(
      TALLIED.posted,
      judged,
      sql`count(*) as messages, sum(coalesce(readAt, ${now}) - postedAt > ${DELIVERY_MS}) as late`,
    ),
  };
}

/** The days that `tallyQueries` found, each once. */
export function daysOf({ stored, turns, depths, posted }: Results<TallyQueries>): Day[] {
  const counted = unique([...turns, ...depths, ...posted].map(({ start }) => start)).map((start): Day => {
    const on = <Row extends { start: number }>(rows: Row[]): Row[] => rows.filter((row) => row.start === start);
    return {
      start,
      tally: {
        kinds: byKind(on(turns)),
        pairs: byPair(on(turns)),
        depths: byHops(on(depths)),
        posted: [totalPosted(on(posted))],
      },
    };
  });
  return [...stored, ...counted];
}
