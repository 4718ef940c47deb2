import { type Operation, pathFields } from "../../worker/protocol/operation.ts";
import { isRefusal, MusterError, UnreachableError } from "./errors.ts";
import { backoffMs, type Sleep, sleep } from "./time.ts";

export interface ClientOptions {
  /** The board's address, such as `http://127.0.0.1:8787`. */
  url: string;
  token?: string | null;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** How many times a request is sent again after an outage. 5 by default. Unless 0, an export's freeze uses none. */
  retries?: number;
  /** The longest `Retry-After` that is waited out. 60 by default. */
  maxRetryAfterSeconds?: number;
  /** How long one try may take, beyond its `waitSeconds`. 30 by default. */
  timeoutSeconds?: number;
  sleep?: Sleep;
}

/** `retries` and `timeoutSeconds` replace the client's for this call. */
export interface CallOptions extends Pick<ClientOptions, "retries" | "timeoutSeconds"> {
  /** Made up for each write by default. Pass your own to make a write safe across restarts. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

/** Firewalls turn away a request that has none. A browser sends its own, and would first ask leave to change it. */
const USER_AGENT: Record<string, string> = "location" in globalThis ? {} : { "user-agent": "muster-client" };

type Route = Pick<Operation, "method" | "path">;
type Fields = Record<string, unknown>;

function locate(base: string, route: Route, input: Fields): { url: string; body?: string } {
  const inPath = pathFields(route);
  const url =
    base.replace(/\/+$/, "") + route.path.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(String(input[field])));
  const rest = Object.entries(input).filter(([field, value]) => value !== undefined && !inPath.includes(field));
  if (route.method !== "GET") return { url, body: JSON.stringify(Object.fromEntries(rest)) };
  const given = rest.filter(([, value]) => value !== null);
  const query = new URLSearchParams(given.map(([field, value]): [string, string] => [field, String(value)])).toString();
  return { url: query ? `${url}?${query}` : url };
}

async function exchange(
  options: ClientOptions,
  url: string,
  init: RequestInit,
  idempotencyKey?: string,
): Promise<unknown> {
  const unreachable = (detail: string, cause?: unknown, status?: number): never => {
    throw new UnreachableError(`The board at ${options.url} ${detail}.`, { cause, idempotencyKey, status });
  };
  const send = options.fetch ?? fetch;
  const response = await send(url, init).catch((cause: unknown) => unreachable("did not answer", cause));
  const reply = (await response.json().catch(() => undefined)) as MusterError["problem"] | undefined;
  if (response.ok && reply) return reply;
  const { status } = response;
  // A gateway's refusal may have a `code` too.
  if (typeof reply?.code !== "string" || (status < 500 && typeof reply.hint !== "string"))
    return unreachable(`answered ${status} with something that is not a Muster reply`, undefined, status);
  const header = Number(response.headers.get("retry-after"));
  throw new MusterError(header > 0 ? { ...reply, retryAfterSeconds: header } : reply);
}

/** About ten minutes of an export's freeze. */
const FROZEN_TRIES = 600;

export function isFrozen(error: unknown): boolean {
  return isRefusal(error, "unavailable") && error.problem.reason === "frozen";
}

/** How long to wait before another try, or undefined when there should be none. */
function retryDelayMs(error: unknown, round: number, options: ClientOptions): number | undefined {
  const { retries = 5, maxRetryAfterSeconds = 60 } = options;
  const refused = isRefusal(error, "unavailable", "rate_limited");
  if (round >= retries || !(refused || error instanceof UnreachableError)) return undefined;
  const askedSeconds = refused ? (error.problem.retryAfterSeconds ?? 0) : 0;
  return askedSeconds > maxRetryAfterSeconds ? undefined : askedSeconds * 1000 + backoffMs(round, 200, 5_000);
}

/** Sends one operation. Every try carries the same idempotency key, so a write happens once. */
export async function send(
  client: ClientOptions,
  route: Route,
  input: Fields,
  call: CallOptions = {},
): Promise<unknown> {
  const { retries = client.retries, timeoutSeconds = client.timeoutSeconds ?? 30 } = call;
  const options = { ...client, retries };
  const { url, body } = locate(options.url, route, input);
  const key = route.method === "GET" ? undefined : (call.idempotencyKey ?? crypto.randomUUID());
  // New for each call, whatever its key: it tells the board that no earlier answer has reached the caller.
  // It is no secret, and a hook has no time to load `crypto`.
  const callId = `${Date.now()}-${Math.random().toString(36).slice(2)}`;
  const headers = {
    accept: "application/json",
    ...USER_AGENT,
    ...(options.token && { authorization: `Bearer ${options.token}` }),
    ...(key && { "content-type": "application/json", "idempotency-key": key, "muster-call-id": callId }),
  };
  const timeoutMs = Math.ceil((timeoutSeconds + Math.max(0, Number(input.waitSeconds) || 0)) * 1000);
  for (let round = 0, frozen = 0; ; ) {
    call.signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, Math.min(timeoutMs, 2 ** 31 - 1));
    call.signal?.addEventListener("abort", abort);
    try {
      return await exchange(options, url, { method: route.method, headers, body, signal: controller.signal }, key);
    } catch (error) {
      call.signal?.throwIfAborted();
      const ridesOut = isFrozen(error) && frozen < FROZEN_TRIES;
      const delayMs = retryDelayMs(error, ridesOut ? 0 : round, options);
      if (delayMs === undefined) throw error;
      if (ridesOut) frozen += 1;
      else round += 1;
      await (options.sleep ?? sleep)(delayMs, call.signal);
    } finally {
      clearTimeout(timer);
      call.signal?.removeEventListener("abort", abort);
    }
  }
}
