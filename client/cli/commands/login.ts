import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { checkedToken } from "../../common/connect.ts";
import { boardUrl } from "../../common/connection.ts";
import { forgetLogin, loginPath, saveLogin } from "../../common/saved-login.ts";
import { print, warn } from "../../common/terminal/print.ts";
import { readText } from "../../common/text-file.ts";
import { UserError } from "../../common/user-error.ts";
import { createClient, isRefusal } from "../../sdk/index.ts";
import { defineCommand } from "../define.ts";

/** With no output stream, readline echoes nothing. */
async function promptForToken(): Promise<string> {
  const prompt = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write("Token (not shown): ");
  const token = await prompt.question("").catch(() => "");
  prompt.close();
  warn("");
  return token;
}

async function describeHolder(url: string, token: string): Promise<string> {
  try {
    const { agent } = await createClient({ url, token, retries: 1 }).whoami();
    return `${agent.name} (${agent.role})`;
  } catch (error) {
    // A reporter's token is good, and may read nothing.
    if (isRefusal(error, "forbidden")) return "a reporter";
    if (isRefusal(error, "unauthenticated"))
      error.problem.hint = "Nothing was saved. Check the token and log in again.";
    throw error;
  }
}

async function login(address: string): Promise<void> {
  const url = boardUrl(address, "The URL");
  if (url.startsWith("http:") && !/^(127\.[\d.]+|localhost|\[::1\])$/.test(new URL(url).hostname)) {
    warn(`warning: ${url} is not https, so the token will cross the network in the clear.`);
  }
  const typed = (await (process.stdin.isTTY ? promptForToken() : readText("-"))).trim();
  if (!typed) throw new UserError("No token was given. Type it at the prompt, or pipe it to standard input.");
  const token = checkedToken(typed);
  const holder = await describeHolder(url, token);
  saveLogin({ url, token });
  print(`Logged in to ${url} as ${holder}. The token is in ${loginPath()}.`);
  for (const name of ["MUSTER_URL", "MUSTER_TOKEN"]) {
    if (process.env[name] !== undefined) warn(`warning: ${name} is set here, and comes before the login.`);
  }
}

export function loginCommands(program: Command): void {
  defineCommand(program, {
    usage: "login <url>",
    summary: "Save a board's address and your token. The token comes from a prompt or standard input.",
    examples: ["muster login https://muster.example.com", "muster login https://muster.example.com < token.txt"],
  }).action(login);
  defineCommand(program, {
    usage: "logout",
    summary: "Forget the saved login, and use the local board again. The token stays valid.",
    examples: ["muster logout"],
  }).action(() => {
    forgetLogin();
    print("Logged out.");
  });
}
