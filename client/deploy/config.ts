import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { experimental_readRawConfig } from "wrangler";
import { packageRoot } from "../common/paths.ts";
import { UserError } from "../common/user-error.ts";

export interface Config {
  name: string;
  account_id?: string;
  d1_databases: [{ database_name: string; database_id?: string }];
  route?: unknown;
  routes?: unknown;
}

/** wrangler.toml. A board of another name gets a database of that name, and none of the first board's routes. */
export function configFor(name: string | undefined): Config {
  const { rawConfig } = experimental_readRawConfig({ config: join(packageRoot(), "wrangler.toml") });
  const config = rawConfig as unknown as Config;
  if (name === undefined || name === config.name) return config;
  if (!/^[a-z0-9]([a-z0-9-]{0,52}[a-z0-9])?$/.test(name))
    throw new UserError("--name takes up to 54 lower-case letters, digits and inner dashes.");
  const database = { ...config.d1_databases[0], database_name: name, database_id: undefined };
  return { ...config, name, d1_databases: [database], route: undefined, routes: undefined };
}

/** Runs `use` with wrangler's flags for this config. The file lies beside wrangler.toml, so that its paths hold. */
export async function withConfig<Value>(config: Config, use: (flags: string[]) => Promise<Value>): Promise<Value> {
  const path = join(packageRoot(), `.deploy-${crypto.randomUUID()}.json`);
  writeFileSync(path, JSON.stringify(config));
  try {
    return await use(["--config", path]);
  } finally {
    rmSync(path, { force: true });
  }
}
