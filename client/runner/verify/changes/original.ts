// Some files hold both what the work may change, such as dependencies, and what judges it. For the second run of the
// checks, each of these functions gives the work's version with the base's judging parts.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { asBytes } from "../../../git/objects.ts";
import { asObject, readObject } from "./files.ts";
import type { Edit, Hunk } from "./findings.ts";
import { isMakefile } from "./makefile.ts";

const JSON_MANIFEST = /^(package\.json|composer\.json|deno\.json)$/;
const JUDGING_KEYS = [
  ...["scripts", "tasks", "config", "wireit", "packageManager", "pnpm", "jest", "mocha", "ava", "tap", "vitest"],
  ...["c8", "nyc", "babel", "eslintConfig", "eslintIgnore", "prettier", "xo", "standard", "test", "lint"],
];

/** The sections that say what a project is and needs. The others configure tools. */
const WORK_SECTIONS: Record<string, RegExp> = {
  "pyproject.toml":
    /^(?!.*pytest11)(project|build-system|dependency-groups|tool\.(poetry|uv|setuptools\w*|pdm(?!\.scripts)|flit|hatch\.(build|version)))(\.|$)/,
  "setup.cfg": /^(metadata|options(?!\.entry_points)|bdist_wheel)(\.|$)/,
  "Cargo.toml":
    /^(package|lib|bin|example|features|workspace(?!\.lints)|target|profile\.release|[\w-]*dependencies)(\.|$)/,
};
const CARGO_SWITCH = /^\s*(autotests|test|doctest|harness|default-members)\s*=.*\n?/gm;

const BUILD_FILE =
  /^(CMakeLists\.txt|meson\.build|pom\.xml|(build|settings)\.gradle(\.kts)?|mix\.exs|[^/]*\.(cs|fs)proj|BUILD(\.bazel)?|build\.(sbt|zig))$/;
