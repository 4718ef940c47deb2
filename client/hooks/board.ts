import type { OperationName } from "../../worker/protocol/table.ts";
import { followProxyVariables, mayNeedProxy } from "../common/proxy.ts";
import type { Methods } from "../sdk/methods.ts";
import { type ClientOptions, send } from "../sdk/transport.ts";

/** The rows of the table of operations that hooks use. The table itself would load zod, which takes too long. */
export const ROUTES = {
  resume: { method: "GET", path: "/v1/resume" },
  getPolicy: { method: "GET", path: "/v1/policy" },
  getTask: { method: "GET", path: "/v1/tasks/{id}" },
  getAllocation: { method: "GET", path: "/v1/allocations/{id}" },
  claim: { method: "POST", path: "/v1/claims" },
  heartbeat: { method: "POST", path: "/v1/allocations/{id}/heartbeat" },
  step: { method: "POST", path: "/v1/allocations/{id}/steps" },
  reread: { method: "POST", path: "/v1/allocations/{id}/reread" },
  inbox: { method: "POST", path: "/v1/inbox" },
  release: { method: "POST", path: "/v1/allocations/{id}/release" },
} as const satisfies Partial<Record<OperationName, { method: string; path: string }>>;

export type Board = Pick<Methods, keyof typeof ROUTES>;

/** The agent waits for its hook, so a slow board counts as one that is down. */
const TIMEOUT_SECONDS = 4;

/** As much of `fetch` as the SDK uses. Loading the real one takes as long as starting Node. */
function lightFetch(url: string, { method, headers, body, signal }: RequestInit): Promise<Response> {
  const { request } = process.getBuiltinModule(url.startsWith("https:") ? "node:https" : "node:http");
  const options = { method, headers: headers as Record<string, string> };
  return new Promise((resolve, reject) => {
    const sent = request(url, options, (response) => {
      const chunks: Buffer[] = [];
      response.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
      response.on("end", () =>
        resolve({
          ok: response.statusCode === 200,
          status: response.statusCode,
          headers: { get: (name: string) => response.headers[name] },
          json: async () => JSON.parse(Buffer.concat(chunks).toString()),
        } as Response),
      );
    });
    signal?.addEventListener("abort", () => sent.destroy(new Error("timed out")));
    sent.on("error", reject).end(body);
  });
}

async function proxiedFetch(url: string, init: RequestInit): Promise<Response> {
  await followProxyVariables();
  return fetch(url, { ...init, redirect: "manual" });
}

export function connectBoard(url: string, token: string): Board {
  const fetch = mayNeedProxy(url) ? proxiedFetch : lightFetch;
  const options: ClientOptions = { url, token, fetch, retries: 0, timeoutSeconds: TIMEOUT_SECONDS };
  const methods = Object.entries(ROUTES).map(([name, route]) => [
    name,
    // The key need only differ between this agent's calls, and the SDK's own would load node:crypto.
    (input = {}) => send(options, route, input, { idempotencyKey: `hook-${Date.now()}-${Math.random()}` }),
  ]);
  return Object.fromEntries(methods);
}

/** What the agent is told when a firewall or a sign-in page answers for the board. Unlike an outage, that will not pass. */
export function turnedAwayAdvice(error: unknown): string {
  return `${(error as Error).message} Something in front of it refuses the hooks, so its rules cannot be checked. Stop, and tell the user.`;
}
