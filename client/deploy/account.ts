import { UserError } from "../common/user-error.ts";
import { failure, jsonOf, type Wrangler } from "./wrangler.ts";

const WHOAMI = ["whoami", "--json"];

/** The Cloudflare account to deploy to. On a terminal, it first has the user log in if they must. */
export async function findAccount(wrangler: Wrangler, chosen: string | undefined, canAsk: boolean): Promise<string> {
  let outcome = await wrangler.ask(WHOAMI);
  if (!outcome.ok && /"loggedIn":\s*false/.test(outcome.stdout + outcome.stderr)) {
    if (!canAsk)
      throw new UserError(
        "You are not logged in to Cloudflare. Run `npx wrangler login`, or set CLOUDFLARE_API_TOKEN.",
      );
    await wrangler.show(["login"]);
    outcome = await wrangler.ask(WHOAMI);
  }
  // A narrow API token may be unable to list accounts, and still able to deploy.
  if (chosen) return chosen;
  const { accounts } = jsonOf<{ accounts: { id: string; name: string }[] }>(WHOAMI, outcome);
  if (accounts.length === 1 && accounts[0]) return accounts[0].id;
  const listed = accounts.map(({ id, name }) => `\n  ${id}  ${name}`).join("");
  throw new UserError(
    `This login has ${accounts.length} accounts. Set CLOUDFLARE_ACCOUNT_ID to the one to use.${listed}`,
  );
}

export async function findDatabase(wrangler: Wrangler, name: string): Promise<string | undefined> {
  const databases = await wrangler.json<{ uuid: string; name: string }[]>(["d1", "list", "--json"]);
  return databases.find((database) => database.name === name)?.uuid;
}

/** The names of a Worker's secrets, or undefined when there is no such Worker. */
export async function findSecrets(wrangler: Wrangler, worker: string): Promise<string[] | undefined> {
  const args = ["secret", "list", "--name", worker, "--format", "json"];
  const outcome = await wrangler.ask(args);
  if (outcome.ok) return jsonOf<{ name: string }[]>(args, outcome).map(({ name }) => name);
  // Any other failure must stop the deploy: taken for a new board, it would replace a live board's admin token.
  if (!/Worker\s+"[^"]+"\s+not\s+found/.test(outcome.stderr)) throw failure(args, outcome);
  return undefined;
}

/** Where a database runs, if Cloudflare says. Only speed depends on it, so a failure stops nothing. */
export async function findLocation(wrangler: Wrangler, name: string): Promise<string | undefined> {
  const info = await wrangler
    .json<{ running_in_region?: string }>(["d1", "info", name, "--json"])
    .catch(() => undefined);
  return info?.running_in_region?.toLowerCase();
}
