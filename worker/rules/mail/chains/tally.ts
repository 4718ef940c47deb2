import { MESSAGE_KINDS, type MessageKind } from "../../../protocol/mail.ts";
import { HOUR_MS } from "../../work/mutations.ts";

export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;
/** Mail that waits longer than this counts as undelivered. */
export const DELIVERY_MS = 30 * 60_000;

const FIRST_MONDAY = 4 * DAY_MS;

export function dayStart(ms: number): number {
  return Math.floor(ms / DAY_MS) * DAY_MS;
}

export function weekStart(ms: number): number {
  return Math.floor((ms - FIRST_MONDAY) / WEEK_MS) * WEEK_MS + FIRST_MONDAY;
}

/** From `since`, up to but not including `until`. */
export interface Period {
  since: number;
  until: number;
}

export interface Count {
  turns: number;
  sends: number;
}

export type KindCount = Count & { kind: MessageKind; busy: number; silent: number } & Record<MessageKind, number>;
export type PairCount = Count & { from: string; to: string };

/** The counts of some stretch of time. Those of two stretches add up to those of both. */
export interface Tally {
  /** With the number sent of each kind. */
  kinds: KindCount[];
  pairs: PairCount[];
  /** With one of the chains. */
  depths: { hops: number; chains: number; chainId: number }[];
  posted: { messages: number; late: number }[];
}

export interface Day {
  start: number;
  tally: Tally;
}

export function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

export function total(counts: readonly Count[]): Count {
  return { turns: sum(counts, ({ turns }) => turns), sends: sum(counts, ({ sends }) => sends) };
}

export function joined(days: readonly Day[]): Tally {
  return {
    kinds: days.flatMap(({ tally }) => tally.kinds),
    pairs: days.flatMap(({ tally }) => tally.pairs),
    depths: days.flatMap(({ tally }) => tally.depths),
    posted: days.flatMap(({ tally }) => tally.posted),
  };
}

/** One count for each sender and receiver. */
export function byPair(pairs: readonly PairCount[]): PairCount[] {
  const groups = Map.groupBy(pairs, ({ from, to }) => `${from} ${to}`);
  return [...groups.values()].map((group) => {
    const { from, to } = group[0] as PairCount;
    return { from, to, ...total(group) };
  });
}

/** One count for each kind, with the receiver busy and idle. */
export function byKind(counts: readonly KindCount[]): KindCount[] {
  const groups = Map.groupBy(counts, ({ kind, busy }) => `${kind} ${busy}`);
  return [...groups.values()].map((group) => {
    const { kind, busy } = group[0] as KindCount;
    const added = (["silent", ...MESSAGE_KINDS] as const).map((field) => [field, sum(group, (count) => count[field])]);
    return { kind, busy, ...total(group), ...Object.fromEntries(added) };
  });
}

/** One count for each hop, shallowest first. */
export function byHops(depths: Tally["depths"]): Tally["depths"] {
  return [...Map.groupBy(depths, ({ hops }) => hops)]
    .map(([hops, group]) => ({
      hops,
      chains: sum(group, ({ chains }) => chains),
      chainId: Math.max(...group.map(({ chainId }) => chainId)),
    }))
    .sort((a, b) => a.hops - b.hops);
}

export function totalPosted(posted: Tally["posted"]): Tally["posted"][number] {
  return { messages: sum(posted, ({ messages }) => messages), late: sum(posted, ({ late }) => late) };
}

/** The weeks that have any counts, oldest first. */
export function byWeek(days: readonly Day[]): Day[] {
  return [...Map.groupBy(days, ({ start }) => weekStart(start))]
    .map(([start, group]) => ({ start, tally: joined(group) }))
    .sort((a, b) => a.start - b.start);
}
