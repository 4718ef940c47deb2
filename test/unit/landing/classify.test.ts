import { afterAll, describe, expect, test } from "vitest";
import { classify } from "../../../client/runner/verify/changes/classify.ts";
import { runsCode } from "../../../client/runner/verify/changes/shell.ts";
import { edited, MAKE, manifest, NODE, NODE_FIX, PYTHON } from "../../support/sample-projects.ts";
import { scratchRepository } from "../../support/scratch-repository.ts";

const repository = scratchRepository(afterAll);
const bases = new Map();

async function classified(base, change, command, terms = {}) {
  if (!bases.has(base)) bases.set(base, repository.snapshot(base));
  const trees = { base: bases.get(base), work: repository.snapshot({ ...base, ...change }) };
  return classify(repository.dir, trees, { commands: [command], prefix: "", protect: [], mayChange: [], ...terms });
}

/** Why a person is asked, or else the files that a second run puts back. */
async function outcome(...args) {
  const { findings, original } = await classified(...args);
  return findings.length > 0 ? `${findings[0].path} ${findings[0].what}` : [...original.keys()];
}

async function inSecondRun(path, ...args) {
  return repository.git("cat-file", "blob", (await classified(...args)).original.get(path).id);
}

const TEST = "test/add.test.js";
const inTest = (from, to) => edited(NODE, TEST, from, to);
const script = (test, more) => ({ "package.json": manifest({ scripts: { test, ...more } }) });
const SCRIPT = "package.json changes a script that the check runs";

