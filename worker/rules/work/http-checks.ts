import type { Json } from "../../protocol/common.ts";
import type { CheckResult } from "../../protocol/contract.ts";
import { clip, own } from "../values.ts";
import { type HttpCheck, readsBody } from "./checks.ts";
import { describeComparison, matches } from "./compare.ts";

/** The entry of `hosts` that allows this URL. One without a port allows any port of that host. */
export function matchingHost(url: URL, hosts: readonly string[]): string | undefined {
  const withPort = `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
  return (
    hosts.find((host) => host.toLowerCase() === withPort) ?? hosts.find((host) => host.toLowerCase() === url.hostname)
  );
}

/** Whether the secret headers of this entry may go to this URL. Whoever proposes a check chooses its scheme. */
export function keepsSecret(url: URL, entry: string): boolean {
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const namesPlainPort = entry.toLowerCase() !== url.hostname && url.port !== "443";
  return url.protocol === "https:" || loopback || namesPlainPort;
}

function parse(body: string): Json {
  try {
    return JSON.parse(body);
  } catch {
    return body.trim();
  }
}

function select(body: string, check: HttpCheck): Json | undefined {
  if (check.path === undefined) return check.op === "contains" && typeof check.value === "string" ? body : parse(body);
  const steps = check.path
    .replace(/^\$/, "")
    .split(/[.[\]]/)
    .filter(Boolean);
  return steps.reduce<Json | undefined>(
    (value, step) =>
      typeof value === "object" && value !== null ? own(value as Record<string, Json>, step) : undefined,
    parse(body),
  );
}

/** Evidence never quotes the response: it may come from a private store, or echo the secret headers. */
export function judgeResponse(
  check: HttpCheck,
  status: number,
  body: string,
): Pick<CheckResult, "result" | "evidence"> {
  const redirect = status >= 300 && status < 400;
  const wanted = check.status === undefined ? status >= 200 && status < 300 : status === check.status;
  const got = `GET ${check.url} answered ${status}`;
  if (!wanted)
    return {
      result: "pending",
      evidence: `${got}; wanted ${check.status ?? "2xx"}.${redirect ? " Redirects are not followed." : ""}`,
    };
  if (!readsBody(check)) return { result: "pass", evidence: `${got}.` };
  const passed = matches(select(body, check), check);
  const comparison = clip(describeComparison(check), 200);
  return {
    result: passed ? "pass" : "pending",
    evidence: `${got}, and ${check.path ?? "the body"} ${passed ? "matches" : "does not match"} ${comparison}.`,
  };
}
