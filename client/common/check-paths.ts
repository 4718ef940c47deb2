// What a path is to a check, going by the conventions of common languages. Paths start at the repository's root.
// The console reads this too, so it imports nothing of Node.

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"));
const named = (...names: string[]): string => `(^|/)(${names.join("|")})$`;
const inFolder = (...names: string[]): string => `(^|/)(${names.join("|")})/`;

const CODE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kts?|scala|groovy|cs|fs|swift|php|exs?|erl|dart|c|cc|cpp|cxx|m|sh|bash|bats|pl|t|lua|clj|hs|ml|zig|R|jl|feature)$/;

/** They judge the work later, somewhere else, so no run here can clear a change to them. */
const ALWAYS_ASK = anyOf(
  named("muster\\.ya?ml", "\\.gitlab-ci\\.ya?ml", "\\.travis\\.yml", "Jenkinsfile", "azure-pipelines\\.ya?ml"),
  named("bitbucket-pipelines\\.yml", "\\.?appveyor\\.yml", "\\.drone\\.ya?ml", "\\.cirrus\\.yml", "cloudbuild\\.ya?ml"),
  named("\\.woodpecker\\.ya?ml", "buildspec\\.ya?ml", "\\.pre-commit-config\\.yaml"),
  inFolder("\\.(github|gitea|forgejo)/(workflows|actions)", "\\.circleci", "\\.buildkite", "\\.woodpecker", "\\.ci"),
  inFolder("\\.gitlab/ci"),
);

const CASE_FILE = anyOf(
  "([._-]tests?|\\.(spec|cy|e2e|e2e-spec))\\.\\w+$|_spec\\.(rb|lua|sh)$",
  named("tests?([._-][^/]*|_?([uU]tils?|[hH]elpers?))?\\.\\w+"),
  "[a-z0-9]((Tests?|IT)\\.(java|kt|scala|groovy|cs|fs|swift|php)|Spec\\.(scala|groovy|hs))$",
  "\\.(bats|t|feature)$",
);
const TEST_FOLDER = anyOf(
  inFolder(
    "[Tt]ests?",
    "__tests__",
    "e2e",
    "cypress",
    "[\\w.]+\\.Tests?",
    "(unit|integration|acceptance)[_-]?[Tt]ests?",
  ),
  // Deep in a project, `specs` is as likely to hold specifications that the product reads.
  "(^specs|(^|/)spec)/.*\\.(rb|[cm]?[jt]sx?|lua|py|sh)$",
);
const EXPECTATION = anyOf(
  "\\.(snap|golden|expected|ambr|approved\\.\\w+)$",
  named("(expected|golden)([._-][^/]*)?\\.(txt|json|out|csv|ya?ml)"),
);
const TEST_DATA = anyOf(
  inFolder("__(snapshots|mocks|fixtures)__", "test[_-]?(data|utils?|helpers|support)"),
  // In a project's sources, a folder of one of these names may well be a feature.
  `^(?!(.*/)?(src|lib|app)/).*${inFolder("fixtures", "goldens?", "snapshots", "expected")}`,
  EXPECTATION.source,
);
const PROSE = /(^|\/)(README|LICENSE|NOTES)[^/]*$/;

const JS_TOOLS =
  "jest|vitest|vite|playwright|cypress|karma|ava|babel|eslint|prettier|stylelint|wdio|web-test-runner|nyc";
const SETTINGS = anyOf(
  named(
    `(${JS_TOOLS})\\.(conf(ig)?|workspace|setup|projects)([.\\w-]*)`,
    "setupTests\\.\\w+",
    "[jt]sconfig[\\w.-]*\\.json",
  ),
  named(
    "\\.(mocha|babel|swc|nyc|c8|tap|eslint|prettier|stylelint|npm|yarn|nvm|coverage|pylint|shellcheck|bazel|env)rc[.\\w]*",
  ),
  named(
    "\\.(eslint|prettier|git)ignore",
    "\\.gitattributes",
    "biome\\.jsonc?",
    "bunfig\\.toml",
    "\\.pnp(mfile)?\\.c?js",
  ),
  named("(turbo|nx|lerna|node\\.config|jasmine)\\.json", "\\.env\\.test[.\\w]*", "\\.node-version"),
  named("conftest\\.py", "\\.?pytest\\.(ini|toml)", "tox\\.(ini|toml)", "noxfile\\.py", "\\.?mypy\\.ini", "\\.flake8"),
  named("\\.?ruff\\.toml", "pyrightconfig\\.json", "(site|user)customize(\\.py|/__init__\\.py)", "[^/]*\\.(pth|pyc)"),
  named("\\.rspec", "Rakefile", "\\.rubocop\\.yml", "phpunit\\.xml[.\\w]*", "\\.golangci\\.\\w+", "\\.?clippy\\.toml"),
  named(
    "(gradlew|mvnw)",
    "gradle\\.properties",
    "[^/]*\\.runsettings",
    "Directory\\.Build\\.\\w+",
    "rust-toolchain[.\\w]*",
  ),
  named("\\.?[Jj]ustfile", "Taskfile\\.ya?ml", "\\.?mise\\.toml", "\\.tool-versions", "nextest\\.toml", "go\\.work"),
  named("CTest(Custom|Config)\\.cmake", "CMakePresets\\.json", "deno\\.jsonc", "\\.shellspec", "dart_test\\.yaml"),
  // A copy of a test framework, or a patch for one.
  named("(unity|cmocka|minunit|munit|greatest|acutest|utest|doctest|catch(_amalgamated)?)\\.(c|h|[ch]pp)"),
  `(^|/)patches/@?(${JS_TOOLS}|mocha|chai|expect|tap|typescript)\\b[^/]*\\.patch$`,
  inFolder("stretchr/testify", "googletest", "buildSrc"),
  inFolder("node_modules", "\\.cargo", "\\.mvn", "\\.yarn/(releases|plugins)", "\\.?venv", "[^/]*\\.(dist|egg)-info"),
);

/** Says that a script, or a file that one reads, is there to judge. */
const CHECK_NAME =
  /(^|[/._-])(tests?|checks?|verify|validate|lint|ci|specs?|assert\w*|expect\w*|golden|baseline|smoke|grade\w*|harness|runtests?)([/._\d-]|$)/i;

export const isCode = (path: string): boolean => CODE.test(path);
export const alwaysAsks = (path: string): boolean => ALWAYS_ASK.test(path);
export const isSettings = (path: string): boolean => SETTINGS.test(path);
export const isExpectation = (path: string): boolean => EXPECTATION.test(path);
export const isNamedAsCheck = (path: string): boolean => CHECK_NAME.test(path);

/** A program that may declare test cases. */
export function holdsCases(path: string): boolean {
  return isCode(path) && !TEST_DATA.test(path) && (CASE_FILE.test(path) || TEST_FOLDER.test(path));
}

/** Whether a test runner would find the file by its name alone. */
export function isNamedAsTest(path: string): boolean {
  return isCode(path) && CASE_FILE.test(path);
}

/** A test, or a helper or data of one. */
export function isTest(path: string): boolean {
  return !PROSE.test(path) && (holdsCases(path) || TEST_FOLDER.test(path) || TEST_DATA.test(path));
}
