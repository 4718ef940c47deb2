import { type Client, type ClientOptions, createClient } from "../sdk/index.ts";
import { type Connection, findConnection } from "./connection.ts";
import { UserError } from "./user-error.ts";

/** Someone is waiting at a prompt, so an outage is reported in a second or two. */
const IMPATIENT = { retries: 3, maxRetryAfterSeconds: 10 };

/** A token that no header can carry would otherwise read as an outage. */
export function checkedToken(token: string): string {
  if (/^[!-~]+$/.test(token)) return token;
  throw new UserError("The token holds a space or a character that no token has. Copy it again.");
}

/** The connection, or an error that says how to get a token. */
export function requireConnection(): Connection & { token: string } {
  const { url, token, tokenFrom } = findConnection();
  if (token) return { url, token: checkedToken(token), tokenFrom };
  throw new UserError(
    tokenFrom === "MUSTER_TOKEN"
      ? "MUSTER_TOKEN is set but empty, so no saved token is used. Set it to your agent's token."
      : `No token for ${url}. Start a local board with \`muster serve\`, run \`muster login URL\`, or set MUSTER_TOKEN.`,
  );
}

/** A client for the board that the environment names. */
export function connect(options: Partial<ClientOptions> = {}): Client {
  const { url, token } = requireConnection();
  return createClient({ url, token, ...IMPATIENT, ...options });
}
