import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { readIfPresent } from "../common/private-files.ts";
import { shellWord } from "../common/shell-words.ts";

export interface Commands {
  setup?: string;
  check?: string;
}

/** A folder's files, as far as they tell how it is installed and tested. */
interface Folder {
  has: (...names: string[]) => boolean;
  read: (name: string) => string;
  /** For a package of a monorepo, whose lockfile is at the top. */
  top: { has: (name: string) => boolean; path: string };
  names: string[];
}

const NODE_MANAGERS = [
  { lock: "pnpm-lock.yaml", setup: "pnpm install --frozen-lockfile", check: "pnpm test" },
  { lock: "yarn.lock", setup: "yarn install --frozen-lockfile", check: "yarn test" },
  { lock: "bun.lock", setup: "bun install --frozen-lockfile", check: "bun run test" },
  { lock: "bun.lockb", setup: "bun install --frozen-lockfile", check: "bun run test" },
  { lock: "package-lock.json", setup: "npm ci", check: "npm test" },
  { lock: "npm-shrinkwrap.json", setup: "npm ci", check: "npm test" },
];

function node({ has, read, top }: Folder): Commands | undefined {
  if (!has("package.json")) return undefined;
  const manifest = read("package.json");
  const own = NODE_MANAGERS.find(({ lock }) => has(lock));
  const manager = own ?? NODE_MANAGERS.find(({ lock }) => top.has(lock));
  const unlocked = /"(dev)?[dD]ependencies"\s*:\s*\{\s*"/.test(manifest) ? "npm install --no-package-lock" : undefined;
  const setup = manager && !own ? `cd ${shellWord(top.path)} && ${manager.setup}` : (manager?.setup ?? unlocked);
  // npm init writes a test script that only fails.
  const tests = /"test"\s*:\s*"(?!echo \\"Error: no test specified)/.test(manifest);
  return { setup, check: tests ? (manager?.check ?? "npm test") : undefined };
}

function python({ has, read, names }: Folder): Commands | undefined {
  const manifests = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "requirements-dev.txt",
    "pytest.ini",
    "tox.ini",
  ];
  if (!has(...manifests) && !names.some((name) => /^test_.*\.py$/.test(name))) return undefined;
  const usesPytest =
    has("pytest.ini", "conftest.py", "tests/conftest.py") || manifests.some((name) => read(name).includes("pytest"));
  const runner = usesPytest
    ? "pytest"
    : `unittest discover${has("tests") && !has("tests/__init__.py") ? " -s tests" : ""}`;
  const tests = has("manage.py") && !usesPytest ? "manage.py test" : `-m ${runner}`;
  if (has("uv.lock")) return { setup: "uv sync --locked", check: `uv run python ${tests}` };
  if (has("poetry.lock"))
    return { setup: "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install", check: `poetry run python ${tests}` };
  const installs = [
    ...["requirements.txt", "requirements-dev.txt"].flatMap((name) => (has(name) ? `-r ${name}` : [])),
    ...(has("setup.py") || /^\[(project|build-system)\]/m.test(read("pyproject.toml")) ? ["-e ."] : []),
    ...(usesPytest ? ["pytest"] : []),
  ];
  if (installs.length === 0) return { check: `python3 ${tests}` };
  return {
    setup: `python3 -m venv .venv && .venv/bin/pip install ${installs.join(" ")}`,
    check: `.venv/bin/python ${tests}`,
  };
}

function make({ read }: Folder): Commands | undefined {
  const target = ["test", "check"].find((name) => new RegExp(`^${name}\\s*:(?!=)`, "m").test(read("Makefile")));
  return target ? { check: `make ${target}` } : undefined;
}

/** Those that one file gives away. */
const BY_FILE: [file: string, commands: Commands][] = [
  ["Cargo.toml", { check: "cargo test" }],
  ["go.mod", { check: "go test ./..." }],
  ["gradlew", { check: "./gradlew test" }],
  ["mvnw", { check: "./mvnw -q test" }],
  ["pom.xml", { check: "mvn -q test" }],
  ["mix.exs", { setup: "mix deps.get", check: "mix test" }],
  ["composer.json", { setup: "composer install", check: "vendor/bin/phpunit" }],
  [".rspec", { setup: "bundle config set --local path vendor/bundle && bundle install", check: "bundle exec rspec" }],
  [
    "Gemfile",
    { setup: "bundle config set --local path vendor/bundle && bundle install", check: "bundle exec rake test" },
  ],
  ["Package.swift", { check: "swift test" }],
  ["deno.json", { check: "deno test" }],
];

function byFile({ has, names }: Folder): Commands | undefined {
  if (names.some((name) => /\.(sln|slnx|csproj)$/.test(name))) return { check: "dotnet test" };
  return BY_FILE.find(([file]) => has(file))?.[1];
}

/** The commands that install and test a folder of the repository at `root`, as far as its files tell. */
export function findCommands(dir: string, root: string): Commands {
  const folder: Folder = {
    has: (...names) => names.some((name) => existsSync(join(dir, name))),
    read: (name) => readIfPresent(join(dir, name)) ?? "",
    top: { has: (name) => existsSync(join(root, name)), path: relative(dir, root) },
    names: readdirSync(dir),
  };
  const found = [node, python, byFile, make].flatMap((detect) => detect(folder) ?? []);
  return found.find(({ check }) => check) ?? { setup: found[0]?.setup };
}
