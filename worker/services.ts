import type { Bell } from "./runtime/bell.ts";
import type { Env, Services } from "./runtime/environment.ts";
import { ringGathered } from "./runtime/gather-news.ts";

export function servicesFor(env: Env, execution: Pick<ExecutionContext, "waitUntil">): Services {
  const doorbell = (): Bell => env.DOORBELL.getByName("board", { locationHint: env.MUSTER_LOCATION });
  return {
    env,
    db: env.DB,
    bell: {
      ring: (news) => ringGathered(news, (gathered) => doorbell().ring(gathered)),
      asking: () => doorbell().asking(),
      sight: (sighting) => doorbell().sight(sighting),
      presence: () => doorbell().presence(),
      wait: (interest, timeoutMs) => doorbell().wait(interest, timeoutMs),
    },
    now: Date.now,
    fetch: (url, init) => fetch(url, init),
    defer: (work) => execution.waitUntil(work),
  };
}
