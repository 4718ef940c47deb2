import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { savedLogin, saveLogin } from "../../client/common/saved-login.ts";
import { deploy } from "../../client/deploy/deploy.ts";
import { handOver } from "../../client/deploy/hand-over.ts";
import { Wrangler } from "../../client/deploy/wrangler.ts";
import { startBoard } from "../../client/local/server.ts";
import { startProcess } from "../support/cli.ts";

const WRANGLER = join(createRequire(import.meta.url).resolve("wrangler/package.json"), "../bin/wrangler.js");
const MIGRATIONS = readdirSync("migrations").filter((file) => file.endsWith(".sql"));

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "muster-deploy-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return folder;
}

/** An account behind the stand-in. Its Workers answer as a board does, to the token in their secret. */
function newAccount(settings = {}) {
  const path = join(scratch(), "account.json");
  vi.stubEnv("STAND_IN_ACCOUNT", path);
  vi.stubEnv("MUSTER_HOME", join(path, "..", "home"));
  vi.stubEnv("CLOUDFLARE_ACCOUNT_ID", undefined);
  const empty = { loggedIn: true, accounts: [{ id: "a1", name: "Shop" }], databases: [], workers: {}, calls: [] };
  writeFileSync(path, JSON.stringify({ ...empty, ...settings }));
  const read = () => JSON.parse(readFileSync(path, "utf8"));
  const token = (name = "muster") => read().workers[name].secrets.MUSTER_ADMIN_TOKEN;
  const fetch = async (url, { headers }) => {
    const { hostname, pathname } = new URL(url);
    const admitted = pathname === "/healthz" || headers.authorization === `Bearer ${token(hostname.split(".")[0])}`;
    return admitted ? Response.json({ ok: true }) : Response.json({ detail: "Unknown token." }, { status: 401 });
  };
  const wrangler = new Wrangler(join(import.meta.dirname, "wrangler-stand-in.mjs"), { quiet: true });
  return {
    read,
    token,
    change: (fields) => writeFileSync(path, JSON.stringify({ ...read(), ...fields })),
    deploy: (options = {}, others = {}) =>
      deploy(options, { wrangler, fetch, canAsk: false, say: () => {}, sleep: async () => {}, ...others }),
  };
}

test("one run goes from a login to a board that takes the saved admin token", async () => {
  const account = newAccount({ loggedIn: false });
  await expect(account.deploy()).rejects.toThrow(/not logged in.*wrangler login/);

  let board;
  onTestFinished(() => board?.stop());
  let tries = 0;
  const fetch = async (url, init) => {
    tries += 1;
    if (tries < 3) return new Response("There is nothing here yet", { status: 404 });
    board ??= await startBoard({ adminToken: account.token() });
    return globalThis.fetch(board.url + new URL(url).pathname, init);
  };
  const deployed = await account.deploy({ location: "weur" }, { canAsk: true, fetch });
  expect(deployed).toMatchObject({ url: "https://muster.example.workers.dev", token: account.token() });
  expect(account.read()).toMatchObject({
    databases: [{ name: "muster", location: "weur" }],
    workers: {
      muster: {
        database: "muster",
        deployedOver: MIGRATIONS,
        placement: { region: "aws:eu-west-2" },
        vars: { MUSTER_LOCATION: "weur" },
      },
    },
  });
  expect(statSync(deployed.tokenPath).mode & 0o777).toBe(0o600);
  const shown = [...handOver(deployed), ...account.read().calls].join("\n");
  expect(shown).not.toContain(account.token());
  expect(savedLogin()).toEqual({ url: deployed.url, token: account.token() });
});

test("an upgrade keeps the database and the token, from any machine, and --name makes a further board", async () => {
  const account = newAccount();
  const first = await account.deploy();
  handOver(first);
  const { databases } = account.read();
  account.change({ databases: [{ ...databases[0], migrations: MIGRATIONS.slice(0, -1) }] });
  expect(await account.deploy()).toEqual(first);
  expect(account.read().databases).toEqual(databases);

  const second = await account.deploy({ name: "shop-2" });
  expect(account.read().workers["shop-2"]).toMatchObject({ database: "shop-2", deployedOver: MIGRATIONS });
  expect(second.token).not.toBe(first.token);
  expect(handOver(second).join("\n")).toContain(`still logged in to ${first.url}`);

  vi.stubEnv("MUSTER_HOME", scratch());
  expect((await account.deploy()).token).toBeUndefined();
  expect(account.token()).toBe(first.token);
  expect((await account.deploy({ rotateAdminToken: true })).token).toBe(account.token());
  expect(account.token()).not.toBe(first.token);
});

