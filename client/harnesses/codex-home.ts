import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const SETTINGS = [
  ...["config.toml", "AGENTS.md", "AGENTS.override.md", "hooks.json"],
  ...["packages/", "prompts/", "rules/", "skills/"],
];

/** Where Codex keeps its settings, its sign-in and its conversations. */
export function codexHome({ CODEX_HOME, HOME = homedir() }: NodeJS.ProcessEnv): string {
  return CODEX_HOME || join(HOME, ".codex");
}

/** The settings and instructions there, with the files that `--profile` names. */
export function codexSettings(env: NodeJS.ProcessEnv): string[] {
  const home = codexHome(env);
  const profiles = existsSync(home) ? readdirSync(home).filter((name) => name.endsWith(".config.toml")) : [];
  return [...SETTINGS, ...profiles].map((name) => join(home, name));
}
