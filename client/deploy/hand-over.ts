import { savedLogin, saveLogin } from "../common/saved-login.ts";
import type { Deployed } from "./deploy.ts";

/** Logs the CLI in, unless it is logged in to another board, and says what to do next. */
export function handOver({ url, token, tokenPath, closed }: Deployed): string[] {
  const heading = closed ? [`Muster is deployed at ${url}`, closed] : [`Muster is at ${url}`];
  if (!token) return [...heading, "Its admin token is unchanged. If it is lost, run this with --rotate-admin-token."];

  const login = savedLogin();
  const logsIn = !login || login.url === url;
  if (logsIn) saveLogin({ url, token });
  return [
    ...heading,
    `  admin token  ${tokenPath}`,
    "",
    logsIn
      ? "The CLI is logged in to it. Next: muster agent add w1 --role worker"
      : `The CLI is still logged in to ${login.url}. To change: muster login ${url} < "${tokenPath}"`,
  ];
}
