import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { isRecentEnough } from "../../client/local/launcher/node.mjs";
import { MUSTER, newShell, startProcess } from "../support/cli.ts";

let shell;
const at = (path) => join(shell.home, path);

function write(path, text) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), text, { mode: 0o755 });
}

// The real launcher in a stand-in project, on a machine whose only programs are those that a test puts in bin/.
beforeEach(() => {
  shell = newShell();
  cpSync(join(packageRoot(), "client/local/launcher"), at("project/client/local/launcher"), { recursive: true });
  write("project/package.json", '{"type":"module"}');
  write("project/package-lock.json", "1");
  write("project/worker/index.ts", "1");
  write("project/migrations/0000.sql", "1");
  write("project/node_modules/.keep", "");
  write("project/client/local/build.ts", 'console.log("build")');
  write("project/dist/cli/muster.js", "console.log(process.argv.slice(2).join(' ')); process.exit(3)");
  write("bin/npm", "#!/bin/sh\necho install");
  // The launcher prefers the npm beside its Node, so that Node must seem to be in bin/ too.
  symlinkSync(process.execPath, at("bin/node"));
  write("own-node.cjs", `process.execPath = ${JSON.stringify(at("bin/node"))};`);
  write(
    "old-node.cjs",
    'Object.defineProperty(process, "version", { value: "v20.11.0" }); Object.defineProperty(process.versions, "node", { value: "20.11.0" });',
  );
});
afterEach(() => shell.remove());

function node(...args) {
  const env = { HOME: shell.home, PATH: at("bin"), N_PREFIX: shell.home };
  return startProcess(process.execPath, ["--require", "./own-node.cjs", ...args], { cwd: shell.home, env }).done;
}
const START = ["project/client/local/launcher/main.mjs", "start", "--port", "9"];
const oldNode = (...args) => node("--require", "./old-node.cjs", ...args);

test("it installs and builds only when stale, and passes arguments, output and exit code through", async () => {
  expect(await node(...START)).toMatchObject({ code: 3, stdout: "serve --port 9\n", stderr: "install\nbuild\n" });
  expect((await node(...START)).stderr).toBe("");
  write("project/worker/index.ts", "2");
  expect((await node(...START)).stderr).toBe("build\n");
  write("project/package-lock.json", "2");
  expect((await node(...START)).stderr).toBe("install\nbuild\n");
});

test("it stops its command when the shell that npm ran it in is killed", async () => {
  write(
    "project/dist/cli/muster.js",
    'process.on("SIGTERM", () => { console.log("stopped"); process.exit(0); }); console.log("up"); setTimeout(() => {}, 120_000);',
  );
  const env = { HOME: shell.home, PATH: at("bin"), npm_lifecycle_event: "start" };
  const script = startProcess("/bin/sh", ["-c", `node --require ./own-node.cjs ${START.join(" ")}; exit`], {
    cwd: shell.home,
    env,
  });
  await script.until(/up/);
  script.child.kill();
  expect((await script.done).stdout).toBe("up\nstopped\n");
});

test("a failed install stops it, and is tried again next time", async () => {
  write("bin/npm", "#!/bin/sh\nexit 7");
  expect(await node(...START)).toMatchObject({ code: 7, stdout: "" });
  write("bin/npm", "#!/bin/sh\necho install");
  expect((await node(...START)).stderr).toBe("install\nbuild\n");
});

test.each([
  ["the launcher", START],
  ["the installed command", [MUSTER, "--version"]],
])("with too old a Node and no other, %s says in one line what to install", async (_which, args) => {
  expect(await oldNode(...args)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^.*v20\.11\.0: install Node 24.*\n$/),
  });
});

test("it passes over a version manager's old Node for a recent one", async () => {
  write(".nvm/versions/node/v99.0.0/bin/node", "#!/bin/sh\necho v18.0.0");
  mkdirSync(at(".nvm/versions/node/v24.0.0/bin"), { recursive: true });
  symlinkSync(process.execPath, at(".nvm/versions/node/v24.0.0/bin/node"));
  expect(await oldNode(...START)).toMatchObject({ code: 3, stdout: "serve --port 9\n" });
  expect(await oldNode(MUSTER, "--version")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/),
  });
});

function withMicromamba() {
  const create = `/bin/mkdir -p "$5/bin" && /bin/ln -s "${process.execPath}" "$5/bin/node" && echo "$@" >> "$HOME/created"`;
  write("bin/micromamba", `#!/bin/sh\n[ "$1" = create ] || exit 0\n${create}`);
}

test("it gets Node 24 from conda-forge, once, where micromamba exists", async () => {
  withMicromamba();
  for (const _round of [1, 2]) expect((await oldNode(...START)).stdout).toBe("serve --port 9\n");
  expect(readFileSync(at("created"), "utf8")).toMatch(/^create .* -c conda-forge nodejs=24\n$/);
});

test("the installed command downloads a Node only when a person at a terminal agrees", async () => {
  withMicromamba();
  write("terminal.cjs", 'require("node:tty").isatty = () => true;');
  const answer = (input, ...preload) => {
    const args = ["--require", "./old-node.cjs", ...preload, MUSTER, "--version"];
    const env = { HOME: shell.home, PATH: at("bin"), N_PREFIX: shell.home };
    return startProcess(process.execPath, args, { cwd: shell.home, env, input }).done;
  };
  expect(await answer("y\n")).toMatchObject({ code: 1, stderr: expect.not.stringContaining("[y/N]") });
  const atTerminal = (input) => answer(input, "--require", "./terminal.cjs");
  expect(await atTerminal("\n")).toMatchObject({ code: 1, stderr: expect.stringContaining("conda-forge? [y/N]") });
  expect(existsSync(at("created"))).toBe(false);
  expect(await atTerminal("y\n")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
  expect(existsSync(at("created"))).toBe(true);
});

test("recent enough means 22.19 or later, but not 23", () => {
  const versions = ["v20.20.2", "v22.18.0", "v22.19.0", "v23.11.1", "v24.0.0", ""];
  expect(versions.filter(isRecentEnough)).toEqual(["v22.19.0", "v24.0.0"]);
});
