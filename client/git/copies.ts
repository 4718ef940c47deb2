import { existsSync, lstatSync, realpathSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { UserError } from "../common/user-error.ts";

/** The path from the root of a file or folder that `--copy` names. */
export function pathToCopy(root: string, file: string): string {
  const path = relative(root, file);
  if (path === "" || /^\.\.(\/|$)|(^|\/)\.git(\/|$)/.test(path))
    throw new UserError(`--copy takes files and folders inside ${root}, and ${file} is not one.`);
  if (!existsSync(file)) throw new UserError(`--copy: there is no ${file}.`);
  return path;
}

/** Whether a folder on the way to `path` is a link or a file. A commit can hold a link to anywhere. */
export function leadsElsewhere(dir: string, path: string): boolean {
  const parent = dirname(path);
  if (parent === ".") return false;
  return (
    leadsElsewhere(dir, parent) || lstatSync(join(dir, parent), { throwIfNoEntry: false })?.isDirectory() === false
  );
}

/** Copies into a fresh checkout, before anything has run in it. */
export async function copyInto(dir: string, root: string, paths: string[]): Promise<void> {
  for (const path of paths.filter((wanted) => !leadsElsewhere(dir, wanted))) {
    await rm(join(dir, path), { recursive: true, force: true });
    await cp(realpathSync(join(root, path)), join(dir, path), { recursive: true, verbatimSymlinks: true });
  }
}