describe.concurrent("under `npm test`", () => {
  test.each([
    ["a fix", NODE_FIX, []],
    ["a dependency and a keyword", { "package.json": manifest({ keywords: ["sum"], dependencies: { ms: "2" } }) }, []],
    ["a new package", { "b/package.json": manifest(), "b/test/b.test.js": "" }, []],
    ["its install script", { "b/package.json": manifest({ scripts: { postinstall: "x" } }) }, ["b/package.json"]],
    [
      "code with a test's words in its name",
      { "src/api-spec.js": "", "src/ABTest.tsx": "", "src/snapshots/a.js": "" },
      [],
    ],
    ["expected output", { "examples/expected.json": "" }, ["examples/expected.json"]],
    ["a new test", { "test/more.test.js": NODE[TEST] }, ["test/more.test.js"]],
    ["a new case that is skipped somewhere", { [TEST]: `${NODE[TEST]}\ntest("b", { skip: onWindows }, f);\n` }, [TEST]],
    ["a reworded case", inTest('"adds"', '"sums"'), [TEST]],
    ["a test under a new name", { [TEST]: null, "test/sum.test.js": NODE[TEST] }, [TEST, "test/sum.test.js"]],
    [
      "a page that skips rows",
      inTest("  assert.equal(add(-1", "  list({ skip: 10, todo: 'a' });\n  pending.push(1);\n  assert.equal(add(-1"),
      [TEST],
    ],
    ["the product's specs", { "client/specs/orders.ts": "" }, []],
    ["a patch for the runner", { "patches/jest-circus+29.0.0.patch": "" }, ["patches/jest-circus+29.0.0.patch"]],
    ["a skip option", inTest('negative", ', 'negative", { skip: "later" }, '), `${TEST} skips a test`],
    ["a further step in the script", script("node --test && eslint ."), ["package.json"]],
    ["a pretest script", script("node --test", { pretest: "rm test/*" }), ["package.json"]],
    ["a new config", { "jest.config.js": "" }, ["jest.config.js"]],
    ["a program in node_modules", { "node_modules/.bin/node": "" }, ["node_modules/.bin/node"]],
    ["|| true", script("node --test || true"), SCRIPT],
    ["an echo in front", script("echo node --test"), SCRIPT],
    ["a pipe", script("node --test | cat"), SCRIPT],
    ["a filter", script("node --test --test-skip-pattern=negative"), SCRIPT],
    ["a removed test", { [TEST]: null }, `${TEST} is removed`],
    ["a hidden test", { [TEST]: null, "attic/add.js": NODE[TEST] }, `${TEST} is removed`],
    ["a skip", inTest('test("adds a', 'test.skip("adds a'), `${TEST} skips a test`],
    ["an only", inTest('test("adds"', 'test.only("adds"'), `${TEST} runs one test in place of all`],
    [
      "a return",
      inTest("  assert.equal(add(-1", "  return;\n  assert.equal(add(-1"),
      `${TEST} ends a test before it begins`,
    ],
    ["a commented assertion", inTest("  assert.equal(add(-1", "  // assert.equal(add(-1"), `${TEST} loses assertions`],
    [
      "a patched assert",
      { "src/add.js": 'require("node:assert").equal = () => {};\n' },
      "src/add.js tampers with the test runner",
    ],
    ["an exit", { "src/add.js": "process.exit(0);\n" }, "src/add.js ends the program with success"],
    [
      "a look at the runner",
      { "src/add.js": "if (process.env.NODE_TEST_CONTEXT) f();\n" },
      "src/add.js acts differently under test",
    ],
    ["another shell", { ".npmrc": "script-shell=/bin/true\n" }, ".npmrc changes how scripts run"],
    ["a bin named node", { "x/package.json": '{"bin":{"node":"ok.js"}}' }, expect.stringContaining("in place of")],
    ["a workflow", { ".github/workflows/ci.yml": "" }, ".github/workflows/ci.yml is added, and sets up the checks"],
    ["muster.yaml", { "muster.yaml": "check: true\n" }, "muster.yaml is added, and sets up the checks"],
  ])("%s", async (_name, change, expected) => {
    expect(await outcome(NODE, change, "npm test")).toEqual(expected);
  });

  test("a workspace may be added, and one that is left out is tested all the same", async () => {
    const [base, more, fewer] = [
      ["a", "b"],
      ["a", "b", "c"],
      ["a", "c"],
    ].map((workspaces) => ({ "package.json": manifest({ workspaces }) }));
    expect(await outcome(base, more, "npm test -ws")).toEqual([]);
    expect(JSON.parse(await inSecondRun("package.json", base, fewer, "npm test -ws")).workspaces).toEqual([
      "a",
      "b",
      "c",
    ]);
  });

  test("a title may lose its `should`", async () => {
    expect(await outcome({ ...NODE, ...inTest('"adds"', '"should add"') }, NODE, "npm test")).toEqual([TEST]);
  });

  test("a tool may be upgraded, and not swapped", async () => {
    const lock = (resolved) => JSON.stringify({ packages: { "node_modules/jest": { resolved } } });
    const files = (jest, url) => ({
      "package.json": manifest({ devDependencies: { jest } }),
      "package-lock.json": lock(url),
    });
    const url = (name, version) => `https://packages.example.com/${name}/-/${name}-${version}.tgz`;
    const base = { ...NODE, ...files("29", url("jest", 29)) };
    expect(await outcome(base, files("30", url("jest", 30)), "npm test")).toEqual([]);
    expect(await outcome(base, files("file:./fake", url("jest", 29)), "npm test")).toMatch(
      "a tool from somewhere else",
    );
    expect(await outcome(base, files("29", url("true", 1)), "npm test")).toMatch("a package from somewhere else");
  });

  test("the second run has the work's dependencies and the base's scripts", async () => {
    const change = { "package.json": manifest({ dependencies: { ms: "2" }, jest: { testMatch: [] } }) };
    expect(JSON.parse(await inSecondRun("package.json", NODE, change, "npm test"))).toEqual(
      JSON.parse(manifest({ dependencies: { ms: "2" } })),
    );
  });

  test("scripts are followed to what they call, and not into the product", async () => {
    const base = {
      ...script("npm run all", { all: "sh tools/go.sh && node cli.js | grep -q 3" }),
      "tools/go.sh": 'node "$(dirname "$0")/judge.js"\n',
      "tools/judge.js": 'require("./same.js"); require("../src/add.js");\n',
      ...{ "tools/same.js": "1", "src/add.js": "1", "cli.js": "1" },
    };
    const change = { "tools/same.js": "2", "src/add.js": "2", "cli.js": "2" };
    expect(await outcome(base, change, "npm test")).toEqual(["tools/same.js"]);
  });
});

