import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../client/common/paths.ts";
import { newShell, startCli, startProcess } from "../support/cli.ts";

const root = packageRoot();
const shell = newShell();
const app = join(shell.home, "app");
const installed = join(app, "node_modules/muster-client");
const read = (...path) => readFileSync(join(...path), "utf8");

async function run(cwd, program, ...args) {
  const { code, stdout, stderr } = await startProcess(program, args, { cwd }).done;
  expect(code, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

beforeAll(async () => {
  const source = join(shell.home, "source");
  cpSync(join(root, "client/sdk/muster-client"), source, { recursive: true });
  await run(root, process.execPath, "client/local/build-client.ts", source);
  const [{ filename }] = JSON.parse(await run(source, "npm", "pack", "--json", "--ignore-scripts"));
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), '{"type":"module"}');
  await run(app, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", join(source, filename));
  cpSync(join(root, "examples"), app, { recursive: true });
}, 900_000);
afterAll(() => shell.remove());

test("muster-client installs no server, exports what muster-board does, and passes publint", async () => {
  const packages = readdirSync(join(app, "node_modules")).filter((name) => /^[a-z]/.test(name));
  expect(packages).toEqual(["muster-client", "zod"]);
  const { version, exports, dependencies, peerDependencies } = JSON.parse(read(installed, "package.json"));
  expect(JSON.parse(read(root, "package.json"))).toMatchObject({ version, exports, dependencies, peerDependencies });
  expect((await publint({ pkgDir: installed, pack: false, level: "warning" })).messages).toEqual([]);
});

test("the public surface changes only on purpose (accept a change with -u)", async () => {
  const sdk = await import(pathToFileURL(join(installed, "dist/sdk.js")).href);
  const declared = (file) =>
    read(installed, "dist/types", file.replace(/\.ts$/, ".d.ts")).replace(/^ *(\/\*\*[\s\S]*?\*\/|import .*)\n/gm, "");
  const exported = [...declared("client/sdk/index.ts").matchAll(/from "\.\/(.+)"/g)].map(([, file]) => file);
  const files = ["index.ts", ...exported, "frameworks/ai.ts", "frameworks/openai-agents.ts"];
  const surface = [
    `// values\n${Object.keys(sdk).sort().join("\n")}\n`,
    `// a client's methods\n${Object.keys(sdk.createClient({ url: "" }))
      .sort()
      .join("\n")}\n`,
    ...["worker/protocol/index.ts", ...files.map((file) => `client/sdk/${file}`)].map(
      (file) => `// ${file}\n${declared(file)}`,
    ),
  ];
  await expect(surface.join("\n")).toMatchFileSnapshot("surface.txt");
});

/** A board, and a way to start an example against it. */
async function example(file) {
  expect(read(app, file).split("\n").length).toBeLessThan(60);
  const cli = await startCli();
  onTestFinished(cli.stop);
  const start = (args, paceMs = 0) => {
    const started = startProcess(process.execPath, [file, ...args], { cwd: app, env: { ...cli.env, PACE_MS: paceMs } });
    onTestFinished(() => started.child.kill("SIGKILL"));
    return started;
  };
  const finish = async (...args) => {
    const outcome = await start(args).done;
    expect(outcome).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Error") });
    return outcome.stdout;
  };
  const killAt = async (pattern, args, paceMs) => {
    const { child, until, done } = start(args, paceMs);
    await until(pattern);
    child.kill("SIGKILL");
    return (await done).stdout;
  };
  await finish("file");
  return { finish, killAt, tasks: () => Array.fromAsync(cli.admin.iterate("listTasks")) };
}

test("triage: each ticket goes to its language, and a kill after the refund pays nothing twice", async () => {
  const { finish, killAt, tasks } = await example("triage.ts");
  await killAt(/Replying about order 1182/, ["de"], 600_000);
  expect((await tasks()).map(({ status }) => status)).toEqual(["active", "queued", "queued"]);
  await Promise.all([finish("de"), finish("en")]);
  expect(await tasks()).toMatchObject([
    { status: "done", output: { refunded: true, by: "desk-de" }, spent: { steps: 1, attempts: 0 } },
    { status: "done", output: { refunded: false, by: "desk-en" } },
    { status: "done", output: { refunded: true, by: "desk-en" } },
  ]);
  expect(read(app, "refunds.log")).toBe("1182 refund-1182\n");
});

test("research: 25 children are filed once, and all their 3 KB are read, across a kill", async () => {
  const { finish, killAt, tasks } = await example("research.ts");
  await killAt(/Reading page 4\n/, [], 300);
  const done = (await tasks()).filter(({ status }) => status === "done").length;
  expect((await finish()).match(/Reading page/g)).toHaveLength(25 - done);
  const [parent, ...children] = await tasks();
  expect([done > 0, children.length]).toEqual([true, 25]);
  expect(parent).toMatchObject({ status: "done", output: { read: 25, characters: 75_000, failed: [] } });
});