const DEPENDENCY_LINE =
  /^\s*($|#|\/\/|<\/?(dependenc(y|ies)|groupId|artifactId|version|scope|ItemGroup|PackageReference|ProjectReference)\b|\w*([iI]mplementation|api|Only)\b|\{:\w+, "|find_package|libraryDependencies|version\s*=)/;
const SOURCE = /\.(c|cc|cpp|cxx|h|hpp|m|s|S|f90|cu)$/;
const RUST_TESTS = /^#\[cfg\(test\)\]\s*\n(?:pub )?mod \w+ \{\n[\s\S]*?^\}\n?/gm;

const VERSION_LINE = /^\s+["']?[@\w/.-]+["']?: ["']?[~^]?\d/;
const INSTALL_SCRIPT = /^((pre|post)?install|prepare)$/;

const isCatalogLine = (line: string): boolean =>
  VERSION_LINE.test(line) || /^\s*(- ["']?[\w.].*|catalog:)?$/.test(line);

/** A new package brings its own checks, and only what it runs on installation can reach the old ones. */
export function ofNewPackage({ after }: Edit): string {
  const manifest = readObject(after);
  const scripts = Object.entries(asObject(manifest?.scripts) ?? {});
  const kept = scripts.filter(([name]) => !INSTALL_SCRIPT.test(name));
  return kept.length === scripts.length
    ? after
    : asBytes(JSON.stringify({ ...manifest, scripts: Object.fromEntries(kept) }));
}

/** A workspace may be added. One that is left out would no longer be tested. */
function withOldWorkspaces(before: unknown, after: unknown): unknown {
  const list = (value: unknown): unknown[] => [asObject(value)?.packages ?? value ?? []].flat();
  const added = list(after).filter((glob) => !list(before).includes(glob));
  const narrows = list(before).length > list(after).length - added.length || added.some((glob) => /^!/.test(`${glob}`));
  return narrows ? [...list(before), ...added.filter((glob) => !/^!/.test(`${glob}`))] : after;
}

function ofJson({ before, after }: Edit): string {
  const [base = {}, work] = [readObject(before), readObject(after)];
  if (!work) return before;
  const judging = {
    ...Object.fromEntries(JUDGING_KEYS.map((key) => [key, base[key]])),
    workspaces: withOldWorkspaces(base.workspaces, work.workspaces),
  };
  if (Object.entries(judging).every(([key, value]) => isDeepStrictEqual(value, work[key]))) return after;
  const indent = /^[ \t]+/m.exec(after)?.[0];
  return asBytes(`${JSON.stringify({ ...work, ...judging }, null, indent)}\n`);
}

function ofSections({ before, after }: Edit, isWork: RegExp): string {
  const split = (text: string): Record<"work" | "judging", string[]> => {
    const sections = text.split(/^(?=[ \t]*\[\[?[\w."' -]+\]\]?[ \t]*(?:#.*)?\r?$)/m);
    const name = (section: string): string => /^\s*\[+([^\]]*)/.exec(section)?.[1]?.replace(/["' ]/g, "") ?? "";
    const groups = Object.groupBy(sections, (section) => (isWork.test(name(section)) ? "work" : "judging"));
    return { work: groups.work ?? [], judging: (groups.judging ?? []).map((text) => text.trim()).filter(Boolean) };
  };
  const [base, work] = [split(before), split(after)];
  const switched = !isDeepStrictEqual(before.match(CARGO_SWITCH), after.match(CARGO_SWITCH));
  if (switched) return before;
  return isDeepStrictEqual(base.judging, work.judging) ? after : `${[...base.judging, ...work.work].join("\n")}\n`;
}

/** The file with only the hunks that `keeps` accepts. */
function withHunks({ after, hunks }: Edit, keeps: (hunk: Hunk) => boolean): string {
  if (hunks.every(keeps)) return after;
  const lines = after.replace(/\r?\n$/, "").split(/\r?\n/);
  const parts: string[][] = [];
  let at = 0;
  for (const hunk of hunks.filter((other) => !keeps(other))) {
    parts.push(lines.slice(at, hunk.line - 1), hunk.removed);
    at = hunk.line - 1 + hunk.added.length;
  }
  return `${[...parts.flat(), ...lines.slice(at)].join("\n")}\n`;
}

/** Whether a hunk of a build file only follows the sources that the work added or removed, or links a library. */
function listsSources({ removed, added }: Hunk, sources: string[]): boolean {
  const stems = new Set(sources.filter((path) => SOURCE.test(path)).map((path) => posix.parse(path).name));
  const isSource = (word: string): boolean =>
    /^-l\w+$/.test(word) || ((SOURCE.test(word) || word.endsWith(".o")) && stems.has(posix.parse(word).name));
  const words = (lines: string[]): string[] =>
    lines.flatMap((line) => line.replace(/^#.*/, "").split(/[\s\\,()'"]+|(?=:)/)).filter(Boolean);
  const rest = (lines: string[]): string =>
    words(lines)
      .filter((word) => !isSource(word))
      .join(" ");
  const all = [...removed, ...added];
  // Alone, a quote or a backslash can join two commands into one that checks nothing.
  const isComment = all.every((line) => /^(#.*(?<!\\))?$/.test(line.trim()));
  if (rest(removed) === rest(added)) return isComment || words(all).some(isSource);
  if (removed.length > 0) return false;
  const [first = "", ...others] = added.filter((line) => line.trim());
  const isRuleForSource = isSource(first.split(":")[0] ?? "") && others.every((line) => /^\t\S+ .*-c /.test(line));
  return isRuleForSource || /^(\w+ \+= ?)+$/.test(rest(added));
}

/** For a file of mixed purpose, what it holds in the second run. `sources` are the other files added or removed. */
export function originalParts(edit: Edit, sources: string[]): string | undefined {
  const name = posix.basename(edit.path);
  if (edit.status === "removed") return undefined;
  if (JSON_MANIFEST.test(name)) return ofJson(edit);
  if (Object.hasOwn(WORK_SECTIONS, name)) return ofSections(edit, WORK_SECTIONS[name] as RegExp);
  if (edit.status === "added") return undefined;
  if (isMakefile(name)) return withHunks(edit, (hunk) => listsSources(hunk, sources));
  if (BUILD_FILE.test(name)) {
    const isDependency = ({ removed, added }: Hunk): boolean =>
      [...removed, ...added].every((line) => DEPENDENCY_LINE.test(line));
    return withHunks(edit, (hunk) => isDependency(hunk) || listsSources(hunk, sources));
  }
  if (name === "pnpm-workspace.yaml")
    return withHunks(edit, ({ removed, added }) =>
      removed.length === 0
        ? added.every(isCatalogLine)
        : [...removed, ...added].every((line) => VERSION_LINE.test(line)),
    );
  if (name === "go.mod") return withHunks(edit, ({ added }) => !added.some((line) => line.includes("=>")));
  if (!hasInlineTests(edit)) return undefined;
  const tests = (text: string): string => (text.match(RUST_TESTS) ?? []).join("");
  return tests(edit.before) === tests(edit.after)
    ? edit.after
    : edit.after.replace(RUST_TESTS, "") + tests(edit.before);
}

/** Rust keeps tests in the file that they test. */
export function hasInlineTests({ path, before }: Edit): boolean {
  return path.endsWith(".rs") && before.includes("#[cfg(test)]");
}

/** Whether a file configures a build, so that its removal or arrival may change what a check runs. */
export function isBuildFile(path: string): boolean {
  const name = posix.basename(path);
  return (
    JSON_MANIFEST.test(name) ||
    Object.hasOwn(WORK_SECTIONS, name) ||
    isMakefile(name) ||
    BUILD_FILE.test(name) ||
    name === "pnpm-workspace.yaml"
  );
}
