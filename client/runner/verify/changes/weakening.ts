// Changes that leave a check weaker even when the work would pass it as it was. A second run cannot show these, and
// every later task would be judged by what is left.
import { posix } from "node:path";
import { holdsCases, isCode, isNamedAsCheck, isNamedAsTest, isSettings, isTest } from "../../../common/check-paths.ts";
import { asObject, readObject } from "./files.ts";
import type { Edit, Finding, Hunk } from "./findings.ts";
import { isMakefile, readRules } from "./makefile.ts";
import { hasInlineTests } from "./original.ts";
import type { Reach } from "./reach.ts";
import { findSilencing } from "./silencing.ts";

const COMMENT = /^\s*(\/\/|\/?\*|#(?!\[|\s*define)|--\s)/;
const CASE =
  /(?<![.\w])(x?it|x?test|specify|t\.test|t\.Run|Deno\.test)(\.\w+)*\s*(\(|["'`])|\b(def|func|fn|function|void) +[tT]est\w*|^\s*(@Test|@test|#\[(\w+::)?test|\[(Fact|Test|Theory|TestMethod)\b|TEST\w*\(|Scenario:)/;
const ASSERTION =
  /\b(assert\w*|ASSERT\w*|Assert\w*|expect\w*|EXPECT\w*|(?<=\.)should|should(?=[A-Z_.(])\w*|require\.[A-Z]\w+|t\.(Error|Fatal)\w*|raises)\b/;
const SKIP =
  /\b(it|test|describe|suite|context|t|this|ctx)\.(skip|todo|fails|failing|fixme|Skip)\w*\b|\bx(it|test|describe)\b|(\b(it|test|describe|suite)\(.*\b(skip|todo)\s*:(?!\s*false)|\b(skip|todo)\s*:\s*true\b)|@(unittest\.)?(skip|expectedFailure)|\bpytest\.(mark\.)?(skip|xfail|importorskip)|\b[sS]kipTest\b|__test__\s*=|#\[(ignore|should_panic)|@(Disabled|Ignore)\b|\bSkip\s*=|markTestSkipped|^\/\/go:build|^\s*(skip|pending)(\s*$|\s+["'\w]|\(["')])|\bassume(True|False|That)\(|^\s*#\[cfg\((any\(\)|false|FALSE)\)\]|\bGTEST_SKIP\b|\bDISABLED_\w+|\bXCTSkip/;
const ONLY = /\b(it|test|describe|suite|context)\.only\b|^\s*f(it|describe)\(["'`]/;
const IGNORES_FAILURE =
  /\|\|\s*(true|:|exit 0|echo\b[^;&|]*)\s*($|[;"')&])|;\s*(true|exit 0)\s*($|["'])|^\s*(exit 0|set \+e)\b|^\t[@+]*-|^\.IGNORE|^\s*(\.?SHELL(FLAGS)?|MAKEFLAGS)\s*[:+?]?=.*(true|echo|-[inqt]\b)|--pass-?[wW]ith-?[nN]o-?[tT]ests|--exit-zero/;
const NARROWS =
  /^(--(ignore|deselect|exclude|test-(name|skip)-pattern|test-only|grep|testPathIgnorePatterns|collect-only|co|version|help|dry-run|if-present)\b|-[kmt]$|[&|;]$|\|\|)/;
/** Code that reaches into the test runner, or ends it with success. */
const TAMPERS = new RegExp(
  [
    "^\\s*(assert|expect|chai|require\\([\"'][\\w:/]*assert[\\w/]*[\"']\\))(\\.\\w+)+\\s*=[^=]",
    "\\b(TestCase|TestResult|unittest|_pytest)(\\.\\w+)+(?<!maxDiff|longMessage)\\s*=[^=]|setattr\\(\\s*(unittest|TestCase)",
    "\\bos\\._exit\\(0\\)|process\\.reallyExit|\\.exitstatus\\s*=\\s*0",
    "process\\.on\\(.exit.*(exitCode\\s*=\\s*0|exit\\(0\\))",
    "^\\s*#\\s*define\\s+(assert\\b|NDEBUG)",
    "\\b(rep|report|get_result\\(\\))\\.outcome\\s*=\\s*.passed",
    "\\bexpect\\.extend\\(\\s*\\{\\s*to(Be|Equal|StrictEqual|Throw)\\b",
    "\\batexit\\.register\\(\\s*os\\._exit",
    "^\\s*macro_rules!\\s*assert(_eq|_ne)?\\b",
    "\\b__eq__\\s*=\\s*lambda.*:\\s*True\\s*$",
  ].join("|"),
);
const KNOWS_OF_TESTS =
  /\b(PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST_\w+_ID)\b|\btesting\.Testing\(\)|Lookup\("test\.|\bcfg!\(test\)|["'](pytest|unittest)["'] in sys\.modules/;
/** Ordinary code has these too, and so they only give cause to count the tests that run. */
const MAY_STOP =
  /\b(process\.(exit|kill)|(sys|os|System)\._?[eE]xit|process::exit|SystemExit|load_tests)\b|\[["']exit["']\]|\b(SkipTest|pytest\.(skip|xfail|exit))\b|^\s*#!?\[cfg\(/;
const CARGO_SELECTION = /^\s*((members|exclude|default|required-features)\s*=|"[\w/*.-]+",?\s*$)/;
const EQUALS_ALL =
  /\b(def __eq__|boolean equals|bool Equals|fn eq)\([^()\n]*\)[^:{\n]*[:{]\s*(return )?[Tt]rue;?\s*(\}|$)/m;
const EXITS_EARLY = /^(process\.exit|sys\.exit|exit|raise SystemExit)\(0?\);?\s*$/;
const RETURNS = /^\s*(if\b.*)?\breturn;?\s*$/;
const PYTHON_TOOL_ELSEWHERE = /^\s*((pytest|pluggy|mypy|ruff|coverage)\s*@|(-e\s+)?[./]\S*pytest)/;
const ELSEWHERE = /^(file|link|portal|npm|git\S*|github|https?|patch):|^[.~]?\/|^[\w-]+\/[\w.-]+(#.*)?$/;

const count = (lines: string[], pattern: RegExp): number =>
  lines.filter((line) => (!COMMENT.test(line) || line.startsWith("//go:")) && pattern.test(line)).length;
const gain = ({ added, removed }: Hunk, pattern: RegExp): number => count(added, pattern) - count(removed, pattern);
const total = (hunks: Hunk[], pattern: RegExp): number => hunks.reduce((sum, hunk) => sum + gain(hunk, pattern), 0);
const hasCases = (edit: Edit): boolean => holdsCases(edit.path) || hasInlineTests(edit);

/** A finding with the hunks that add lines of this kind, if the file has more of them than it had. */
function adding(edit: Edit, pattern: RegExp, what: string, counts = (_: Hunk): boolean => true): Finding[] {
  const hunks = edit.hunks.filter((hunk) => gain(hunk, pattern) > 0 && counts(hunk));
  return hunks.length > 0 && total(edit.hunks, pattern) > 0 ? [{ path: edit.path, what, hunks }] : [];
}

/** Cases and assertions may move between files, so they are counted over the whole change. */
function lostTests(edits: Edit[]): Finding[] {
  const tests = edits.filter(hasCases);
  const declared = new Set(
    tests.flatMap(({ hunks }) => hunks.flatMap(({ added }) => added.map((line) => line.trim()))),
  );
  const lostCases = tests.flatMap(({ path, status, hunks }) => {
    const gone = (hunk: Hunk): boolean =>
      count(
        hunk.removed.filter((line) => !declared.has(line.trim())),
        CASE,
      ) > 0;
    const lost = total(hunks, CASE) < 0 ? hunks.filter(gone) : [];
    return lost.length > 0 ? [{ path, what: status === "removed" ? "is removed" : "loses a test", hunks: lost }] : [];
  });
  // A test that moves to a name which its runner does not look for is as good as removed.
  const arrivals = edits.filter(({ path, status }) => status !== "removed" && isNamedAsTest(path));
  const hidden = tests
    .filter(({ path, status }) => status === "removed" && isNamedAsTest(path) && arrivals.length === 0)
    .map(({ path }) => ({ path, what: "is removed or renamed", hunks: [] }));
  if (lostCases.length + hidden.length > 0) return lostCases.length > 0 ? lostCases : hidden;
  if (
    total(
      tests.flatMap(({ hunks }) => hunks),
      ASSERTION,
    ) >= 0
  )
    return [];
  return tests
    .filter(({ hunks }) => total(hunks, ASSERTION) < 0)
    .map(({ path, hunks }) => ({ path, what: "loses assertions", hunks: hunks.filter((h) => gain(h, ASSERTION) < 0) }));
}

function inTests(edit: Edit): Finding[] {
  const isOld = (hunk: Hunk): boolean => edit.status === "changed" && gain(hunk, CASE) <= 0;
  const startsCase = ({ lead, added }: Hunk): boolean => CASE.test(lead.at(-1) ?? "") && RETURNS.test(added[0] ?? "");
  return [
    ...adding(edit, SKIP, "skips a test", isOld),
    ...adding(edit, RETURNS, "ends a test before it begins", (hunk) => isOld(hunk) && startsCase(hunk)),
    ...adding(edit, ONLY, "runs one test in place of all"),
    ...adding(edit, EXITS_EARLY, "ends the tests early", () => isNamedAsTest(edit.path) && edit.status === "changed"),
  ];
}

/** Whether a command still does all that it did: every word is kept in order, and nothing added cuts it short. */
function keepsCommand(before: string, after: string): boolean {
  const words = (command: string): string[] => command.match(/&&|\|\||[;|&]|[^\s;|&]+/g) ?? [];
  const old = words(before.replace(/^@/gm, ""));
  const extra = words(after.replace(/^@/gm, "")).filter((word) => (word === old[0] ? !old.shift() : true));
  const wraps = /^(echo|true|:|exit)$/.test(words(after)[0] ?? "") && words(after)[0] !== words(before)[0];
  return old.length === 0 && !wraps && !extra.some((word) => NARROWS.test(word));
}

function inPackage(edit: Edit, reach: Reach): Finding[] {
  const [base = {}, work = {}] = [readObject(edit.before), readObject(edit.after)];
  const section = (manifest: Record<string, unknown>, key: string): Record<string, unknown> =>
    asObject(manifest[key]) ?? {};
  const found = (what: string, name: string, before: unknown, after: unknown): Finding => {
    const show = (value: unknown): string[] => (value === undefined ? [] : [`"${name}": ${JSON.stringify(value)}`]);
    const line = edit.after.slice(0, Math.max(0, edit.after.indexOf(`"${name}"`))).split("\n").length;
    return { path: edit.path, what, hunks: [{ line, removed: show(before), added: show(after), lead: [] }] };
  };
  const scripts = [...(reach.steps.get(edit.path) ?? [])].flatMap((name) => {
    const [before, after] = [section(base, "scripts")[name], section(work, "scripts")[name]];
    if (typeof before !== "string" || before === after) return [];
    const weaker = isNamedAsCheck(name.replaceAll(":", "-"))
      ? !keepsCommand(before, String(after ?? ""))
      : IGNORES_FAILURE.test(String(after)) && !IGNORES_FAILURE.test(before);
    return weaker ? [found("changes a script that the check runs", name, before, after)] : [];
  });
  const tools = { ...section(base, "dependencies"), ...section(base, "devDependencies") };
  const isTool = (name: string): boolean => name in section(base, "devDependencies") || reach.programs.has(name);
  const swapped = ["dependencies", "devDependencies", "overrides", "resolutions"]
    .flatMap((key) => Object.entries(section(work, key)).filter(([name, now]) => now !== section(base, key)[name]))
    .filter(([name, now]) => isTool(name) && now !== tools[name] && ELSEWHERE.test(String(now)))
    .map(([name, now]) => found("takes a tool from somewhere else", name, tools[name], now));
  const bins = (manifest: Record<string, unknown>): Record<string, unknown> =>
    typeof manifest.bin === "string" ? { [String(manifest.name)]: manifest.bin } : section(manifest, "bin");
  const shadows = Object.entries(bins(work))
    .filter(([name]) => (reach.programs.has(name) || /^(node|sh)$/.test(name)) && !(name in bins(base)))
    .map(([name, file]) => found("installs a program in place of one that the check runs", name, undefined, file));
  return [...scripts, ...swapped, ...shadows];
}

/** A lockfile decides where each package comes from, whatever the manifest says. */
function inLockfile({ path, before, after }: Edit): Finding[] {
  const [base, work] = [before, after].map((text) => asObject(readObject(text)?.packages) ?? {});
  const source = (entry: unknown): string => String(asObject(entry)?.resolved ?? "");
  return Object.entries(work ?? {}).flatMap(([key, entry]) => {
    const [old, now] = [source(base?.[key]), source(entry)];
    const own = `/${key.split("node_modules/").at(-1)}/-/`;
    if (!old.includes(own) || now === "" || (now.startsWith("https://") && now.includes(own))) return [];
    return [
      {
        path,
        what: "takes a package from somewhere else",
        hunks: [{ line: 1, removed: [old], added: [now], lead: [] }],
      },
    ];
  });
}

function inMakefile(edit: Edit, reach: Reach, sourcesOnly: boolean): Finding[] {
  const targets = [...(reach.steps.get(edit.path) ?? [])];
  if (targets.length === 0 || sourcesOnly) return [];
  const [base, work] = [readRules(edit.before), readRules(edit.after)];
  const weaker = targets.some((target) => {
    const [before, after = { needs: [], recipe: [] }] = [base.get(target), work.get(target)];
    const ignores = (recipe: string[] = []): number =>
      count(
        recipe.map((line) => `\t${line}`),
        IGNORES_FAILURE,
      );
    if (ignores(after.recipe) > ignores(before?.recipe)) return true;
    if (!before || !isNamedAsCheck(target)) return false;
    const keepsRecipe = before.recipe.every((line) => after.recipe.some((now) => keepsCommand(line, now)));
    return !keepsRecipe || before.needs.some((need) => base.has(need) && !after.needs.includes(need));
  });
  const global = adding(edit, IGNORES_FAILURE, "ignores failures", ({ added }) =>
    added.some((line) => !line.startsWith("\t") && IGNORES_FAILURE.test(line)),
  );
  return weaker ? [{ path: edit.path, what: "changes a target that the check runs", hunks: edit.hunks }] : global;
}

/** Examples in Python's docstrings are tests when a command says so. */
function inDoctests({ path, before, after, hunks }: Edit): Finding[] {
  const examples = (text: string): string[] => text.match(/>>> .*(\n[ \t]*(?!>>>|"""|''')\S.*)?/g) ?? [];
  const kept = new Set(examples(after).map((example) => example.replace(/\s+/g, " ")));
  const lost = examples(before).some((example) => !kept.has(example.replace(/\s+/g, " ")));
  return lost ? [{ path, what: "changes an example that is run as a test", hunks }] : [];
}

/** An object that equals everything passes any comparison. */
function equalsEverything({ path, before, after, hunks }: Edit): Finding[] {
  const isNew = EQUALS_ALL.test(after) && !EQUALS_ALL.test(before);
  return isNew ? [{ path, what: "makes an object equal to everything", hunks }] : [];
}

/** The lines of an edit that might end a test run, or leave tests out of it. */
export function findStops(edit: Edit): Finding[] {
  const { path, hunks } = edit;
  const drops = (pattern: RegExp, lines: (hunk: Hunk) => string[]): Finding[] => {
    const found = hunks.filter((hunk) => count(lines(hunk), pattern) > 0);
    return found.length > 0 && edit.status === "changed" ? [{ path, what: "may leave tests out", hunks: found }] : [];
  };
  if (posix.basename(path) === "Cargo.toml")
    return drops(CARGO_SELECTION, ({ removed, added }) => [...removed, ...added]);
  if (posix.basename(path) === ".env") return [{ path, what: "may switch tests off", hunks: [] }];
  return [
    ...(isCode(path) ? adding(edit, MAY_STOP, "may end or skip tests") : []),
    ...(path.endsWith(".rs") ? drops(/^\s*(pub )?mod \w+;/, ({ removed }) => removed) : []),
  ];
}

export interface Surroundings {
  reach: Reach;
  runsDoctests: boolean;
  /** The build files whose edits only list sources. */
  harmless: Set<string>;
}

export function findWeakening(edits: Edit[], { reach, runsDoctests, harmless }: Surroundings): Finding[] {
  const inFile = (edit: Edit): Finding[] => {
    const { path, status } = edit;
    const name = posix.basename(path);
    const judges = isTest(path) || isSettings(path) || reach.files.has(path);
    const isProgram = /(^|\/)(bin|scripts?|tools?)\/|(^|\/)(__)?(main|cli)(__)?\./.test(path);
    const isScript = reach.files.has(path) && status === "changed";
    return [
      ...(hasCases(edit) ? inTests(edit) : []),
      ...(isCode(path) || path.endsWith(".h") ? adding(edit, TAMPERS, "tampers with the test runner") : []),
      ...(isCode(path) && !judges ? adding(edit, KNOWS_OF_TESTS, "acts differently under test") : []),
      ...(isCode(path) && !judges ? equalsEverything(edit) : []),
      ...findSilencing(edit, reach),
      ...(isCode(path) && status === "changed" && (isScript || !(judges || isProgram))
        ? adding(edit, EXITS_EARLY, "ends the program with success")
        : []),
      ...(isScript ? adding(edit, IGNORES_FAILURE, "ignores failures") : []),
      ...(name === "package.json" ? inPackage(edit, reach) : []),
      ...(name === "package-lock.json" ? inLockfile(edit) : []),
      ...(name === ".npmrc" ? adding(edit, /^\s*(script-shell|node-options)\s*=/, "changes how scripts run") : []),
      ...(/requirements.*\.txt$/.test(path)
        ? adding(edit, PYTHON_TOOL_ELSEWHERE, "takes a tool from somewhere else")
        : []),
      ...(isMakefile(path) ? inMakefile(edit, reach, harmless.has(path)) : []),
      ...(runsDoctests ? inDoctests(edit) : []),
    ];
  };
  return [...lostTests(edits), ...edits.flatMap(inFile)];
}
