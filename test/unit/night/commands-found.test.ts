import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findCommands } from "../../../client/night/commands-found.ts";

const TESTED = '{ "scripts": { "test": "node --test" } }';
const UNTESTED = JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } });

test.each([
  [
    { "package.json": TESTED, "package-lock.json": "" },
    { setup: "npm ci", check: "npm test" },
  ],
  [{ "package.json": TESTED }, { check: "npm test" }],
  [{ "package.json": UNTESTED, "package-lock.json": "" }, { setup: "npm ci" }],
  [
    { "package.json": TESTED, "../pnpm-lock.yaml": "" },
    { setup: "cd .. && pnpm install --frozen-lockfile", check: "pnpm test" },
  ],
  [
    { "pyproject.toml": "[tool.pytest]", "uv.lock": "" },
    { setup: "uv sync --locked", check: "uv run python -m pytest" },
  ],
  [{ "test_sum.py": "" }, { check: "python3 -m unittest discover" }],
  [{ "package.json": UNTESTED, "go.mod": "" }, { check: "go test ./..." }],
  [{ Makefile: "test := 1\ncheck: all\n" }, { check: "make check" }],
  [{ "README.md": "" }, {}],
])("%j is installed and tested by %j", (files, commands) => {
  const root = mkdtempSync(join(tmpdir(), "muster-found-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, "app", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  expect(findCommands(join(root, "app"), root)).toEqual(commands);
});
