import type { DoorbellStub } from "./runtime/bell.ts";
import type { Env, Services } from "./runtime/environment.ts";
import { NewsGatherer } from "./runtime/gather-news.ts";

const gatherer = new NewsGatherer();

export function servicesFor(env: Env, execution: Pick<ExecutionContext, "waitUntil">): Services {
  const doorbell = (): DoorbellStub => env.DOORBELL.getByName("board", { locationHint: env.MUSTER_LOCATION });
  return {
    env,
    db: env.DB,
    bell: {
      ring: (news) => gatherer.tell(news, (gathered) => doorbell().ring(gathered)),
      asking: () => doorbell().asking(),
      sight: (sighting) => doorbell().sight(sighting),
      presence: () => doorbell().presence(),
      wait: (interest, timeoutMs) => doorbell().wait(interest, timeoutMs),
    },
    now: Date.now,
    randomId: () => crypto.randomUUID(),
    fetch: (url, init) => fetch(url, init),
    defer: (work) => execution.waitUntil(work),
  };
}