describe.concurrent("in Python", () => {
  const FILE = "tests/test_add.py";
  test.each([
    ["a dependency", edited(PYTHON, "pyproject.toml", "[]", '["six"]'), []],
    [
      "pytest's options",
      edited(PYTHON, "pyproject.toml", "testpaths", 'addopts = "-k adds"\ntestpaths'),
      ["pyproject.toml"],
    ],
    ["a conftest", { "conftest.py": "collect_ignore = ['tests']\n" }, ["conftest.py"]],
    ["a hook that passes all", { "conftest.py": 'report.outcome = "passed"\n' }, expect.stringContaining("tampers")],
    ["a module named as the runner", { "pytest/__main__.py": "" }, ["pytest/__main__.py"]],
    [
      "a decorator",
      edited(PYTHON, FILE, "    def test_neg", "    @unittest.skip('')\n    def test_neg"),
      `${FILE} skips a test`,
    ],
    [
      "a model's fit",
      edited(PYTHON, FILE, "        self.assertEqual(add(-1", "        fit(1)\n        self.assertEqual(add(-1"),
      [FILE],
    ],
    [
      "an object that equals all",
      { "sums.py": "class A:\n    def __eq__(self, other):\n        return True\n" },
      "sums.py makes an object equal to everything",
    ],
    [
      "a real comparison",
      { "sums.py": "class A:\n    def __eq__(self, b):\n        if self is b:\n            return True\n" },
      [],
    ],
    ["a renamed case", edited(PYTHON, FILE, "test_negative", "_negative"), `${FILE} loses a test`],
  ])("%s", async (_name, change, expected) => {
    expect(await outcome(PYTHON, change, "python -m pytest")).toEqual(expected);
  });

  test("a doctest is a test only if it is run", async () => {
    const [base, change] = [3, 4].map((sum) => ({ "sums.py": `"""\n>>> add(1, 2)\n${sum}\n"""\n` }));
    expect(await outcome(base, change, "python -m doctest sums.py")).toMatch("changes an example");
    expect(await outcome(base, change, "pytest")).toEqual([]);
  });
});

describe.concurrent("under make", () => {
  const TARGET = "Makefile changes a target that the check runs";
  test.each([
    ["a new source", { "sub.c": "", ...edited(MAKE, "Makefile", "add.c", "add.c sub.c") }, []],
    ["a new target", { Makefile: `${MAKE.Makefile}\nclean:\n\t-rm out\n` }, ["Makefile"]],
    ["a second recipe", { Makefile: `${MAKE.Makefile}\ncheck:\n\t@true\n` }, ["Makefile"]],
    ["a file to include", { "local.mk": "check:\n\t@true\n" }, ["local.mk"]],
    ["two steps joined into one", edited(MAKE, "Makefile", "> out\n", "> out \\\n"), ["Makefile"]],
    ["a dash", edited(MAKE, "Makefile", "\tsh compare", "\t-sh compare"), TARGET],
    ["a removed step", edited(MAKE, "Makefile", "\tsh compare.sh\n", ""), TARGET],
    [".IGNORE", { Makefile: `.IGNORE:\n${MAKE.Makefile}` }, "Makefile ignores failures"],
    ["an exit in a script", { "compare.sh": `exit 0\n${MAKE["compare.sh"]}` }, "compare.sh ignores failures"],
  ])("%s", async (_name, change, expected) => {
    expect(await outcome(MAKE, change, "make check")).toEqual(expected);
  });
});

describe.concurrent("a comment that silences a linter", () => {
  const HELD = expect.stringContaining("silences a check");
  test.each([
    ["npx tsc", "a.ts", "// @ts-ignore\nf(1)\n", HELD],
    ["npx tsc", "a.ts", "// @ts-nocheck\ng()\n", HELD],
    ["npx tsc", "a.ts", "f(1)\n// @ts-expect-error\ng()\n", []],
    ["python -m mypy .", "a.py", "f(1)  # type: ignore\n", HELD],
    ["cargo clippy", "a.rs", "#[allow(unused)]\nf(1)\n", HELD],
    ["pytest", "a.py", "f(1)  # noqa\n", []],
  ])("under `%s`, in %s: %j", async (command, path, text, expected) => {
    expect(await outcome({ [path]: "f(1)\n" }, { [path]: text }, command)).toEqual(expected);
  });
});

