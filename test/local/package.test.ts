import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { publint } from "publint";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { COMPATIBILITY } from "../../client/local/server.ts";
import { twoNights } from "../night/two-nights.ts";
import { newShell, startProcess } from "../support/cli.ts";
import { hasHarnesses } from "../support/harness-programs.ts";

const INSTALL_LIMIT_MS = 900_000;
const root = packageRoot();
const modules = join(createRequire(import.meta.url).resolve("typescript/package.json"), "../..");
const shell = newShell();
afterAll(() => shell.remove());

async function run(cwd, program, ...args) {
  const { code, stdout, stderr } = await startProcess(program, args, { cwd }).done;
  expect(code, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** Packing rebuilds dist/, which other tests are running, so it is done in a copy. */
function copySource(name) {
  const copy = join(shell.home, name);
  const filter = (path) => !/^(node_modules|dist|\.git|\.wrangler)$/.test(relative(root, path));
  cpSync(root, copy, { recursive: true, filter });
  return copy;
}

async function tarball() {
  const copy = copySource("packed");
  symlinkSync(modules, join(copy, "node_modules"));
  const [{ filename }] = JSON.parse(await run(copy, "npm", "pack", "--json"));
  return join(copy, filename);
}

async function gitUrl(name = "repository") {
  const copy = copySource(name);
  await run(copy, "git", "init", "-q");
  await run(copy, "git", "add", "-A");
  await run(copy, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Test");
  return `git+${pathToFileURL(copy)}`;
}

const AGENT = `
import { createClient, isRefusal, type Task } from "muster-board";

export async function proposeAndClaim(url: string, token: string): Promise<[Task["status"], string]> {
  const board = createClient({ url, token });
  const { task } = await board.propose({ title: "Try the package" });
  // @ts-expect-error A priority is a number.
  void (() => board.propose({ title: "T", priority: "high" }));
  // @ts-expect-error A task has no such field.
  void task.colour;
  return [task.status, await board.claim().then(() => "claimed", (error) => (isRefusal(error) ? error.code : "outage"))];
}
`;

// An install from git installs every development dependency once more, so it runs in CI and on request.
describe.each([
  ["npm pack", tarball, false],
  ["a git URL (set TEST_GIT_INSTALL=1)", gitUrl, !process.env.TEST_GIT_INSTALL],
])("installed in an empty folder from %s", (_from, source, skip) => {
  if (skip) return test.skip("works", () => {});
  const app = join(shell.home, source.name, "app");
  let server;
  let url;
  beforeAll(async () => {
    mkdirSync(app, { recursive: true });
    writeFileSync(join(app, "package.json"), '{"type":"module"}');
    writeFileSync(join(app, "agent.ts"), AGENT);
    await run(app, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await source());
    const env = { ...shell.env, MUSTER_ADMIN_TOKEN: "admin" };
    server = startProcess(join(app, "node_modules/.bin/muster"), ["serve", "--port", "0", "--data", "data"], {
      cwd: app,
      env,
    });
    [, url] = await server.until(/Muster is at (\S+)/);
  }, INSTALL_LIMIT_MS);
  afterAll(async () => {
    server?.child.kill();
    await server?.done;
  });

  test("muster serve and the client work in Node", async () => {
    const script = `console.log(...await (await import("./agent.ts")).proposeAndClaim("${url}", "admin"))`;
    expect(await run(app, process.execPath, "--input-type=module", "-e", script)).toBe("queued forbidden\n");
  });

  test("the console is served, and every library that a command loads is installed", async () => {
    expect(await (await fetch(url)).text()).toMatch(/<script/);
    const chunks = globSync(join(app, "node_modules/muster-board/dist/cli/*.js"));
    const { metafile } = await build({
      entryPoints: chunks,
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      outdir: app,
      write: false,
      metafile: true,
    });
    const imports = Object.values(metafile.inputs)
      .flatMap((input) => input.imports)
      .filter(({ external }) => external);
    expect(imports.map(({ path }) => path)).toContain("yaml");
    for (const { path } of imports) createRequire(chunks[0]).resolve(path);
  });

  // One install is enough for the slowest test.
  if (source === tarball)
    test.skipIf(!hasHarnesses())(
      "muster up lands a list with Claude Code, and a second night carries out a send-back and a revert",
      { timeout: INSTALL_LIMIT_MS },
      () => twoNights(join(app, "node_modules/.bin/muster")),
    );

  test("muster deploy gets wrangler, passes a dry run, and deploys to the stand-in", {
    timeout: INSTALL_LIMIT_MS,
  }, async () => {
    const home = join(app, "home");
    const deploy = async (more, ...args) => {
      const quiet = {
        WRANGLER_SEND_METRICS: "false",
        WRANGLER_SEND_ERROR_REPORTS: "false",
        WRANGLER_HIDE_BANNER: "true",
      };
      const env = { ...more, ...quiet, CLOUDFLARE_CF_FETCH_ENABLED: "false", NO_COLOR: "1", MUSTER_HOME: home };
      const muster = join(app, "node_modules/.bin/muster");
      const { code, stdout, stderr } = await startProcess(muster, ["deploy", ...args], { cwd: app, env }).done;
      expect(code, stdout + stderr).toBe(0);
      return stdout;
    };
    const beside = join(app, "node_modules/wrangler");
    expect(existsSync(beside)).toBe(false);
    // npm needs this user's own settings to reach its registry.
    expect(await deploy(process.env, "--dry-run")).toContain("env.DB (muster)");

    mkdirSync(join(beside, "bin"), { recursive: true });
    writeFileSync(join(beside, "package.json"), '{"type":"module"}');
    cpSync(join(root, "test/operations/wrangler-stand-in.mjs"), join(beside, "bin/wrangler.js"));
    const account = join(app, "account.json");
    writeFileSync(
      account,
      JSON.stringify({ loggedIn: true, accounts: [{ id: "a1" }], databases: [], workers: {}, calls: [] }),
    );
    const healthy = `data:text/javascript,${encodeURIComponent("globalThis.fetch = async () => Response.json({ ok: true })")}`;
    const said = await deploy({
      PATH: process.env.PATH,
      STAND_IN_ACCOUNT: account,
      NODE_OPTIONS: `--import=${healthy}`,
    });
    rmSync(beside, { recursive: true });
    expect(said).toContain("Muster is at https://muster.example.workers.dev");
    const { secrets } = JSON.parse(readFileSync(account, "utf8")).workers.muster;
    expect(readFileSync(join(home, "deployed/a1/muster.token"), "utf8").trim()).toBe(secrets.MUSTER_ADMIN_TOKEN);
  });

  test("publint finds no fault", async () => {
    const { messages } = await publint({
      pkgDir: join(app, "node_modules/muster-board"),
      pack: false,
      level: "warning",
    });
    expect(messages).toEqual([]);
  });

  test("the client has types", async () => {
    const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
    await run(app, join(modules, ".bin/tsc"), ...options, "agent.ts");
  });

  test("the client holds no server code, bundles for a browser, and runs in a Worker", async () => {
    const sources = readFileSync(join(app, "node_modules/muster-board/dist/sdk.js"), "utf8").match(/^\/\/ \S+\.ts$/gm);
    expect(new Set(sources.map((line) => line.slice(3).split("/", 2).join("/")))).toEqual(
      new Set(["client/sdk", "worker/protocol"]),
    );

    const contents = `import { proposeAndClaim } from "./agent.ts";
      export default { fetch: async () => Response.json(await proposeAndClaim("${url}", "admin")) };`;
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: app },
      bundle: true,
      platform: "browser",
      format: "esm",
      write: false,
    });
    const manifest = {
      mainModule: "app.js",
      modulesRoot: app,
      modules: { "app.js": { type: "esm", contents: outputFiles[0].text } },
    };
    const config = { name: "app", compatibilityDate: COMPATIBILITY.compatibilityDate, manifest };
    const worker = new Miniflare({ cf: false, logRequests: false, workers: [{ config }] });
    try {
      expect(await (await worker.dispatchFetch("http://app.test")).json()).toEqual(["queued", "forbidden"]);
    } finally {
      await worker.dispose();
    }
  });
});

test.skipIf(!process.env.TEST_GIT_INSTALL)(
  "a global install from a git URL leaves a command that serves (set TEST_GIT_INSTALL=1)",
  { timeout: INSTALL_LIMIT_MS },
  async () => {
    const prefix = join(shell.home, "global");
    const flags = ["--global", "--prefix", prefix, "--prefer-offline", "--no-audit", "--no-fund"];
    await run(shell.home, "npm", "install", ...flags, await gitUrl("for-global"));
    const args = ["serve", "--port", "0", "--data", join(prefix, "data")];
    const server = startProcess(join(prefix, "bin/muster"), args, { cwd: prefix, env: shell.env });
    onTestFinished(() => (server.child.kill() ? server.done : undefined));
    const [, url] = await server.until(/Muster is at (\S+)/);
    expect(await (await fetch(`${url}/healthz`)).json()).toMatchObject({ ok: true });
  },
);
