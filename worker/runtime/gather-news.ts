import type { News } from "./bell.ts";

const GATHER_MS = 50;

/** The news that a request of this isolate is about to pass on. It is a value, so requests may share it. */
let gathering: { news: News; until: number } | undefined;

/**
 * Rings at once for news that gives someone work or mail. Other news only moves the log's head or the sweep's
 * alarm, so it is gathered for a moment: a busy board would otherwise call the doorbell for every step.
 */
export async function ringGathered(news: News, ring: (news: News) => Promise<void>): Promise<void> {
  if (news.queues.length > 0 || news.agents.length > 0) return ring(news);
  if (gathering && Date.now() < gathering.until) {
    const { head, dueAt, logged: earlier = [] } = gathering.news;
    const logged = [...new Set([...earlier, ...(news.logged ?? [])])];
    const soonest = Math.min(dueAt ?? Infinity, news.dueAt ?? Infinity);
    gathering.news = {
      ...news,
      logged,
      head: Math.max(head, news.head),
      dueAt: soonest === Infinity ? undefined : soonest,
    };
    return;
  }
  const own = { news, until: Date.now() + GATHER_MS };
  gathering = own;
  await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
  if (gathering === own) gathering = undefined;
  await ring(own.news);
}
