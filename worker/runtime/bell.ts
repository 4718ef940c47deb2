import type { AllocationKind } from "../protocol/allocations.ts";
import type { Presence, Sighting } from "../rules/presence.ts";

/** News from a commit. */
export interface News {
  /** The last event's `seq` after the commit. */
  head: number;
  /** The queues that may now have something to grant. */
  queues: AllocationKind[];
  /** Agents with news of their own: mail, or an assigned task. `role:NAME` names all of a role. */
  agents: string[];
  /** The topics of the events that the commit logged. */
  logged?: string[];
  /** When the sweep will have something to do because of this commit. */
  dueAt?: number;
}

/** What a waiting request wants to hear of. */
export interface Interest {
  /** The `head` that it last saw, so that it misses nothing rung since. */
  head: number;
  /** The names that it answers to in `News.agents`. */
  names?: string[];
  /** Claimers with the same filter would get the same task, so only one of them is woken at a time. */
  queue?: { kind: AllocationKind; filter: string };
  /** Wake for any event. */
  events?: boolean;
  /** Wake for events of this topic. */
  topic?: string;
}

/** An agent counts as asking for work for this long after a wait, which covers the SDK's longest backoff. */
export const ASKING_MS = 60_000;

/** The doorbell, as operations see it. It only shortens waits: if it is silent, they poll. */
export interface Bell {
  ring(news: News): Promise<unknown>;
  /** Resolves with whether it was woken before the time ran out. */
  wait(interest: Interest, timeoutMs: number): Promise<boolean>;
  /** The agents that have lately waited for work. */
  asking(): Promise<string[]>;
  /** Notes that an agent has called. */
  sight(sighting: Sighting): Promise<void>;
  presence(): Promise<Presence>;
}

/** The Durable Object itself. A ring answers with the queues in which a claim has lately waited. */
export interface DoorbellStub extends Bell {
  ring(news: News): Promise<AllocationKind[]>;
}
