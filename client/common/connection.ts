// `muster hook` loads this on every tool call, so it imports neither the SDK nor any library.
import { savedAdminToken } from "./admin-token.ts";
import { runningBoards } from "./running.ts";
import { savedLogin } from "./saved-login.ts";
import { UserError } from "./user-error.ts";

export interface Connection {
  /** Without a trailing slash. */
  url: string;
  token: string | undefined;
  tokenFrom: "MUSTER_TOKEN" | "login" | "local" | "nowhere";
}

export const DEFAULT_PORT = 8787;

/** A board's address in the one form in which addresses are compared. */
export function boardUrl(text: string, what: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new UserError(`${what} must be a board's address, such as https://muster.example.com.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/**
 * The board is `MUSTER_URL`, or else the saved login's, or else the local one. The token is `MUSTER_TOKEN` whenever
 * that is set, even to nothing, so that an agent whose token went missing never acts as the operator. A saved
 * token goes only to the board that it was saved for.
 */
export function findConnection(): Connection {
  const { MUSTER_URL, MUSTER_TOKEN } = process.env;
  const named = MUSTER_URL ? boardUrl(MUSTER_URL, "MUSTER_URL") : undefined;
  if (named && MUSTER_TOKEN !== undefined) return withEnvToken(named, MUSTER_TOKEN);

  const login = savedLogin();
  const locals = runningBoards();
  const url = named ?? login?.url ?? locals[0]?.url ?? `http://127.0.0.1:${DEFAULT_PORT}`;
  if (MUSTER_TOKEN !== undefined) return withEnvToken(url, MUSTER_TOKEN);
  if (login?.url === url) return { url, token: login.token, tokenFrom: "login" };

  // `localhost` may resolve to ::1, where someone else can listen, so the local board's own address replaces it.
  const local = locals.find((board) => board.url === url.replace("//localhost:", "//127.0.0.1:"));
  const token = local && savedAdminToken();
  return local && token ? { url: local.url, token, tokenFrom: "local" } : { url, token, tokenFrom: "nowhere" };
}

function withEnvToken(url: string, token: string): Connection {
  return { url, token: token.trim() || undefined, tokenFrom: "MUSTER_TOKEN" };
}
