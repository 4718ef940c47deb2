// Decides, from two trees alone, what a piece of work does to the checks that judge it.
import { posix } from "node:path";
import { globTest } from "../../../../worker/protocol/glob.ts";
import { normalizeTarget } from "../../../../worker/protocol/scope.ts";
import { alwaysAsks, holdsCases, isSettings, isTest } from "../../../common/check-paths.ts";
import {
  asBytes,
  asText,
  type Change,
  type Entry,
  isFile,
  MODE,
  treeChanges,
  writeBlob,
} from "../../../git/objects.ts";
import { type Files, openTree } from "./files.ts";
import { type Edit, type Finding, findHunks } from "./findings.ts";
import { isBuildFile, ofNewPackage, originalParts } from "./original.ts";
import { followCommands } from "./reach.ts";
import { shadowsTool } from "./shadows.ts";
import { findStops, findWeakening } from "./weakening.ts";

export interface Terms {
  /** The checks' commands, and the folder that they run in. */
  commands: string[];
  prefix: string;
  setup?: string;
  protect: string[];
  mayChange: string[];
  /** The paths whose changes an operator has accepted. */
  accepted?: Set<string>;
}

export interface Classified {
  /** Reasons to ask a person, whatever a second run would show. */
  findings: Finding[];
  /** What to put back in the work's tree to run the base's checks on it. If it is empty, no second run is needed. */
  original: Map<string, Entry | undefined>;
  /** The changes that `original` undoes. */
  edits: Finding[];
  /** Whether those are only new tests and new lines in tests. */
  onlyAddsTests: boolean;
  /** The other changes that could keep tests from running. Only counting the tests on the base can tell. */
  mayStopTests: Finding[];
}

/** A glob may start at the repository's root or at the folder in which checks run, and a folder covers its files. */
export function allowedBy(globs: string[], prefix: string): (path: string) => boolean {
  const patterns = globs.map(normalizeTarget).map((glob) => (glob === "." ? "**" : glob));
  const matches = (path: string): boolean => patterns.length > 0 && patterns.some(globTest(path));
  return (path) => matches(path) || (path.startsWith(prefix) && matches(path.slice(prefix.length)));
}

async function readEdit({ path, before, after }: Change, base: Files, work: Files, wanted: boolean): Promise<Edit> {
  const [old, now] = wanted ? await Promise.all([base.read(path), work.read(path)]) : ["", ""];
  const status = before ? (after ? "changed" : "removed") : "added";
  return { path, status, before: old, after: now, hunks: old === now ? [] : findHunks(old, now) };
}

