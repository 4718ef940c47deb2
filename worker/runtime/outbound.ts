import type { Services } from "./environment.ts";

/** GitHub, for one, refuses a request that has none, and a Worker sends none by itself. */
export const USER_AGENT = "Muster";

/** Reads the outside world as it is now: not from Cloudflare's cache, and not from wherever a redirect points. */
export function fetchOutside(services: Services, url: string, init: RequestInit): Promise<Response> {
  return services.fetch(url, { ...init, cache: "no-store", redirect: "manual" });
}
