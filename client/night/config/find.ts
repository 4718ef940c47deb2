import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { readText } from "../../common/text-file.ts";
import type { Settings } from "./schema.ts";

export const CONFIG_NAME = "muster.yaml";

export interface Config extends Settings {
  /** The folder that holds the file. Agents, setup and checks run in the same folder of their checkouts. */
  dir: string;
  project: string;
}

/** The nearest muster.yaml, from a folder up to the top of its repository. */
export function findConfigFile(from = process.cwd()): string | undefined {
  const dir = resolve(from);
  const path = join(dir, CONFIG_NAME);
  if (existsSync(path)) return path;
  return existsSync(join(dir, ".git")) || dir === dirname(dir) ? undefined : findConfigFile(dirname(dir));
}

/** A folder's name, as far as it can be a project's. */
export function projectNameOf(dir: string): string {
  const plain = basename(dir).normalize("NFKD").replace(/\p{M}/gu, "");
  return (
    plain
      .replace(/[^\w.@-]+/g, "-")
      .replace(/^[^A-Za-z0-9]+|-+$/g, "")
      .slice(0, 40) || "project"
  );
}

export async function readConfig(path: string): Promise<Config> {
  // Most commands only look for the file, and need not load its parser.
  const { parseConfig } = await import("./parse.ts");
  const settings = parseConfig(await readText(path, { maxMegabytes: 1 }), path);
  return { ...settings, dir: dirname(path), project: settings.project ?? projectNameOf(dirname(path)) };
}

/** The project that commands are about when none is named: that of the muster.yaml here, if there is one. */
export async function projectHere(from?: string): Promise<string | undefined> {
  // An agent's checkout has a copy of the file, which the agent can edit. Its token says where it works.
  const path = process.env.MUSTER_RUN === "1" ? undefined : findConfigFile(from);
  return path && (await readConfig(path)).project;
}
