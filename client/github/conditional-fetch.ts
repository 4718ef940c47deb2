const TIMEOUT_MS = 60_000;
const REPLIES_KEPT = 5_000;

/** A `fetch` that asks whether each reply has changed. GitHub does not count a 304 against the allowance. */
export function conditionalFetch(): (url: string, init: RequestInit) => Promise<Response> {
  const kept = new Map<string, { headers: Headers; body: string }>();
  return async (url, init) => {
    const earlier = init.method === "GET" ? kept.get(url) : undefined;
    const headers = new Headers(init.headers);
    if (earlier) headers.set("if-none-match", earlier.headers.get("etag") as string);
    const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(init.signal ? [init.signal] : [])]);
    const response = await fetch(url, { ...init, headers, signal });
    const isNews =
      init.method === "GET" && response.status === 200 && response.headers.has("etag") && !response.redirected;
    const reply = isNews
      ? { headers: response.headers, body: await response.text() }
      : response.status === 304 && earlier;
    if (!reply) return response;
    // A page that is unchanged may have gained a next one.
    const link = response.headers.get("link");
    if (!isNews && link) reply.headers = new Headers({ ...Object.fromEntries(reply.headers), link });
    // The map's first key is then the one that has gone unused for longest.
    kept.delete(url);
    kept.set(url, reply);
    if (kept.size > REPLIES_KEPT) kept.delete(kept.keys().next().value as string);
    return Object.defineProperty(new Response(reply.body, { headers: reply.headers }), "url", { value: url });
  };
}