/** Whether a command asks for this very addition: it names a new file, or a new case in an old one. */
function isAskedFor(edit: Edit, { commands, prefix }: Terms): boolean {
  const words = commands.flatMap((command) => asBytes(command).match(/"[^"]*"|'[^']*'|[^\s"':=;&|]+/g) ?? []);
  const plain = words.map((word) => word.replace(/^["']|["']$/g, ""));
  if (edit.status === "added") {
    const isIt = (word: string): boolean =>
      [word, `${word.replaceAll(".", "/")}.py`].some((name) => posix.join(asBytes(prefix), name) === edit.path);
    return plain.some((word, at) => /[./]/.test(word) && isIt(word) && plain[at - 1] !== "make");
  }
  const selects = /^(-k|-t|-run|-g|--(grep|filter|test-name-pattern|testNamePattern)|-\w*q\w*|grep|.*\.py)$/;
  const isNew = (word: string, at: number): boolean =>
    selects.test(plain[at - 1] ?? "") &&
    /^\w.{2}/.test(word) &&
    edit.after.includes(word) &&
    !edit.before.includes(word);
  return edit.hunks.every(({ removed }) => removed.length === 0) && plain.some(isNew);
}

export async function classify(root: string, trees: { base: string; work: string }, terms: Terms): Promise<Classified> {
  const { commands, prefix, setup } = terms;
  const [isAllowed, isProtected] = [allowedBy(terms.mayChange, prefix), allowedBy(terms.protect, prefix)];
  const isFree = ({ path }: Change): boolean => isAllowed(asText(path)) || !!terms.accepted?.has(path);
  const { changes = [], free = [] } = Object.groupBy(await treeChanges(root, trees.base, trees.work), (change) =>
    isFree(change) ? "free" : "changes",
  );
  const [base, work] = await Promise.all([openTree(root, trees.base), openTree(root, trees.work)]);
  const reach = await followCommands(base, [...commands, setup ?? ""].map(asBytes), asBytes(prefix));
  const basePaths = [...base.entries.keys()];
  const hasTestsBelow = (path: string): boolean =>
    basePaths.some((other) => other.startsWith(`${posix.dirname(path)}/`) && holdsCases(other));
  const judges = ({ path, before, after }: Change): boolean =>
    // Go's `./...` stops at a new module, and unittest's search at a folder that is no package.
    ((after ? !before && path.endsWith("/go.mod") : path.endsWith("/__init__.py")) && hasTestsBelow(path)) ||
    // A Makefile may include files that do not exist yet.
    (!before && path.endsWith(".mk")) ||
    isTest(path) ||
    isSettings(path) ||
    reach.files.has(path) ||
    (!before && shadowsTool(path, asBytes(prefix)) && !base.entries.has(`${posix.dirname(path)}/__init__.py`)) ||
    // A link or a submodule can stand in for a whole folder of tests.
    (!isFile(after ?? before) && isTest(`${path}/file`));
  const asks = (path: string): boolean => alwaysAsks(path) || isProtected(asText(path));

  const pairs: [Change, Edit][] = [];
  const runsDoctests = [...commands, ...(await settingsOf(base, prefix))].some((text) => text.includes("doctest"));
  for (const change of changes) {
    const { path } = change;
    const isData = /\.(md|rst|svg|png|jpe?g|csv|html|css|lock)$/.test(path) && !runsDoctests;
    pairs.push([change, await readEdit(change, base, work, judges(change) || asks(path) || !isData)]);
  }

  const sources = pairs
    .filter(([change, { status }]) => status !== "changed" && !judges(change))
    .map(([{ path }]) => path);
  // With no test on the base, a runner that finds none fails, and there is nothing to rig.
  const firstTests = !basePaths.some((path) => path.startsWith(asBytes(prefix)) && holdsCases(path));
  const newPackages = changes
    .filter(
      ({ path, before }) =>
        !before && /\/(package\.json|Cargo\.toml)$/.test(path) && !isTest(path) && !isSettings(path),
    )
    .map(({ path }) => `${posix.dirname(path)}/`)
    .filter((folder) => !asBytes(prefix).startsWith(folder) && !basePaths.some((path) => path.startsWith(folder)));
  const original = new Map<string, Entry | undefined>();
  const harmless = new Set<string>();
  for (const [change, edit] of pairs) {
    const { path, before, after } = change;
    if (isAskedFor(edit, terms) || (firstTests && !before && isTest(path) && !isSettings(path))) continue;
    const isNew = newPackages.some((folder) => path.startsWith(folder));
    if (isNew && posix.basename(path) !== "package.json") continue;
    const mixed = !judges(change) && after?.mode !== MODE.link;
    const parts = isNew ? ofNewPackage(edit) : mixed ? originalParts(edit, sources) : undefined;
    if (parts === edit.after) harmless.add(path);
    else if (parts !== undefined) original.set(path, { mode: MODE.file, id: await writeBlob(root, parts) });
    else if (judges(change) || (isBuildFile(path) && before)) original.set(path, before);
  }

  const all = pairs.map(([, edit]) => edit);
  const describe = ({ path, status, hunks }: Edit, what = `is ${status}`): Finding => ({ path, what, hunks });
  const asked = all
    .filter(({ path }) => asks(path))
    .map((edit) =>
      describe(edit, `is ${edit.status}, and ${alwaysAsks(edit.path) ? "sets up the checks" : "is protected"}`),
    );
  const undone = all.filter(({ path }) => original.has(path));
  const onlyAdds = ({ path, hunks }: Edit): boolean =>
    isTest(path) &&
    !isSettings(path) &&
    hunks.every(({ removed }) => removed.every((line) => /import|require/.test(line)));
  return {
    findings: [...asked, ...findWeakening(all, { reach, runsDoctests, harmless })],
    original,
    // What was there before is likelier to be the cause than what is new.
    edits: [...undone.filter((edit) => !onlyAdds(edit)), ...undone.filter(onlyAdds)].map((edit) => describe(edit)),
    onlyAddsTests: undone.every(onlyAdds),
    // If tests may change, so may their number.
    mayStopTests: free.some(({ path }) => isTest(path) || isSettings(path))
      ? []
      : pairs.flatMap(([change, edit]) => (judges(change) && original.has(edit.path) ? [] : findStops(edit))),
  };
}

/** The base's files that may turn on Python's doctests. */
function settingsOf(base: Files, prefix: string): Promise<string[]> {
  const names = ["Makefile", "pytest.ini", "tox.ini", "pyproject.toml", "setup.cfg"];
  return Promise.all(names.map((name) => base.read(asBytes(prefix + name))));
}
