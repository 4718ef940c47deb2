import type { SQL } from "drizzle-orm";
import type { Context as HonoContext } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { execute } from "../dispatch.ts";
import {
  LINK_SECONDS,
  PROOF_HEADER,
  SESSION_SECONDS,
  SIGN_IN_ROUTES,
  type SignInLink,
  signInInput,
} from "../protocol/sign-in.ts";
import type { Output } from "../protocol/table.ts";
import { Refusal, refuse, refuseField } from "../rules/refusal.ts";
import { clip, iso, sha256 } from "../rules/values.ts";
import { attempt } from "../runtime/attempts.ts";
import { Call } from "../runtime/call.ts";
import { credentialFor } from "../runtime/credentials.ts";
import type { Env, Services } from "../runtime/environment.ts";
import { issuePass, readPass } from "../runtime/passes.ts";
import type { RateLimiter } from "../runtime/rate-limit.ts";
import { Replay } from "../runtime/signals.ts";
import { validate } from "../runtime/validate.ts";
import { beginSession, dropSession } from "../store/console-sessions.ts";
import { Database } from "../store/database.ts";
import type { Credential } from "../store/session.ts";
import type { App } from "./app.ts";
import { bearerToken, readJson } from "./input.ts";

export type Exchange = HonoContext<{ Bindings: Env }>;

const PROOF_CHARS = 32;
const BROWSER_CHARS = 200;
const NO_STORE = { "cache-control": "no-store" };

/** Cookies ignore ports, so the port is in the name: two local boards keep a session each. */
function cookieOf(c: Exchange) {
  const { protocol, port } = new URL(c.req.url);
  const secure = protocol === "https:";
  return {
    name: `${secure ? "__Host-" : ""}muster${port && `-${port}`}`,
    options: { path: "/", httpOnly: true, sameSite: "Strict", secure } as const,
  };
}

/** The credential of the session whose two halves the request holds. Whether it has ended is for the store to say. */
async function sessionCredential(c: Exchange, proof: string, now: number): Promise<Credential | undefined> {
  const pass = await readPass(c.env, getCookie(c, cookieOf(c).name) ?? "", "session", now);
  return pass?.binding === sha256(proof) && pass.credential.sessionId !== undefined ? pass.credential : undefined;
}

/** Who sent this request: the bearer of a token or, from the console, the holder of both halves of a session. */
export async function requestCredential(c: Exchange, now: number): Promise<Credential> {
  const token = bearerToken(c.req.raw);
  const proof = c.req.header(PROOF_HEADER);
  if (token || !proof || !c.env.MUSTER_ADMIN_TOKEN) return credentialFor(c.env, token);
  return (
    (await sessionCredential(c, proof, now)) ??
    refuse("unauthenticated", "You are signed out.", { hint: "Sign in again." })
  );
}

function proofOf(c: Exchange): string {
  const proof = c.req.header(PROOF_HEADER) ?? "";
  if (proof.length < PROOF_CHARS)
    refuseField("invalid", PROOF_HEADER, `send ${PROOF_CHARS} or more random characters.`);
  return proof;
}

function refuseLink(): never {
  refuse("unauthenticated", "This link has expired, or has been used.", { hint: "Run `muster open` again." });
}

/** Uses a link up. Its nonce becomes an idempotency key, which no other request can then take. */
async function redeem(services: Services, code: string): Promise<Credential> {
  const { credential, binding } = (await readPass(services.env, code, "link", services.now())) ?? refuseLink();
  const call = new Call(services, {
    credential,
    idempotency: { key: `link:${binding}`, request: crypto.randomUUID() },
  });
  await attempt(call, async (ctx) => {
    await ctx.load({});
    await ctx.commit(ctx.draft(), {});
  }).catch((error: unknown) => {
    if (error instanceof Refusal && error.problem.code === "idempotency_mismatch") refuseLink();
    // The commit's answer was lost, and the next attempt found its record.
    if (!(error instanceof Replay)) throw error;
  });
  return credential;
}

/** The statements that end the request's own session, if it has one. */
async function endOwnSession(c: Exchange, now: number): Promise<SQL[]> {
  const id = (await sessionCredential(c, proofOf(c), now))?.sessionId;
  return id === undefined ? [] : [dropSession(id)];
}

/** Adds the routes by which a browser gets a session, from a token or from a one-time link. */
export function routeSignIn(app: App, servicesOf: (c: Exchange) => Services, limiter: RateLimiter): void {
  const identify = (services: Services, credential: Credential): Promise<Output<"whoami">> =>
    execute(services, limiter, { name: "whoami", credential, input: () => ({}) }) as Promise<Output<"whoami">>;

  // Only a token makes a link. If a session could, it could renew itself for ever.
  app.post(SIGN_IN_ROUTES.link.path, async (c) => {
    const services = servicesOf(c);
    const credential = credentialFor(c.env, bearerToken(c.req.raw));
    await identify(services, credential);
    const expiresAt = services.now() + LINK_SECONDS * 1000;
    const code = await issuePass(c.env, { use: "link", credential, binding: crypto.randomUUID(), expiresAt });
    const link: SignInLink = { url: `${new URL(c.req.url).origin}/#code=${code}`, expiresAt: iso(expiresAt) };
    return c.json(link, 200, NO_STORE);
  });

  app.post(SIGN_IN_ROUTES.signIn.path, async (c) => {
    const services = servicesOf(c);
    const binding = sha256(proofOf(c));
    const { token, code } = validate(signInInput, await readJson(c.req.raw));
    const credential = code === undefined ? credentialFor(c.env, token) : await redeem(services, code);
    const me = await identify(services, credential);
    const expiresAt = services.now() + SESSION_SECONDS * 1000;
    const session = {
      id: `s-${crypto.randomUUID().slice(-12)}`,
      agent: me.agent.name,
      tokenHash: credential.kind === "token" ? credential.hash : null,
      browser: clip(c.req.header("user-agent") ?? "", BROWSER_CHARS),
      ...{ createdAt: services.now(), expiresAt },
    };
    // The new cookie replaces the old, which could then never be signed out.
    await new Database(services.db).batch([...(await endOwnSession(c, services.now())), ...beginSession(session)], {});
    const pass = await issuePass(c.env, {
      use: "session",
      credential: { ...credential, sessionId: session.id },
      binding,
      expiresAt,
    });
    const { name, options } = cookieOf(c);
    setCookie(c, name, pass, { ...options, maxAge: SESSION_SECONDS });
    return c.json(me, 200, NO_STORE);
  });

  app.post(SIGN_IN_ROUTES.signOut.path, async (c) => {
    const services = servicesOf(c);
    const ending = await endOwnSession(c, services.now());
    if (ending.length > 0) await new Database(services.db).batch(ending, {});
    const { name, options } = cookieOf(c);
    deleteCookie(c, name, options);
    return c.json({}, 200, NO_STORE);
  });
}
