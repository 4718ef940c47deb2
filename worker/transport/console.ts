import type { Env } from "../runtime/environment.ts";

const API_PATHS = /^\/(v1|auth|mcp|cdn-cgi)(\/|$)/;

/**
 * A file of the console, or its page for an address that only the console's router knows. Deployed, Cloudflare
 * serves the files before the Worker is asked. Their headers come from the console's `_headers` either way.
 */
export async function consoleAsset(env: Env, request: Request): Promise<Response | undefined> {
  const url = new URL(request.url);
  if (!env.ASSETS || !["GET", "HEAD"].includes(request.method) || API_PATHS.test(url.pathname)) return undefined;
  const file = await env.ASSETS.fetch(request);
  if (file.status !== 404) return file;
  await file.body?.cancel();
  const wantsPage = request.headers.get("accept")?.includes("text/html");
  return wantsPage ? env.ASSETS.fetch(new Request(url.origin, request)) : undefined;
}
