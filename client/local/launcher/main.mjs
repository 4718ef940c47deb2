// Runs on Node 20 with nothing installed. It finds a newer Node, installs, builds, and runs one command.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { unlinkScratchClone } from "./git-install.mjs";
import { requireNode } from "./node.mjs";
import { runToEnd, stopWithParent } from "./run.mjs";
import { buildWhenStale, whenStale } from "./stamps.mjs";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const [name = "", ...args] = process.argv.slice(2);
/** @param {string} path */
const at = (path) => join(root, path);

// npm passes a signal on to its shell, which may die of it and leave this process running.
if (process.env.npm_lifecycle_event) stopWithParent();

const node = requireNode();

const env = {
  ...process.env,
  PATH: [dirname(node), at("node_modules/.bin"), process.env.PATH].join(delimiter),
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

/** @type {typeof runToEnd} */
const run = (program, argv, options) => runToEnd(program, argv, { cwd: root, env, ...options });

/**
 * Runs a script where the user typed the command, so that their relative paths hold.
 *
 * @param {string} script
 * @param {string[]} first
 */
const forUser = (script, ...first) =>
  run(node, [at(script), ...first, ...args], { cwd: process.env.INIT_CWD || process.cwd() });

async function lint() {
  await run("biome", ["check", "--error-on-warnings"]);
  await run("depcruise", ["worker", "client"]);
}

async function typecheck() {
  for (const project of ["worker", "client", "client/console"]) await run("tsc", ["-p", project]);
}

const FAST = ["--project", "unit", "--project", "board"];

/** @type {Record<string, () => Promise<void>>} */
const withoutBuild = {
  lint,
  typecheck,
  "test:fast": () => run("vitest", ["run", ...FAST, ...args]),
  "test:watch": () => run("vitest", ["watch", ...FAST, ...args]),
};

/** @type {Record<string, () => Promise<void>>} */
const commands = {
  ...withoutBuild,
  build: async () => {},
  prepare: () => run("tsc", ["-p", "client/sdk/tsconfig.package.json"], quietly),
  start: () => forUser("dist/cli/muster.js", "serve"),
  muster: () => forUser("dist/cli/muster.js"),
  test: async () => {
    await lint();
    await typecheck();
    await run("vitest", ["run", ...args]);
  },
};

// Set-up writes to standard error, so that a command's own output can be piped.
/** @type {import("node:child_process").SpawnOptions} */
const quietly = { stdio: ["ignore", 2, 2] };
if (name === "prepare") unlinkScratchClone(root);
// npm runs `prepare` inside an install of its own, which a second one would pull from under it.
if (name !== "prepare" || !existsSync(at("node_modules/esbuild"))) {
  await whenStale(at("node_modules/.muster-stamp"), [at("package-lock.json")], () =>
    // A global install from git hands its own settings down.
    run(
      "npm",
      [
        "ci",
        "--global=false",
        "--location=project",
        "--prefix",
        root,
        "--include=dev",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
      ],
      quietly,
    ),
  );
}
if (!(name in withoutBuild)) await buildWhenStale(root, () => run(node, [at("client/local/build.ts")], quietly));
await (commands[name] ?? (() => forUser(name)))();