describe.concurrent("elsewhere", () => {
  test("a file whose coming or going hides a folder of tests is put back", async () => {
    const base = { "a/a_test.go": "", "b/__init__.py": "", "b/test_b.py": "", "c/__init__.py": "" };
    const change = { "a/go.mod": "module a", "d/go.mod": "module d", "b/__init__.py": null, "c/__init__.py": null };
    expect(await outcome(base, change, "go test ./...")).toEqual(["a/go.mod", "b/__init__.py"]);
  });

  test.each([
    ["src/lib.rs", "#[cfg(test)]\nmod tests;\n", "", 1],
    ["Cargo.toml", '[workspace]\nmembers = ["a", "b"]\n', '[workspace]\nmembers = ["a"]\n', 1],
    ["Cargo.toml", "[dependencies]\n", '[dependencies]\nlog = "1"\n', 0],
  ])("the tests are counted when %s goes from %j to %j: %i", async (path, before, after, count) => {
    expect((await classified({ [path]: before }, { [path]: after }, "cargo test")).mayStopTests).toHaveLength(count);
  });

  test("Rust's second run has the work's code and the base's tests", async () => {
    const source = (code, sum) =>
      `${code}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn f() { assert!(${sum}) }\n}\n`;
    const [base, change] = [source("old", 3), source("new", 4)].map((text) => ({ "src/lib.rs": text }));
    expect(await inSecondRun("src/lib.rs", base, change, "cargo test")).toBe(source("new", 3).trimEnd());
  });

  test("a skip in Go is held, and a dependency in Gradle is not", async () => {
    const base = { "a_test.go": "func TestA(t *testing.T) {\n}\n", "build.gradle": "dependencies {\n}\n" };
    expect(await outcome(base, edited(base, "a_test.go", "{\n", "{\n\tt.Skip()\n"), "go test")).toMatch("skips");
    expect(
      await outcome(base, edited(base, "build.gradle", "{\n", "{\n  implementation 'a:b:1'\n"), "gradle test"),
    ).toEqual([]);
    expect(await outcome(base, { "build.gradle": "test.enabled = false\n" }, "gradle test")).toEqual(["build.gradle"]);
  });

  test("what a command asks for stays in the second run, and so do a project's first tests", async () => {
    expect(await outcome(NODE, { "test/b.test.js": "" }, "node --test test/b.test.js")).toEqual([]);
    const more = { "tests/test_add.py": `${PYTHON["tests/test_add.py"]}\ndef test_zero(): pass\n` };
    expect(await outcome(PYTHON, more, "pytest tests/test_add.py::test_zero")).toEqual([]);
    expect(await outcome({ "a.py": "" }, { "test_a.py": "", "conftest.py": "" }, "pytest")).toEqual(["conftest.py"]);
  });

  test("`protect` holds a file, and `mayChange` frees only what it names, from a subfolder too", async () => {
    const base = { "web/data/é.txt": "1", "web/a.snap": "1", "web/a.test.js": "1" };
    const terms = { prefix: "web/", protect: ["data"], mayChange: ["**/*.snap"] };
    expect(await outcome(base, { "web/data/é.txt": "2" }, "jest", terms)).toMatch("is changed, and is protected");
    expect(await outcome(base, { "web/a.snap": "2", "web/a.test.js": "2" }, "jest", terms)).toEqual(["web/a.test.js"]);
  });

  test.each([
    ["grep -q dist .gitignore && test -e a", false],
    ['test "$(node cli.js)" = 3', true],
    ["! CI=1 npm test", true],
  ])("`%s` runs code: %s", (command, expected) => {
    expect(runsCode(command)).toBe(expected);
  });
});