test("an upgrade keeps the saved login after another machine has replaced the admin token", async () => {
  const account = newAccount();
  const home = process.env.MUSTER_HOME;
  await account.deploy();
  vi.stubEnv("MUSTER_HOME", scratch());
  const { url, token } = await account.deploy({ rotateAdminToken: true });
  vi.stubEnv("MUSTER_HOME", home);
  saveLogin({ url, token });
  handOver(await account.deploy());
  expect(savedLogin()).toEqual({ url, token: account.token() });
});

test.each(["d1 create", "d1 migrations apply", "deploy"])("a run that dies after %s can be run again", async (step) => {
  const account = newAccount({ failsAfter: step });
  await expect(account.deploy()).rejects.toThrow(`wrangler ${step}`);
  account.change({ failsAfter: null });
  expect((await account.deploy()).token).toBe(account.token());
  expect(account.read().databases).toMatchObject([{ name: "muster", migrations: MIGRATIONS }]);
});

test("a failure after the upload, such as a sixth cron, still hands over the token", async () => {
  const account = newAccount({ failsAfter: "deploy" });
  const { message } = await account.deploy().catch((error) => error);
  expect(readFileSync(/muster login URL < "(.+)"/.exec(message)[1], "utf8").trim()).toBe(account.token());
});

test("a failure never costs a live board its token", async () => {
  const account = newAccount();
  const { token, tokenPath } = await account.deploy();
  account.change({ failsBefore: "secret list" });
  await expect(account.deploy()).rejects.toThrow(/Cloudflare API failed/);
  account.change({ failsBefore: "deploy" });
  await expect(account.deploy({ rotateAdminToken: true })).rejects.toThrow(/wrangler deploy/);
  expect([account.token(), readFileSync(tokenPath, "utf8").trim()]).toEqual([token, token]);
});

test.each([
  [{ workers: { muster: { secrets: {} } } }, {}, /a Worker called muster.*--reuse/],
  [{ databases: [{ uuid: "u1", name: "shop" }] }, { name: "shop" }, /a database called shop.*--reuse/],
  [{ accounts: ["a1", "a2"].map((id) => ({ id, name: id })) }, {}, /CLOUDFLARE_ACCOUNT_ID.*\n.*a1.*\n.*a2/],
  [{}, { name: "My Board" }, /--name takes/],
])("it changes nothing when the target is in doubt: %j", async (settings, options, message) => {
  const account = newAccount(settings);
  await expect(account.deploy(options)).rejects.toThrow(message);
  expect(account.read().calls.filter((call) => !/^(whoami|d1 list|secret list)/.test(call))).toEqual([]);
});

test("a board that fails its health check fails the deploy, unless an operator closed it", async () => {
  const account = newAccount();
  const refusing = (reason) => ({
    fetch: async () => Response.json({ reason, detail: `${reason}.` }, { status: 503 }),
  });
  await expect(account.deploy({}, refusing("schema_behind"))).rejects.toThrow(/health check. schema_behind/);
  expect((await account.deploy({}, refusing("closed"))).closed).toMatch(/^closed/);
});

test.each([
  ["wrangler.toml", "muster", [WRANGLER, "deploy", "--dry-run"]],
  [
    "a further board",
    "shop-2",
    ["dist/cli/muster.js", "deploy", "--dry-run", "--location", "weur", "--name", "shop-2"],
  ],
])("the real `wrangler deploy --dry-run` passes for %s", async (_what, database, args) => {
  const home = scratch();
  const env = {
    ...{ PATH: process.env.PATH, HOME: home, NO_COLOR: "1", CLOUDFLARE_CF_FETCH_ENABLED: "false" },
    ...{ WRANGLER_SEND_METRICS: "false", WRANGLER_SEND_ERROR_REPORTS: "false", WRANGLER_HIDE_BANNER: "true" },
  };
  const { code, stdout, stderr } = await startProcess(process.execPath, args, { env }).done;
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain(`env.DB (${database})`);
  expect(stdout).toContain("env.DOORBELL (Doorbell)");
});
