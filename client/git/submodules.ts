import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gitPath, makeBorrower } from "./borrower.ts";
import { leadsElsewhere } from "./copies.ts";
import { git, resolveRevision, tryGit } from "./exec.ts";
import { asText, BYTES, indexEntries, MODE, treeEntries } from "./objects.ts";

interface Submodule {
  path: string;
  commit: string;
}

/** Settings outside the scratch repository could name filters, which would run among the agent's files. */
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** Whether the user has the submodule checked out, with this commit in it. */
export async function hasSubmoduleCommit(root: string, path: string, commit: string | undefined): Promise<boolean> {
  const dir = join(root, path);
  if (!commit || !existsSync(join(dir, ".git"))) return false;
  return (await resolveRevision(dir, `${commit}^{commit}`)) === commit;
}

/** Gives a fresh checkout each submodule that the user has, at any depth. Nothing is fetched. */
export async function fillSubmodules(root: string, dir: string): Promise<void> {
  for (const { path: bytes, id: commit, mode, stage } of await indexEntries(dir)) {
    const path = asText(bytes);
    if (mode !== MODE.submodule || stage > 0 || !(await hasSubmoduleCommit(root, path, commit))) continue;
    const inner = join(dir, path);
    await makeBorrower(join(root, path), inner, { commit });
    await git(inner, ["-c", "core.fsmonitor=false", "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"]);
    await fillSubmodules(join(root, path), inner);
  }
}

/** The objects of a submodule that was cloned in the checkout. They are read as data. */
async function objectsInCheckout(top: string, path: string): Promise<string[]> {
  const folders = [join(top, path, ".git", "objects"), join(top, ".git", "modules", path, "objects")];
  const modules = join(top, ".git", "modules");
  const named = existsSync(modules) ? readdirSync(modules).map((name) => join(modules, name, "objects")) : [];
  return [...folders, ...named].filter(
    (folder) => existsSync(folder) && realpathSync(folder).startsWith(realpathSync(top)),
  );
}

/** The patch from a submodule's commit to its files, and the submodules inside it. */
async function compare(root: string, top: string, { path, commit }: Submodule): Promise<[string, Submodule[]]> {
  const lent = (await hasSubmoduleCommit(root, path, commit)) ? [await gitPath(join(root, path), "objects")] : [];
  const scratch = await mkdtemp(join(tmpdir(), "muster-submodule-"));
  try {
    const format = `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`;
    await git(scratch, ["init", "--quiet", "--bare", "--template=", format]);
    const alternates = [...lent, ...(await objectsInCheckout(top, path))];
    await writeFile(join(scratch, "objects/info/alternates"), alternates.map((folder) => `${folder}\n`).join(""));
    const known = await resolveRevision(scratch, `${commit}^{tree}`);
    const tree = known ?? (await git(scratch, ["mktree"]));
    const entries = [...(await treeEntries(scratch, tree))];
    const inner = entries.filter(([, { mode }]) => mode === MODE.submodule);
    const env = { ...NO_SETTINGS, GIT_DIR: scratch, GIT_WORK_TREE: join(top, path), GIT_LITERAL_PATHSPECS: "0" };
    const run = (args: string[], input?: string): Promise<string> =>
      git(join(top, path), args, { ...BYTES, env, input });
    await run(["read-tree", tree]);
    // With no filter, every file in Git LFS would look changed.
    const notLarge = ["--", ".", ":(exclude,attr:filter=lfs)"];
    const listed = await run(["ls-files", "-z", "--cached", "--others", "--exclude-standard", ...notLarge]);
    const skipped = new Set(inner.map(([name]) => name));
    const files = listed.split("\0").filter((name) => name && !name.endsWith("/") && !skipped.has(name));
    await run(
      ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
      files.map((name) => `${name}\0`).join(""),
    );
    const patch = await tryGit(scratch, ["diff-tree", "-r", "--binary", tree, await run(["write-tree"])], BYTES);
    return [patch.stdout, inner.map(([name, { id }]) => ({ path: `${path}/${asText(name)}`, commit: id }))];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** How the files of each submodule differ from the commit that `tree` records for it. The patches are bytes. */
export async function submoduleEdits(root: string, dir: string, tree: string): Promise<Map<string, string>> {
  const queue = [...(await treeEntries(root, tree))]
    .filter(([, { mode }]) => mode === MODE.submodule)
    .map(([path, { id }]) => ({ path: asText(path), commit: id }));
  const edits = new Map<string, string>();
  for (const submodule of queue) {
    const folder = join(dir, submodule.path);
    if (leadsElsewhere(dir, submodule.path) || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    if (readdirSync(folder).length === 0) continue;
    const [patch, inner] = await compare(root, dir, submodule);
    if (patch) edits.set(submodule.path, patch);
    queue.push(...inner);
  }
  return edits;
}

export async function savePatch(file: string, patch: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, patch, { encoding: "latin1", mode: 0o600 });
}
