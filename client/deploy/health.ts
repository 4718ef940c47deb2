import type { Problem } from "../../worker/protocol/problems.ts";
import { UserError } from "../common/user-error.ts";
import type { Sleep } from "../sdk/time.ts";

export interface Network {
  fetch: (url: string, init: RequestInit) => Promise<Response>;
  sleep: Sleep;
}

/** A new address on workers.dev, or a new secret, can take a minute or two to be served everywhere. */
const TRIES = 40;
const PAUSE_MS = 3_000;

async function get(network: Network, url: string, token?: string): Promise<Response> {
  const headers = { ...(token && { authorization: `Bearer ${token}` }) };
  return network.fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(10_000) });
}

/** What a request got: nothing for a success, and otherwise what went wrong. */
async function trouble(network: Network, url: string, token?: string): Promise<Partial<Problem> | undefined> {
  try {
    const response = await get(network, url, token);
    const reply = (await response.json().catch(() => undefined)) as Partial<Problem> | undefined;
    if (response.ok && reply) return undefined;
    return reply?.detail ? reply : { detail: `It answered ${response.status}, and not as a board does.` };
  } catch (error) {
    return { detail: `It did not answer: ${(error as Error).message}.` };
  }
}

/** Waits until the board serves, and takes `token` if one is given. Returns why, if an operator has closed it. */
export async function awaitHealth(network: Network, url: string, token?: string): Promise<string | undefined> {
  for (let tries = 1; ; tries += 1) {
    const found =
      (await trouble(network, `${url}/healthz`)) ?? (token ? await trouble(network, `${url}/v1/me`, token) : undefined);
    if (!found) return undefined;
    if (found.reason === "closed" || found.reason === "restoring") return `${found.detail} ${found.hint}`;
    if (tries === TRIES)
      throw new UserError(`The Worker is deployed, but ${url} fails its health check. ${found.detail}`);
    await network.sleep(PAUSE_MS);
  }
}

/** Whether the board says that this token is not one of its own. Any other failure says nothing of the token. */
export function refusesToken(network: Network, url: string, token: string): Promise<boolean> {
  return get(network, `${url}/v1/me`, token).then(
    ({ status }) => status === 401,
    () => false,
  );
}
