import type { AllocationKind } from "../protocol/allocations.ts";
import { ANY_EVENT } from "../rules/event-topics.ts";
import { ASKING_MS, type Interest, type News } from "../runtime/bell.ts";

// Long enough to cover the gap between a poll and its wait.
const REMEMBER_MS = 5_000;

interface Waiter {
  interest: Interest;
  wake: () => void;
}

function topicsOf({ names = [], queue, events, topic }: Interest): string[] {
  return [
    ...(topic ? [topic, ANY_EVENT] : []),
    ...names.map((name) => `agent:${name}`),
    ...(queue ? [queue.kind] : []),
    ...(events ? ["events"] : []),
  ];
}

function recent<Key>(times: Map<Key, number>): Key[] {
  return [...times].flatMap(([key, at]) => (at > Date.now() - ASKING_MS ? [key] : []));
}

/** The requests that are waiting, in the order that they came. */
export class Waiters {
  readonly #waiting = new Set<Waiter>();
  readonly #rung = new Map<string, { head: number; at: number }>();
  readonly #askedAt = new Map<string, number>();
  readonly #awaitedAt = new Map<AllocationKind, number>();

  asking(): string[] {
    return recent(this.#askedAt);
  }

  awaitedQueues(): AllocationKind[] {
    return recent(this.#awaitedAt);
  }

  wait(interest: Interest, timeoutMs: number): Promise<boolean> {
    if (interest.queue?.kind === "work" && interest.names?.[0]) this.#askedAt.set(interest.names[0], Date.now());
    if (interest.queue) this.#awaitedAt.set(interest.queue.kind, Date.now());
    const missed = topicsOf(interest).some((topic) => {
      const rung = this.#rung.get(topic);
      return rung !== undefined && rung.head > interest.head && rung.at > Date.now() - REMEMBER_MS;
    });
    if (missed) return Promise.resolve(true);
    return new Promise((resolve) => {
      const leave = (woken: boolean): void => {
        clearTimeout(timer);
        this.#waiting.delete(waiter);
        resolve(woken);
      };
      const timer = setTimeout(() => leave(false), timeoutMs);
      const waiter = { interest, wake: () => leave(true) };
      this.#waiting.add(waiter);
    });
  }

  /** Each task is a topic, so they would pile up. The map is in the order of the rings. */
  #forgetOldRings(): void {
    for (const [topic, { at }] of this.#rung) {
      if (at > Date.now() - REMEMBER_MS) return;
      this.#rung.delete(topic);
    }
  }

  /** Wakes one claimer per filter. One that is granted a task rings again, for the next. */
  ring({ head, queues, agents, logged = [] }: News): void {
    this.#forgetOldRings();
    for (const topic of ["events", ...logged, ...queues, ...agents.map((name) => `agent:${name}`)]) {
      const latest = Math.max(head, this.#rung.get(topic)?.head ?? 0);
      this.#rung.delete(topic);
      this.#rung.set(topic, { head: latest, at: Date.now() });
    }
    const served = new Set<string>();
    for (const { interest, wake } of this.#waiting) {
      const { queue, names, events, topic } = interest;
      const reads = events || (topic !== undefined && (logged.includes(topic) || logged.includes(ANY_EVENT)));
      const group = queue && queues.includes(queue.kind) ? `${queue.kind} ${queue.filter}` : undefined;
      const first = group !== undefined && !served.has(group);
      if (first) served.add(group);
      if (first || (reads && head > interest.head) || names?.some((name) => agents.includes(name))) wake();
    }
  }
}
