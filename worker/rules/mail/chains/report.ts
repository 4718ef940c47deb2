import type { ChainHealth, Rate } from "../../../protocol/chains.ts";
import { MESSAGE_KINDS, type MessageKind } from "../../../protocol/mail.ts";
import { iso } from "../../values.ts";
import { kindMatrix, spectralRadius } from "./matrix.ts";
import {
  byHops,
  byPair,
  byWeek,
  type Count,
  type Day,
  joined,
  type KindCount,
  type Period,
  sum,
  type Tally,
  total,
  totalPosted,
} from "./tally.ts";

const CLOSES: readonly MessageKind[] = ["fyi", "close", "ack"];
const ANSWERS_AND_CLOSES: readonly MessageKind[] = ["answer", ...CLOSES];

function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function rateOf(counts: readonly Count[]): Rate {
  const { turns, sends } = total(counts);
  return { turns, sends, r: ratio(sends, turns) };
}

function rateAfter(counts: KindCount[], kinds: readonly MessageKind[]): Rate {
  return rateOf(counts.filter(({ kind }) => kinds.includes(kind)));
}

function margin(counts: KindCount[]): ChainHealth["margin"] {
  const all = total(counts);
  const quiet = rateAfter(counts, ANSWERS_AND_CLOSES);
  const branchingKinds = MESSAGE_KINDS.filter((kind) => (rateAfter(counts, [kind]).r ?? 0) >= 1);
  const branching = rateAfter(counts, branchingKinds);
  const rest = rateOf(counts.filter(({ kind }) => !branchingKinds.includes(kind)));
  return {
    rIfAllAnswered: ratio(all.sends - quiet.sends + quiet.turns, all.turns),
    ...{ branchingKinds, branching, rest },
    share: ratio(branching.turns, all.turns),
    tippingShare: branching.r === null || rest.r === null ? null : (1 - rest.r) / (branching.r - rest.r),
  };
}

function depthsOf({ depths }: Tally): Pick<ChainHealth, "depths" | "deepest"> {
  const rising = byHops(depths);
  const last = rising.at(-1);
  return {
    depths: rising.map(({ hops, chains }) => ({ hops, chains })),
    deepest: last ? { chainId: last.chainId, hops: last.hops } : null,
  };
}

export function undeliveredOf({ posted }: Tally): ChainHealth["undelivered"] {
  const { messages: of, late } = totalPosted(posted);
  return { messages: late, of, share: ratio(late, of) };
}

/** Every figure of the chain-health report. */
export function figures({ since, until }: Period, days: Day[]): Omit<ChainHealth, "alarms" | "notes"> {
  const tally = joined(days);
  const { kinds } = tally;
  const all = rateOf(kinds);
  const silent = sum(kinds, (count) => count.silent);
  const matrix = kindMatrix(kinds);
  return {
    ...{ since: iso(since), until: iso(until), ...all },
    silent: { turns: silent, share: ratio(silent, all.turns) },
    weeks: byWeek(days).map((week) => ({ start: iso(week.start), ...rateOf(week.tally.kinds) })),
    byKind: Object.fromEntries(MESSAGE_KINDS.map((kind) => [kind, rateAfter(kinds, [kind])])) as ChainHealth["byKind"],
    byGroup: {
      asks: rateAfter(kinds, ["ask"]),
      closes: rateAfter(kinds, CLOSES),
      other: rateAfter(kinds, ["answer", "finding"]),
    },
    byBusy: { busy: rateOf(kinds.filter(({ busy }) => busy)), idle: rateOf(kinds.filter(({ busy }) => !busy)) },
    byPair: byPair(tally.pairs)
      .map((pair) => ({ from: pair.from, to: pair.to, ...rateOf([pair]) }))
      .sort((a, b) => b.turns - a.turns || `${a.from} ${a.to}`.localeCompare(`${b.from} ${b.to}`)),
    afterAnswersAndCloses: rateAfter(kinds, ANSWERS_AND_CLOSES),
    ...depthsOf(tally),
    undelivered: undeliveredOf(tally),
    matrix,
    spectralRadius: all.turns === 0 ? null : spectralRadius(matrix.rates),
    margin: margin(kinds),
  };
}
