import { withScratchFile } from "../backup/files.ts";
import { readIfPresent } from "../common/private-files.ts";
import { UserError } from "../common/user-error.ts";
import { findAccount, findDatabase, findLocation, findSecrets } from "./account.ts";
import { AdminSecret } from "./admin-secret.ts";
import { type Config, configFor, placedAt, withConfig } from "./config.ts";
import { awaitHealth, type Network, refusesToken } from "./health.ts";
import type { Wrangler } from "./wrangler.ts";

export interface DeployOptions {
  name?: string;
  /** Where a new database lives, as `wrangler d1 create --location` takes it. */
  location?: string;
  rotateAdminToken?: boolean;
  /** Take over a Worker or database of this name that is not known to be a board's. */
  reuse?: boolean;
}

export interface DeployContext extends Network {
  wrangler: Wrangler;
  /** Whether a person is there to log in. */
  canAsk: boolean;
  say: (line: string) => void;
}

export interface Deployed {
  url: string;
  /** The admin token, if this user has it, and where it is kept. */
  token: string | undefined;
  tokenPath: string;
  /** Why the board serves nothing yet, if an operator has closed it. */
  closed: string | undefined;
}

async function createDatabase(wrangler: Wrangler, name: string, location: string | undefined): Promise<string> {
  await wrangler.show(["d1", "create", name, ...(location ? ["--location", location] : [])]);
  const id = await findDatabase(wrangler, name);
  if (!id) throw new UserError(`Cloudflare does not list the new database ${name} yet. Run this again.`);
  return id;
}

/** The board's address, from the record that `wrangler deploy` writes for scripts. */
function deployedUrl(record: string): string {
  const entries = record.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  const targets: string[] | undefined = entries.findLast(({ type }) => type === "deploy")?.targets;
  if (!targets) throw new UserError("Wrangler did not deploy the Worker. It is safe to run this again.");
  const hosts = targets.flatMap(
    (target) => /^(?:https:\/\/)?([\w.-]+\.[\w-]+)(?:\/\*)?(?: |$)/.exec(target)?.[1] ?? [],
  );
  if (!hosts[0])
    throw new UserError("The Worker is deployed, but has no address. Turn on workers_dev, or add a route.");
  return `https://${hosts[0]}`;
}

/** Uploads the code and any new admin token as one version. The token travels in a private file, not in argv. */
function upload(wrangler: Wrangler, flags: string[], secretsFile: string | undefined): Promise<string> {
  return withScratchFile(async (record) => {
    await wrangler.show(["deploy", ...flags, ...(secretsFile ? ["--secrets-file", secretsFile] : [])], {
      WRANGLER_OUTPUT_FILE_PATH: record,
    });
    return deployedUrl(readIfPresent(record) ?? "");
  });
}

function withAdvice(error: unknown, advice: string): unknown {
  return error instanceof UserError ? new UserError(`${error.message}\n${advice}`) : error;
}

/** Makes a board, or upgrades it. Each step looks at what is there first, so any run may be repeated. */
export async function deploy(options: DeployOptions, context: DeployContext): Promise<Deployed> {
  const { wrangler, canAsk, say } = context;
  const config = configFor(options.name);
  const [database] = config.d1_databases;
  const account = await findAccount(wrangler, config.account_id ?? process.env.CLOUDFLARE_ACCOUNT_ID, canAsk);
  wrangler.account = account;
  const secret = new AdminSecret(account, config.name);
  const found = database.database_id ?? (await findDatabase(wrangler, database.database_name));
  const secrets = await findSecrets(wrangler, config.name);
  const isBoard = secrets?.includes("MUSTER_ADMIN_TOKEN") ?? false;
  if ((found || secrets) && !(isBoard || secret.current || secret.pending || options.reuse)) {
    const what = secrets ? `a Worker called ${config.name}` : `a database called ${database.database_name}`;
    throw new UserError(
      `This account has ${what} that may not be a board's. Nothing was changed. Pass another --name, or --reuse to take it over.`,
    );
  }
  const newToken = !isBoard || options.rotateAdminToken || secret.pending ? secret.prepare() : undefined;

  say(`${found ? "Using" : "Creating"} the database ${database.database_name}`);
  const id = found ?? (await createDatabase(wrangler, database.database_name, options.location));
  const location = (await findLocation(wrangler, database.database_name)) ?? (found ? undefined : options.location);
  const bound: Config = { ...placedAt(config, location), d1_databases: [{ ...database, database_id: id }] };
  const url = await withConfig(bound, async (flags) => {
    // Migrations only add, so the running Worker bears them, and the new one never meets an old schema.
    say("Applying migrations");
    await wrangler.show(["d1", "migrations", "apply", "DB", "--remote", "--force", ...flags]);
    say(`Deploying the Worker ${config.name}${newToken ? ", with a new admin token" : ""}`);
    return upload(wrangler, flags, newToken && secret.uploadPath).catch(async (error: unknown) => {
      if (!newToken) throw error;
      // Wrangler sets the cron and the routes after the upload, so the board may be serving with the new token.
      const uploaded =
        !isBoard && (await findSecrets(wrangler, config.name).catch(() => undefined))?.includes("MUSTER_ADMIN_TOKEN");
      if (uploaded) secret.confirm();
      throw withAdvice(
        error,
        uploaded
          ? `The Worker was uploaded. Log in at the address above with: muster login URL < "${secret.path}"\nIf its cron was refused: Free allows five in an account, so remove one and run this again.`
          : `If the Worker was uploaded, its admin token is now the one in ${secret.nextPath}.`,
      );
    });
  });
  if (newToken) secret.confirm();

  say(`Checking ${url}`);
  const closed = await awaitHealth(context, url, newToken).catch((error: unknown) => {
    throw newToken ? withAdvice(error, `Its admin token is in ${secret.path}.`) : error;
  });
  // Another machine may have replaced the token, and this copy must not then overwrite a login that works.
  const token = secret.current;
  const stale = !newToken && token !== undefined && (await refusesToken(context, url, token));
  return { url, token: stale ? undefined : token, tokenPath: secret.path, closed };
}

/** Checks what `deploy` would upload. It needs no login and no network. */
export function dryRun(wrangler: Wrangler, { name, location }: DeployOptions): Promise<void> {
  return withConfig(placedAt(configFor(name), location), (flags) => wrangler.show(["deploy", "--dry-run", ...flags]));
}
