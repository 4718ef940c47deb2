import type { CheckResult } from "../protocol/contract.ts";
import type { HttpCheck } from "../rules/work/checks.ts";
import { judgeResponse, keepsSecret, matchingHost } from "../rules/work/http-checks.ts";
import type { Call } from "./call.ts";
import type { Services } from "./environment.ts";
import { fetchOutside, USER_AGENT } from "./outbound.ts";
import { readAtMost } from "./read-at-most.ts";

const TIMEOUT_MS = 5_000;
/** A Worker has six connections. A seventh would wait, while its time ran. */
const CONNECTIONS = 6;
/** Three rounds of time-outs, so that a submit still answers in time. */
const PROBES_AT_A_GO = 3 * CONNECTIONS;
/** With those made again after a conflict. Free allows 50 subrequests, and the webhook needs some. */
const PROBES_PER_REQUEST = 2 * PROBES_AT_A_GO;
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
  if (!headers.has("user-agent")) headers.set("user-agent", USER_AGENT);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetchOutside(services, url.href, { headers, signal });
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

/**
 * Tries these http checks in order, as many as the request may. One that does not match or is not reached stays
 * pending, and the sweep tries it. The results are those of the first checks, in order.
 */
export async function probe(call: Call, checks: HttpCheck[], hosts: readonly string[]): Promise<CheckResult[]> {
  const tried = checks.slice(0, Math.min(PROBES_AT_A_GO, PROBES_PER_REQUEST - call.fetches.count));
  call.fetches.count += tried.length;
  const results: CheckResult[] = [];
  const queue = tried.entries();
  const drain = async (): Promise<void> => {
    for (const [index, check] of queue)
      results[index] = { id: check.id, kind: check.kind, ...(await get(call.services, check, hosts)) };
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, drain));
  return results;
}
