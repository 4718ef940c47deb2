import { rmSync } from "node:fs";
import { join } from "node:path";
import { musterHome } from "./paths.ts";
import { readIfPresent, writePrivate } from "./private-files.ts";
import { UserError } from "./user-error.ts";

export interface Login {
  url: string;
  token: string;
}

export function loginPath(): string {
  return join(musterHome(), "login.json");
}

export function savedLogin(): Login | undefined {
  const text = readIfPresent(loginPath());
  if (text === undefined) return undefined;
  try {
    const { url, token } = JSON.parse(text);
    if (typeof url === "string" && typeof token === "string") return { url, token };
  } catch {
    // The parser's message would quote the token.
  }
  throw new UserError(`${loginPath()} is damaged. Run \`muster logout\`, then log in again.`);
}

export function saveLogin(login: Login): void {
  writePrivate(loginPath(), `${JSON.stringify(login, null, 2)}\n`);
}

export function forgetLogin(): void {
  rmSync(loginPath(), { force: true });
}
