import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { newShell } from "../support/cli.ts";

export const NODE_PROJECT = {
  "package.json": '{ "name": "shop", "version": "1.0.0", "type": "module", "scripts": { "test": "node --test" } }\n',
  "package-lock.json":
    '{ "name": "shop", "version": "1.0.0", "lockfileVersion": 3, "packages": { "": { "name": "shop", "version": "1.0.0" } } }\n',
  ".gitignore": "node_modules/\n",
  "sum.js": "export const sum = (a, b) => a + b;\n",
  "sum.test.js":
    'import assert from "node:assert";\nimport test from "node:test";\nimport { sum } from "./sum.js";\ntest("sum", () => assert.equal(sum(1, 2), 3));\n',
};

/** A folder with stand-ins for the programs that keep a machine awake. They note that they ran. */
export function inhibitorIn(home) {
  const folder = join(home, "inhibitor");
  mkdirSync(folder);
  for (const name of ["caffeinate", "systemd-inhibit"])
    writeFileSync(join(folder, name), '#!/bin/sh\ntouch "$HOME/kept-awake"\nexec cat\n', { mode: 0o755 });
  return folder;
}

/** A user's shell with no board yet, and no coding agent on its PATH. */
export function newUser() {
  const shell = newShell();
  shell.env.PATH = [inhibitorIn(shell.home), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
  onTestFinished(shell.remove);
  return shell;
}

/** The command lines of the processes that run with this home. */
export function processesOf(home) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const ours = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`);
      return ours ? readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") : [];
    } catch {
      return [];
    }
  });
}
