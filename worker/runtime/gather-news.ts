import type { AllocationKind } from "../protocol/allocations.ts";
import { earliest, unique } from "../rules/values.ts";
import type { News } from "./bell.ts";

const GATHER_MS = 50;
/** How long the doorbell's word holds that nobody waits in a queue. */
const DESERTED_MS = 1_000;

/** Rings the doorbell, which answers with the queues in which a claim has lately waited. */
type Ring = (news: News) => Promise<AllocationKind[] | undefined>;

function merged(earlier: News, later: News): News {
  return {
    head: Math.max(earlier.head, later.head),
    queues: unique([...earlier.queues, ...later.queues]),
    agents: [],
    logged: unique([...(earlier.logged ?? []), ...(later.logged ?? [])]),
    dueAt: earliest(earlier.dueAt, later.dueAt) ?? undefined,
  };
}

/**
 * Rings at once for news that may give a waiter work or mail. Other news is gathered for a moment: a busy board would
 * otherwise call the doorbell for every commit. It holds only values, so the requests of an isolate may share it.
 */
export class NewsGatherer {
  #gathering: { news: News; until: number } | undefined;
  #awaited: { queues: AllocationKind[]; until: number } = { queues: [], until: 0 };

  async tell(news: News, ring: Ring): Promise<void> {
    if (this.#isUrgent(news)) return this.#ring(news, ring);
    if (this.#gathering && Date.now() < this.#gathering.until) {
      this.#gathering.news = merged(this.#gathering.news, news);
      return;
    }
    const own = { news, until: Date.now() + GATHER_MS };
    this.#gathering = own;
    await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
    if (this.#gathering === own) this.#gathering = undefined;
    await this.#ring(own.news, ring);
  }

  #isUrgent({ agents, queues }: News): boolean {
    const { queues: awaited, until } = this.#awaited;
    return agents.length > 0 || queues.some((queue) => Date.now() >= until || awaited.includes(queue));
  }

  async #ring(news: News, ring: Ring): Promise<void> {
    const queues = await ring(news);
    // For some minutes after a deploy, the doorbell may run code that gives no answer.
    if (queues) this.#awaited = { queues, until: Date.now() + DESERTED_MS };
  }
}
