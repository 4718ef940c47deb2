import { existsSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const MOST_LINKS = 40;

/** The folder that scopes are relative to. */
export interface Workspace {
  root: string;
  isRepository: boolean;
}

function linkTarget(path: string): string | undefined {
  try {
    return resolve(realpathSync(dirname(path)), readlinkSync(path));
  } catch {
    return undefined;
  }
}

/** Where a write to this path would land, even if the file, or the target of a link, does not exist yet. */
export function realPath(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync.native(path);
  const target = links < MOST_LINKS ? linkTarget(path) : undefined;
  if (target) return realPath(target, links + 1);
  return dirname(path) === path ? path : join(realPath(dirname(path), links), basename(path));
}

/** A sandbox may leave an empty `.git` behind, which git itself passes over. */
function isTop(dir: string): boolean {
  const found = statSync(join(dir, ".git"), { throwIfNoEntry: false });
  return found?.isFile() ? found.size > 0 : existsSync(join(dir, ".git", "HEAD"));
}

/** The git working tree that holds `dir`, or else `dir` itself. It looks for `.git`, since starting git is slow. */
export function findWorkspace(dir: string): Workspace {
  const start = realPath(resolve(dir));
  for (let root = start; ; root = dirname(root)) {
    if (isTop(root)) return { root, isRepository: true };
    if (root === dirname(root)) return { root: start, isRepository: false };
  }
}

/** The folder that all worktrees of a repository share. */
function commonGitDir({ root, isRepository }: Workspace): string | undefined {
  if (!isRepository) return undefined;
  const entry = join(root, ".git");
  if (!statSync(entry).isFile()) return realPath(entry);
  const own = resolve(root, readFileSync(entry, "utf8").replace("gitdir:", "").trim());
  const pointer = join(own, "commondir");
  return realPath(existsSync(pointer) ? resolve(own, readFileSync(pointer, "utf8").trim()) : own);
}

/** The worktree of the project that the agent is in. From anywhere else, such as a submodule, it is the project's own. */
export function currentWorkspace(projectDir: string, cwd: string): Workspace {
  const project = findWorkspace(projectDir);
  const shared = commonGitDir(project);
  for (let here = findWorkspace(cwd); shared && here.isRepository; here = findWorkspace(dirname(here.root))) {
    if (here.root === project.root || commonGitDir(here) === shared) return here;
    if (here.root === dirname(here.root)) break;
  }
  return project;
}

/** A tool's path as a scope would name it. One outside the workspace starts with `../`, or is absolute. */
export function scopePath({ root }: Workspace, cwd: string, path: string): string {
  return relative(root, realPath(resolve(cwd, path))).replaceAll(sep, "/");
}

export function isOutside(path: string): boolean {
  return path.startsWith("../") || isAbsolute(path);
}
