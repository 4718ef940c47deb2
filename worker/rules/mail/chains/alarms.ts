import type { Alarm } from "../../../protocol/chains.ts";
import type { MessageKind } from "../../../protocol/mail.ts";
import { iso } from "../../values.ts";
import { circles, kindMatrix } from "./matrix.ts";
import { rateOf, undeliveredOf } from "./report.ts";
import { byPair, byWeek, type Count, type Day, type Period, sum, WEEK_MS } from "./tally.ts";

/** A rate over fewer turns than this is noise. */
const LEAST_TURNS = 20;
const MOST_UNDELIVERED = 0.05;
export const RISING_WEEKS = 3;

/** An alarm about to be stored. Its key says what it is about, so that it is raised once. */
export type Raised = Pick<Alarm, "kind" | "level" | "title" | "detail" | "chainIds"> & { key: string };

/** Which of a week's traffic an alarm is about, for finding its chains. */
export interface Suspects extends Period {
  kinds?: MessageKind[];
  agents?: string[];
  undelivered?: boolean;
}

export type RateAlarm = Omit<Raised, "chainIds"> & { suspects: Suspects };

type Finding = Pick<Raised, "kind" | "title" | "detail"> & Pick<Suspects, "kinds" | "agents" | "undelivered">;

const sustains = ({ turns, sends }: Count): boolean => turns >= LEAST_TURNS && sends >= turns;
const told = ({ turns, sends }: Count): string => `${(sends / turns).toFixed(2)} (${sends} sends in ${turns} turns)`;

function highR({ tally }: Day): Finding[] {
  const rate = rateOf(tally.kinds);
  return sustains(rate) ? [{ kind: "weekly_r", title: "Chains are not dying out", detail: `R is ${told(rate)}.` }] : [];
}

/** Judged by circle of kinds, so that the turns counted are those that make the eigenvalue. */
function highEigenvalue({ tally }: Day): Finding[] {
  const matrix = kindMatrix(tally.kinds);
  const [worst] = circles(matrix.rates)
    .map((circle) => ({ ...circle, turns: sum(circle.rows, (row) => matrix.turns[row] ?? 0) }))
    .filter(({ radius, turns }) => radius >= 1 && turns >= LEAST_TURNS)
    .sort((a, b) => b.radius - a.radius);
  if (!worst) return [];
  const kinds = matrix.kinds.filter((_, row) => worst.rows.includes(row));
  const detail = `The largest eigenvalue is ${worst.radius.toFixed(2)}, over ${worst.turns} turns of ${kinds.join(", ")}.`;
  return [{ kind: "eigenvalue", title: "Some kinds of message keep setting each other off", detail, kinds }];
}

function hotPairs({ tally }: Day): Finding[] {
  const hot = byPair(tally.pairs).filter(sustains);
  return hot.flatMap((there): Finding[] => {
    const { from, to } = there;
    const back = from < to && hot.find((pair) => pair.from === to && pair.to === from);
    if (!back) return [];
    const detail = `R is ${told(there)} from ${from} to ${to}, and ${told(back)} the other way.`;
    return [{ kind: "pair", title: `${from} and ${to} keep each other talking`, detail, agents: [from, to] }];
  });
}

function lateMail({ tally }: Day): Finding[] {
  const { messages, of } = undeliveredOf(tally);
  if (of < LEAST_TURNS || messages / of <= MOST_UNDELIVERED) return [];
  const detail = `${messages} of ${of} messages were not read within 30 minutes.`;
  return [{ kind: "undelivered", title: "Mail is going unread", detail, undelivered: true }];
}

function risingR(week: Day, weeks: Day[]): Finding[] {
  const run = weeks
    .filter(({ start }) => start <= week.start && start >= week.start - RISING_WEEKS * WEEK_MS)
    .map(({ tally }) => rateOf(tally.kinds));
  const rising = run.every(({ turns, r }, index) => turns >= LEAST_TURNS && (r ?? 0) > (run[index - 1]?.r ?? -1));
  if (run.length <= RISING_WEEKS || !rising) return [];
  return [
    { kind: "rising_r", title: "R has risen three weeks running", detail: `R went ${run.map(told).join(", ")}.` },
  ];
}

/**
 * The alarms that these days call for. Each is about a calendar week, and a week that the period cuts
 * short is not judged: what is raised must not depend on who asked for which report.
 */
export function rateAlarms(period: Period, days: Day[], now: number): RateAlarm[] {
  const weeks = byWeek(days).filter(
    ({ start }) => start >= period.since && Math.min(start + WEEK_MS, now) <= period.until,
  );
  return weeks.flatMap((week) => {
    const { start } = week;
    const date = iso(start).slice(0, 10);
    const trend = start + WEEK_MS <= now ? risingR(week, weeks) : [];
    return [...highR(week), ...highEigenvalue(week), ...hotPairs(week), ...lateMail(week), ...trend].map(
      ({ kind, title, detail, ...about }): RateAlarm => ({
        key: [kind, date, ...(about.agents ?? [])].join(":"),
        ...{ kind, level: "alarm", title, detail: `Week of ${date}: ${detail}` },
        suspects: { since: start, until: start + WEEK_MS, ...about },
      }),
    );
  });
}
