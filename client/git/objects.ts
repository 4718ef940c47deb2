// Reads and edits trees with no checkout. Paths and contents are bytes, held as latin1 text, so that none is damaged.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GitError, type GitOptions, git, gitList, tryGit } from "./exec.ts";
import { writeTree } from "./tree.ts";

export interface Entry {
  mode: string;
  id: string;
}

export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

export const BYTES = { encoding: "latin1" } as const;
export const MODE = { file: "100644", link: "120000", submodule: "160000" };

export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
export const asText = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
export const isFile = (entry: Entry | undefined): entry is Entry => entry?.mode.startsWith("100") ?? false;

/** The changes that a git command prints with `--raw -z`. */
export async function listChanges(dir: string, args: string[], options?: GitOptions): Promise<Change[]> {
  const fields = await gitList(dir, args, { ...options, ...BYTES });
  const entry = (mode = "", id = ""): Entry | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] as string).slice(1).split(" ");
    changes.push({ path: fields[at + 1] as string, before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  return changes;
}

export function treeChanges(dir: string, from: string, to: string): Promise<Change[]> {
  return listChanges(dir, ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
}

/** Every file of a tree, by path. */
export async function treeEntries(dir: string, tree: string): Promise<Map<string, Entry>> {
  const lines = await gitList(dir, ["ls-tree", "-r", "-z", "--full-tree", tree], BYTES);
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , id = ""] = line.slice(0, tab).split(" ");
      return [line.slice(tab + 1), { mode, id }];
    }),
  );
}

/** The rows of an index. A path in conflict has stages 1 to 3: the base, ours and theirs. */
export async function indexEntries(
  dir: string,
  options?: GitOptions,
): Promise<(Entry & { path: string; stage: number })[]> {
  return (await gitList(dir, ["ls-files", "-z", "--stage"], { ...options, ...BYTES })).map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", id = "", stage] = line.slice(0, tab).split(" ");
    return { mode, id, stage: Number(stage), path: line.slice(tab + 1) };
  });
}

export async function readBlob(dir: string, id: string): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(dir, ["cat-file", "blob", id], BYTES);
  if (!ok) throw new GitError(`git cannot read ${id} in ${dir}: ${stderr.trim()}`);
  return stdout;
}

export function writeBlob(dir: string, input: string): Promise<string> {
  return git(dir, ["hash-object", "-w", "--no-filters", "--stdin"], { ...BYTES, input });
}

/** Puts each entry in the index, and removes each path that has none. */
export async function setEntries(
  dir: string,
  entries: Map<string, Entry | undefined>,
  options?: GitOptions,
): Promise<void> {
  const edit = async (args: string[], lines: string[]): Promise<unknown> =>
    lines.length > 0 && git(dir, ["update-index", "-z", ...args], { ...options, ...BYTES, input: lines.join("") });
  const all = [...entries];
  await edit(
    ["--force-remove", "--stdin"],
    all.map(([path]) => `${path}\0`),
  );
  await edit(
    ["--index-info"],
    all.flatMap(([path, entry]) => (entry ? `${entry.mode} ${entry.id}\t${path}\0` : [])),
  );
}

/** The id of `tree` with these entries set or removed. */
export function editTree(dir: string, tree: string, entries: Map<string, Entry | undefined>): Promise<string> {
  return writeTree(dir, async (options) => {
    await git(dir, ["-c", "core.sparseCheckout=false", "read-tree", tree], options);
    await setEntries(dir, entries, options);
  });
}

/** Merges three texts with `git merge-file`. Nothing comes back for binary ones. */
export async function mergeTexts(
  texts: { ours: string; base: string; theirs: string },
  flags: string[] = [],
): Promise<{ text: string; clean: boolean } | undefined> {
  if (Object.values(texts).some((text) => text.includes("\0"))) return undefined;
  const folder = await mkdtemp(join(tmpdir(), "muster-merge-"));
  try {
    for (const [name, text] of Object.entries(texts)) await writeFile(join(folder, name), text, "latin1");
    const merged = await tryGit(folder, ["merge-file", "--stdout", ...flags, "ours", "base", "theirs"], BYTES);
    // The exit code counts the conflicts, up to 127.
    return merged.code === null || merged.code > 127 ? undefined : { text: merged.stdout, clean: merged.ok };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
