import { existsSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import which from "which";
import { stringify } from "yaml";
import { UserError } from "../common/user-error.ts";
import { openRepository } from "../git/repository.ts";
import { findBacklogs } from "../importers/folder.ts";
import { DEFAULT_USD } from "./budget.ts";
import { findCommands } from "./commands-found.ts";
import { CONFIG_NAME, projectNameOf } from "./config/find.ts";
import { configJsonSchema } from "./config/schema.ts";
import { isAnotherRepositorys } from "./record.ts";

export const SCHEMA_NAME = "muster.schema.json";
export const NO_HARNESS =
  "Neither `claude` nor `codex` is on your PATH. Install one and sign in, or set `harness` in muster.yaml.";

export interface Found {
  project: string;
  check?: string;
  setup?: string;
  backlog?: string;
  harnesses: string[];
}

/** Puts a question to a person. Absent when there is no terminal. */
export type Ask = (question: string, example: string) => Promise<string | undefined>;

export function installedHarnesses(): string[] {
  return ["claude", "codex"].filter((program) => which.sync(program, { nothrow: true }));
}

async function freeProjectName(dir: string): Promise<string> {
  const name = projectNameOf(dir);
  for (let number = 1; ; number += 1) {
    const tried = number === 1 ? name : `${name.slice(0, 36)}-${number}`;
    if (!(await isAnotherRepositorys(tried, dir))) return tried;
  }
}

export function configText({ project, check, setup, backlog, harnesses }: Found): string {
  const setting = (name: string, value: unknown, example: string, comment: string): string => {
    const written =
      value === undefined
        ? `# ${name}: ${example}`
        : `${name}: ${stringify(value, { lineWidth: 0, blockQuote: false, collectionStyle: "flow", flowCollectionPadding: false }).trim()}`;
    return `${written.padEnd(38)} # ${comment}\n`;
  };
  return [
    `# yaml-language-server: $schema=${SCHEMA_NAME}\n# What \`muster up\` does in this folder. Only \`check\` is required.\n`,
    setting("project", project, "", "its name on the board"),
    setting("backlog", backlog, "TODO.md", "anything that `muster import` reads"),
    setting(
      "harness",
      harnesses.length > 1 ? harnesses : harnesses[0],
      "claude",
      "a list is tried in turn at a usage limit",
    ),
    setting("setup", setup, "npm ci", "prepares each checkout"),
    setting("check", check, "", "must pass before work lands; or a list"),
    setting("jobs", undefined, "2", "how many agents work at once"),
    setting(
      "budget",
      undefined,
      `{ usd: ${DEFAULT_USD.night}, task: { usd: ${DEFAULT_USD.task} } }`,
      "the night's, and each task's; tokens too",
    ),
    setting("until", undefined, '"07:00"', "when the night ends"),
  ].join("");
}

/** Looks at a folder of a repository, and writes its muster.yaml. It asks only for what it cannot find. */
export async function initConfig(dir: string, given: { check?: string; ask?: Ask } = {}): Promise<Found> {
  const path = join(dir, CONFIG_NAME);
  if (existsSync(path)) throw new UserError(`${path} exists already. Edit it, or delete it to start again.`);
  const { root } = await openRepository(dir);
  const commands = findCommands(dir, root);
  const check = given.check ?? commands.check ?? (await given.ask?.("Which command runs your tests?", "make test"));
  if (!check?.trim()) throw new UserError('No test command was found. Name it: muster init --check "make test"');
  const [usual] = findBacklogs(dir);
  const backlog = usual
    ? relative(dir, usual.path)
    : (await given.ask?.("Where is your list of tasks? Leave it empty if there is none.", "TODO.md")) || undefined;
  const found = { ...commands, project: await freeProjectName(dir), check, backlog, harnesses: installedHarnesses() };
  writeFileSync(join(dir, SCHEMA_NAME), `${JSON.stringify(configJsonSchema())}\n`);
  writeFileSync(path, configText(found), { flag: "wx" });
  return found;
}
