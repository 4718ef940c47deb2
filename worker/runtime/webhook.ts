import type { Outcome } from "../rules/attention/webhook.ts";
import type { Env, Services } from "./environment.ts";
import { fetchOutside, USER_AGENT } from "./outbound.ts";

// Both as Standard Webhooks advises.
const TIMEOUT_MS = 15_000;
const KEY_BYTES = { least: 24, most: 64 };

export interface Endpoint {
  url: string;
  key: Uint8Array;
}

function decodeSecret(secret: string): Uint8Array {
  try {
    return Uint8Array.from(atob(secret.trim().replace(/^whsec_/, "")), (byte) => byte.charCodeAt(0));
  } catch {
    return new Uint8Array();
  }
}

/** Where the webhook posts, or what is wrong with its secrets. The URL is itself a secret, so no message quotes it. */
export function endpointOf({
  MUSTER_WEBHOOK_URL: url,
  MUSTER_WEBHOOK_SECRET: secret = "",
}: Env): Endpoint | { fault: string } {
  if (!url) return { fault: "The secret MUSTER_WEBHOOK_URL is not set." };
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    return { fault: "The secret MUSTER_WEBHOOK_URL is not an http or https URL." };
  const key = decodeSecret(secret);
  if (key.length < KEY_BYTES.least || key.length > KEY_BYTES.most)
    return { fault: "The secret MUSTER_WEBHOOK_SECRET must be whsec_ and then a key of 24 to 64 bytes in base64." };
  return { url, key };
}

/** The `webhook-signature` of Standard Webhooks. */
export async function signature(key: Uint8Array, id: string, timestamp: number, body: string): Promise<string> {
  const hmac = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const mac = await crypto.subtle.sign("HMAC", hmac, new TextEncoder().encode(`${id}.${timestamp}.${body}`));
  return `v1,${btoa(String.fromCharCode(...new Uint8Array(mac)))}`;
}

/** Makes one attempt. Only a 2xx delivers: a redirect is not followed. */
export async function post(
  services: Services,
  { url, key }: Endpoint,
  { id, body }: { id: string; body: string },
): Promise<Outcome> {
  const timestamp = Math.floor(services.now() / 1000);
  const headers = {
    "content-type": "application/json",
    "user-agent": USER_AGENT,
    "webhook-id": id,
    "webhook-timestamp": String(timestamp),
    "webhook-signature": await signature(key, id, timestamp, body),
  };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetchOutside(services, url, { method: "POST", headers, body, signal });
    await response.body?.cancel();
    const { ok: delivered, status } = response;
    const retryAfterMs = Number(response.headers.get("retry-after")) * 1000 || 0;
    return { delivered, status, detail: `The receiver answered ${status}.`, retryAfterMs };
  } catch {
    const detail = signal.aborted ? "The receiver took more than 15 s." : "The receiver could not be reached.";
    return { delivered: false, status: null, detail };
  }
}
