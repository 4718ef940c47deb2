import { refuse } from "../rules/refusal.ts";
import { sha256 } from "../rules/values.ts";
import type { Credential } from "../store/session.ts";
import type { Env } from "./environment.ts";

let admin: { token: string; hash: string } | undefined;

/** A new token of 256 random bits, and the hash that is stored in its place. */
export function mintToken(): { token: string; tokenHash: string } {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  const token = `mst_${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  return { token, tokenHash: sha256(token) };
}

export function credentialFor(env: Env, token: string | undefined): Credential {
  if (!env.MUSTER_ADMIN_TOKEN) {
    refuse("unavailable", "This board has no MUSTER_ADMIN_TOKEN, so it refuses everything.", {
      hint: "An operator must set that secret.",
      retryAfterSeconds: 60,
    });
  }
  if (!token) refuse("unauthenticated", "The request has no token.");
  // Hashes are compared, so the time that this takes says nothing of the secret.
  const hash = sha256(token);
  if (admin?.token !== env.MUSTER_ADMIN_TOKEN)
    admin = { token: env.MUSTER_ADMIN_TOKEN, hash: sha256(env.MUSTER_ADMIN_TOKEN) };
  return hash === admin.hash ? { kind: "admin" } : { kind: "token", hash };
}
