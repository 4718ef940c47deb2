import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { withScratchFile } from "../backup/files.ts";
import { packageRoot } from "../common/paths.ts";
import { UserError } from "../common/user-error.ts";
import { LOCATIONS } from "./locations.ts";

export interface Config {
  name: string;
  account_id?: string;
  main: string;
  assets: { directory: string };
  d1_databases: [{ database_name: string; database_id?: string; migrations_dir: string }];
  placement?: object;
  vars?: object;
  route?: unknown;
  routes?: unknown;
}

/** wrangler.toml. A board of another name gets a database of that name, and none of the first board's routes. */
export function configFor(name: string | undefined): Config {
  const config = parse(readFileSync(join(packageRoot(), "wrangler.toml"), "utf8")) as unknown as Config;
  if (name === undefined || name === config.name) return config;
  if (!/^[a-z0-9]([a-z0-9-]{0,52}[a-z0-9])?$/.test(name))
    throw new UserError("--name takes up to 54 lower-case letters, digits and inner dashes.");
  const database = { ...config.d1_databases[0], database_name: name, database_id: undefined };
  return { ...config, name, d1_databases: [database], route: undefined, routes: undefined };
}

/** Runs the Worker and its doorbell near the database, since every request makes round trips to it. */
export function placedAt(config: Config, location: string | undefined): Config {
  const region = location && LOCATIONS[location];
  if (!region) return config;
  return { placement: { region }, ...config, vars: { MUSTER_LOCATION: location, ...config.vars } };
}

/** Runs `use` with wrangler's flags for this config. Its file is outside the package, which may be read-only. */
export function withConfig<Value>(config: Config, use: (flags: string[]) => Promise<Value>): Promise<Value> {
  const inPackage = (path: string): string => resolve(packageRoot(), path);
  const [database] = config.d1_databases;
  const absolute: Config = {
    ...config,
    main: inPackage(config.main),
    assets: { ...config.assets, directory: inPackage(config.assets.directory) },
    d1_databases: [{ ...database, migrations_dir: inPackage(database.migrations_dir) }],
  };
  return withScratchFile((scratch) => {
    const path = `${scratch}.json`;
    writeFileSync(path, JSON.stringify(absolute));
    return use(["--config", path]);
  });
}
