import { ASKING_MS, type Interest, type News } from "../runtime/bell.ts";

// Long enough to cover the gap between a poll and its wait.
const REMEMBER_MS = 5_000;

interface Waiter {
  interest: Interest;
  wake: () => void;
}

function topicsOf({ names = [], queue, events }: Interest): string[] {
  return [...names.map((name) => `agent:${name}`), ...(queue ? [queue.kind] : []), ...(events ? ["events"] : [])];
}

/** The requests that are waiting, in the order that they came. */
export class Waiters {
  readonly #waiting = new Set<Waiter>();
  readonly #rung = new Map<string, { head: number; at: number }>();
  readonly #askedAt = new Map<string, number>();

  asking(): string[] {
    return [...this.#askedAt].flatMap(([name, at]) => (at > Date.now() - ASKING_MS ? name : []));
  }

  wait(interest: Interest, timeoutMs: number): Promise<boolean> {
    if (interest.queue?.kind === "work" && interest.names?.[0]) this.#askedAt.set(interest.names[0], Date.now());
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

  /** Wakes one claimer per filter. One that is granted a task rings again, for the next. */
  ring({ head, queues, agents }: News): void {
    for (const topic of ["events", ...queues, ...agents.map((name) => `agent:${name}`)]) {
      this.#rung.set(topic, { head, at: Date.now() });
    }
    const served = new Set<string>();
    for (const { interest, wake } of this.#waiting) {
      const { queue, names, events } = interest;
      const group = queue && queues.includes(queue.kind) ? `${queue.kind} ${queue.filter}` : undefined;
      const first = group !== undefined && !served.has(group);
      if (first) served.add(group);
      if (first || (events && head > interest.head) || names?.some((name) => agents.includes(name))) wake();
    }
  }
}
