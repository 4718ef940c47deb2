import { sign, verify } from "hono/jwt";
import type { Credential } from "../store/session.ts";
import type { Env } from "./environment.ts";

/**
 * A credential that the board has signed for a browser. It names the token's hash, so rotating or revoking the
 * agent ends it, and checking it needs no read beyond the one that every request makes.
 */
export interface Pass {
  use: "link" | "session";
  credential: Credential;
  /** A link's nonce, or the hash of a session's proof. */
  binding: string;
  expiresAt: number;
}

/** Changing the admin token ends every pass. */
function signingKey(env: Env): string {
  return `pass:${env.MUSTER_ADMIN_TOKEN}`;
}

export function issuePass(env: Env, pass: Pass): Promise<string> {
  return sign({ ...pass }, signingKey(env), "HS256");
}

/** The pass in `text`, if the board signed it for this use and it is still good. */
export async function readPass(env: Env, text: string, use: Pass["use"], now: number): Promise<Pass | undefined> {
  if (!env.MUSTER_ADMIN_TOKEN) return undefined;
  const pass = (await verify(text, signingKey(env), "HS256").catch(() => undefined)) as Pass | undefined;
  return pass?.use === use && pass.expiresAt > now ? pass : undefined;
}
