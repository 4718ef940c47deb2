import type { CheckResult } from "../protocol/contract.ts";
import type { HttpCheck } from "../rules/work/checks.ts";
import { judgeResponse, keepsSecret, matchingHost } from "../rules/work/http-checks.ts";
import type { Services } from "./environment.ts";
import { readAtMost } from "./read-at-most.ts";

const TIMEOUT_MS = 5_000;
const BODY_BYTES = 256 * 1024;

type Outcome = Pick<CheckResult, "result" | "evidence">;

/** The headers for this URL, or why it cannot be read. */
function secretHeaders(secret: string | undefined, url: URL): Headers | string {
  try {
    const byHost: Record<string, Record<string, string>> = JSON.parse(secret || "{}");
    const entry = matchingHost(url, Object.keys(byHost));
    if (entry === undefined) return new Headers();
    if (keepsSecret(url, entry)) return new Headers(byHost[entry]);
    return `${url.host} has secret headers, which are not sent over plain http. Use https.`;
  } catch {
    return "The secret MUSTER_HTTP_HEADERS is not JSON that maps hosts to headers.";
  }
}

async function get(services: Services, check: HttpCheck, hosts: readonly string[]): Promise<Outcome> {
  const url = new URL(check.url);
  if (!matchingHost(url, hosts))
    return { result: "unverified", evidence: `${url.host} is not in the policy's httpHosts.` };
  const headers = secretHeaders(services.env.MUSTER_HTTP_HEADERS, url);
  if (typeof headers === "string") return { result: "unverified", evidence: headers };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await services.fetch(url.href, { headers, redirect: "manual", signal });
    const body = await readAtMost(response.body, BODY_BYTES);
    if (!body) return { result: "pending", evidence: `GET ${check.url} answered with more than 256 KB.` };
    return judgeResponse(check, response.status, new TextDecoder().decode(body));
  } catch {
    return {
      result: "pending",
      evidence: `GET ${check.url} ${signal.aborted ? "took more than 5 s" : "could not be read"}.`,
    };
  }
}

/** Tries these http checks, all at once. One that does not match stays pending, and is tried again. */
export function probe(services: Services, checks: HttpCheck[], hosts: readonly string[]): Promise<CheckResult[]> {
  return Promise.all(
    checks.map(async (check) => ({ id: check.id, kind: check.kind, ...(await get(services, check, hosts)) })),
  );
}
