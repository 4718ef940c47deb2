import * as z from "zod";

/**
 * A browser sends its half of the session in this header; the other half is an HttpOnly cookie. Neither works
 * alone. Another site cannot set the header, and another port of the same host, which gets the cookie, never sees it.
 */
export const PROOF_HEADER = "x-muster-proof";

export const LINK_SECONDS = 120;
export const SESSION_SECONDS = 7 * 86_400;
/** One more sign-in ends the oldest. */
export const SESSIONS_PER_AGENT = 20;

/** Signing in is about browsers, not about the board, so these routes are not in the table of operations. */
export const SIGN_IN_ROUTES = {
  link: { method: "POST", path: "/auth/links" },
  signIn: { method: "POST", path: "/auth/sign-in" },
  signOut: { method: "POST", path: "/auth/sign-out" },
} as const;

export const signInInput = z.strictObject({
  token: z.string().max(1_000).optional(),
  code: z.string().max(1_000).optional(),
});
export type SignInInput = z.infer<typeof signInInput>;

export interface SignInLink {
  /** The code is in the fragment, which a browser sends to nobody. */
  url: string;
  expiresAt: string;
}
