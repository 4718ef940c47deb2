import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** The folder that holds package.json, whether this runs from source or from the bundle. */
export function packageRoot(): string {
  let folder = import.meta.dirname;
  while (!existsSync(join(folder, "package.json")) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

/** Where this user's tokens and default board live: never inside a working tree. */
export function musterHome(): string {
  return process.env.MUSTER_HOME || join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "muster");
}
