// Decides which of the files in a runner's checkout are the task's work. Paths are bytes, as in objects.ts.
import { lstatSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { readIfPresent, writePrivate } from "../common/private-files.ts";
import { type GitOptions, git, gitList, tryGit } from "./exec.ts";
import {
  asBytes,
  asText,
  BYTES,
  type Change,
  type Entry,
  indexEntries,
  isFile,
  listChanges,
  MODE,
  mergeTexts,
  readBlob,
  setEntries,
  treeChanges,
  writeBlob,
} from "./objects.ts";
import type { Repository } from "./repository.ts";
import { hasSubmoduleCommit } from "./submodules.ts";
import { copyIndex, writeTree } from "./tree.ts";

/** What setup and `--copy` did to a checkout. None of it is work. */
export interface Prepared {
  /** New files, and folders with a slash at the end. */
  made: string[];
  /** Changes to tracked files. */
  edits: Change[];
}

const RECORD = "prepared.json";
/** If setup began one of these folders, what is installed there later is no work either. */
const INSTALLED = /^(.*\/)??(node_modules|\.?venv|vendor|target|\.bundle|\.yarn\/cache)(\/|$)/;
const CACHE = /(^|\/)(__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache)\//;
/** A sandbox mounts over the names that it protects, and leaves an empty file where there was none. */
const PLACEHOLDER =
  /(^|\/)(\.(bash|zsh)rc|\.(bash_|z)?profile|\.git(config|modules)|\.ripgreprc|\.mcp\.json|\.vscode|\.idea|\.(claude|codex|agents)(\/.*)?)$/;

function statOf(dir: string, path: string): Stats | undefined {
  try {
    return lstatSync(Buffer.from(`${asBytes(dir)}/${path}`, "latin1"));
  } catch {
    return undefined;
  }
}

function within(paths: string[]): (path: string) => boolean {
  const known = new Set(paths.map((path) => path.replace(/\/$/, "")));
  const holds = (path: string): boolean => path !== "." && (known.has(path) || holds(posix.dirname(path)));
  return (path) => holds(path.replace(/\/$/, ""));
}

function untracked(dir: string, more: string[], options?: GitOptions): Promise<string[]> {
  return gitList(dir, ["ls-files", "-z", "--others", "--exclude-standard", ...more], { ...options, ...BYTES });
}

export function readPrepared(beside: string): Prepared | undefined {
  const text = readIfPresent(join(beside, RECORD));
  return text === undefined ? undefined : JSON.parse(text);
}

/** Records all that differs from the tree `before` as setup's. Until then, the checkout is not taken up after a kill. */
export async function recordPrepared(
  repository: Repository,
  { dir, beside, before }: { dir: string; beside: string; before: string },
): Promise<Prepared> {
  const [added, ignored, entries] = await Promise.all([
    untracked(dir, []),
    untracked(dir, ["--ignored", "--directory"]),
    indexEntries(dir),
  ]);
  const tracked = new Set(entries.flatMap(({ path }) => INSTALLED.exec(path)?.[0] ?? []));
  const widened = added.map((path) => {
    const folder = INSTALLED.exec(path)?.[0];
    return folder && !tracked.has(folder) ? folder : path;
  });
  // Git also lists a folder that is not ignored itself, when all that it holds is. Work may yet be put there.
  const closed = ignored.filter((path, at) => !(path.endsWith("/") && ignored[at + 1]?.startsWith(path)));
  const made = [...new Set([...widened, ...closed])];
  const after = await writeTree(dir, async (_, index) => {
    await copyIndex(dir, index);
    await stageWork(repository, dir, { made, edits: [] }, index);
  });
  const prepared = { made, edits: await treeChanges(dir, before, after) };
  writePrivate(join(beside, RECORD), JSON.stringify(prepared));
  return prepared;
}

/** `node_modules/` ignores a folder and not a link. Merged, such a link would replace the user's own folder. */
async function replacesIgnoredFolder(root: string, path: string): Promise<boolean> {
  if (INSTALLED.exec(path)?.[0] === path) return true;
  if (!statOf(root, path)?.isDirectory()) return false;
  const options = { ...BYTES, input: `./${path}/\0`, env: { GIT_LITERAL_PATHSPECS: "0" } };
  return (await tryGit(root, ["check-ignore", "-z", "--stdin"], options)).ok;
}

async function isWork(root: string, dir: string, path: string): Promise<boolean> {
  const stats = statOf(dir, path);
  if (stats?.isSymbolicLink()) return !(await replacesIgnoredFolder(root, path));
  if (!stats?.isFile() || CACHE.test(path)) return false;
  const readOnly = (stats.mode & 0o200) === 0;
  return stats.size > 0 || !(readOnly || PLACEHOLDER.test(path));
}

/** New files, with those of nested repositories, which git lists only once the index has a file in their folder. */
async function newFiles(dir: string, isMade: (path: string) => boolean, options: GitOptions): Promise<string[]> {
  const list = async (): Promise<string[]> => (await untracked(dir, [], options)).filter((path) => !isMade(path));
  const seeds = new Map<string, Entry>();
  for (let paths = await list(); ; paths = await list()) {
    const nested = paths.filter((path) => path.endsWith("/")).map((path) => `${path}.muster-nested`);
    if (nested.every((seed) => seeds.has(seed))) {
      await setEntries(dir, new Map([...seeds.keys()].map((seed) => [seed, undefined])), options);
      return paths;
    }
    const entry = { mode: MODE.file, id: await writeBlob(dir, "") };
    for (const seed of nested) seeds.set(seed, entry);
    await setEntries(dir, seeds, options);
  }
}

/** The ignored files that the agent added with `git add --force`. Its index is read as data, if it can be read. */
async function forcedFiles(dir: string, known: Set<string>): Promise<string[]> {
  if (!statOf(dir, ".git")?.isDirectory() || !statOf(dir, ".git/index")?.isFile()) return [];
  const options = { ...BYTES, env: { GIT_INDEX_FILE: join(dir, ".git", "index") } };
  const { stdout } = await tryGit(dir, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"], options);
  const isInside = (path: string): boolean => {
    const parent = posix.dirname(path);
    return parent === "." || (!!statOf(dir, parent)?.isDirectory() && isInside(parent));
  };
  const isPlain = (path: string): boolean => !/^\/|(^|\/)(\.\.|\.git)(\/|$)/.test(path);
  return stdout.split("\0").filter((path) => path && !known.has(path) && isPlain(path) && isInside(path));
}

/** A tracked file as it would be had setup not touched it. If the agent rewrote setup's lines, they are its own. */
async function withoutEdit(dir: string, edit: Change, now: Entry | undefined): Promise<Entry | undefined> {
  const { before, after } = edit;
  if (now?.id === after?.id && now?.mode === after?.mode) return before;
  if (!isFile(now) || !isFile(before) || !isFile(after)) return now;
  const read = ({ id }: Entry): Promise<string> => readBlob(dir, id);
  const merged = await mergeTexts({ ours: await read(now), base: await read(after), theirs: await read(before) });
  const mode = now.mode === after.mode ? before.mode : now.mode;
  return merged?.clean ? { mode, id: await writeBlob(dir, merged.text) } : now;
}

/** Brings `index` in line with the work in `dir`. */
export async function stageWork(
  { root }: Pick<Repository, "root">,
  dir: string,
  { made, edits }: Prepared = { made: [], edits: [] },
  index: string,
): Promise<void> {
  const options = { env: { GIT_INDEX_FILE: index } };
  const add = async (paths: string[]): Promise<unknown> => {
    const input = paths.map((path) => `${path}\0`).join("");
    const args = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    return input && git(dir, args, { ...options, ...BYTES, input });
  };
  // With `dirty`, git reads a submodule's HEAD and starts nothing there.
  const changes = await listChanges(dir, ["diff-files", "-z", "--ignore-submodules=dirty"], options);
  const isSubmodule = (entry?: Entry): boolean => entry?.mode === MODE.submodule;
  const present = ({ path }: Change): boolean => statOf(dir, path)?.isDirectory() === false;
  const moved = changes.filter(({ before, after }) => isSubmodule(before) && isSubmodule(after));
  const others = changes.filter((change) => !moved.includes(change));
  const kept = others.filter((change) => change.after && present(change)).map(({ path }) => path);
  const keeps = new Set(kept);
  await setEntries(dir, new Map(others.flatMap(({ path }) => (keeps.has(path) ? [] : [[path, undefined]]))), options);
  await add([...keeps, ...moved.map(({ path }) => path)]);

  const isMade = within(made);
  const entries = new Map((await indexEntries(dir, options)).map((entry) => [entry.path, entry]));
  const found = [...(await newFiles(dir, isMade, options)), ...(await forcedFiles(dir, new Set(entries.keys())))];
  const fresh: string[] = [];
  for (const path of found) if (!isMade(path) && (await isWork(root, dir, path))) fresh.push(path);
  await add(fresh);

  const corrections = new Map<string, Entry | undefined>();
  for (const edit of edits) corrections.set(edit.path, await withoutEdit(dir, edit, entries.get(edit.path)));
  for (const { path, before } of moved) {
    // A commit that only this checkout has would be a pointer to nothing.
    if (!(await hasSubmoduleCommit(root, asText(path), entries.get(path)?.id))) corrections.set(path, before);
  }
  await setEntries(dir, corrections, options);
}
