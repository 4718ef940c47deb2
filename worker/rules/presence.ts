import type { Input } from "../protocol/table.ts";
import { same } from "./values.ts";

/** What a worker's claim asks for. Its skills are read from its record. */
export interface Ask {
  project: string | null;
  labels: string[];
  anyLabels: string[];
}

/** One request of an agent, as the doorbell hears of it. */
export interface Sighting {
  agent: string;
  at: number;
  ask?: Ask;
  /** For an operator: the address at which it reached the board. */
  origin?: string;
}

/** Who has called lately. Idle agents write no rows, so only the doorbell knows, and it may forget. */
export interface Presence {
  /** The most recently seen come last. */
  agents: { name: string; seenAt: number; asks: (Ask & { at: number })[] }[];
  /** Where an operator last reached the board, for links. */
  origin: string | null;
}

export type Asker = Ask & { agent: string };

export const NOBODY: Presence = { agents: [], origin: null };

/** Longer than a default lease, so that a busy agent that only renews it still counts as asking. */
export const PRESENT_MS = 20 * 60_000;
const AGENTS_KEPT = 1_000;
const ASKS_KEPT = 10;

/** A claim for one task says nothing of what its agent takes. */
export function askOf({ taskId, project, labels = [], anyLabels = [] }: Input<"claim">): Ask | undefined {
  return taskId === undefined ? { project: project ?? null, labels, anyLabels } : undefined;
}

export function withSighting({ agents, origin }: Presence, sighting: Sighting): Presence {
  const { agent: name, at, ask } = sighting;
  const before = agents.find((agent) => agent.name === name);
  const earlier = before?.asks ?? [];
  const others = earlier.filter(({ at: askedAt, ...other }) => !same(other, ask) && askedAt > at - PRESENT_MS);
  const asks = ask ? [...others, { ...ask, at }].slice(-ASKS_KEPT) : earlier;
  const seen = { name, seenAt: Math.max(at, before?.seenAt ?? 0), asks };
  return {
    agents: [...agents.filter((agent) => agent !== before), seen].slice(-AGENTS_KEPT),
    origin: sighting.origin ?? origin,
  };
}

/** What the agents that are still about last asked for. */
export function askersAmong({ agents }: Presence, now: number): Asker[] {
  return agents
    .filter(({ seenAt }) => seenAt > now - PRESENT_MS)
    .flatMap(({ name, asks }) => asks.map(({ at: _at, ...ask }) => ({ agent: name, ...ask })));
}
