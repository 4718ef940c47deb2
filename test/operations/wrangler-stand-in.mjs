// Stands in for wrangler 4: the commands, flags and outputs that `muster deploy` uses, over an account kept in
// the JSON file that STAND_IN_ACCOUNT names. It refuses any other command or flag.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";

const account = JSON.parse(readFileSync(process.env.STAND_IN_ACCOUNT, "utf8"));
process.on("exit", () => writeFileSync(process.env.STAND_IN_ACCOUNT, JSON.stringify(account)));
const argv = process.argv.slice(2);
const [string, boolean] = [{ type: "string" }, { type: "boolean" }];
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const printJson = (value) => console.log(JSON.stringify(value, null, 2));

function fail(message) {
  console.error(`✘ [ERROR] ${message}`);
  process.exit(1);
}

function boundDatabase(config) {
  const id = config.d1_databases[0].database_id;
  return account.databases.find(({ uuid }) => uuid === id) ?? fail(`Couldn't find the D1 DB ${id}.`);
}

const commands = {
  login: [{}, () => Object.assign(account, { loggedIn: true })],
  whoami: [
    { json: boolean },
    () => {
      printJson(account.loggedIn ? { loggedIn: true, accounts: account.accounts } : { loggedIn: false });
      process.exitCode = account.loggedIn ? 0 : 1;
    },
  ],
  "d1 list": [{ json: boolean }, () => printJson(account.databases)],
  "d1 info": [
    { json: boolean },
    (_, [name]) => {
      const { uuid, location = "enam" } = account.databases.find((database) => database.name === name);
      printJson({ uuid, name, running_in_region: location.toUpperCase() });
    },
  ],
  "d1 create": [
    { location: string },
    ({ location }, [name]) => {
      if (account.databases.some((database) => database.name === name))
        fail("A database with that name already exists");
      account.databases.push({ uuid: crypto.randomUUID(), name, location, migrations: [] });
    },
  ],
  "d1 migrations apply": [
    { remote: boolean, force: boolean, config: string },
    ({ remote, config: path }, [binding]) => {
      const config = readJson(path);
      const [{ binding: bound, migrations_dir }] = config.d1_databases;
      if (binding !== bound) fail(`Couldn't find a D1 DB with the name or binding '${binding}'.`);
      const files = readdirSync(resolve(dirname(path), migrations_dir)).filter((file) => file.endsWith(".sql"));
      if (remote) boundDatabase(config).migrations = files;
    },
  ],
  "secret list": [
    { name: string, format: string },
    ({ name }) => {
      const { secrets } = account.workers[name] ?? fail(`Worker "${name}" not found.`);
      printJson(Object.keys(secrets).map((secret) => ({ name: secret, type: "secret_text" })));
    },
  ],
  deploy: [
    { config: string, "secrets-file": string },
    ({ config: path, "secrets-file": file }) => {
      const config = readJson(path);
      const { name, migrations } = boundDatabase(config);
      const secrets = { ...account.workers[config.name]?.secrets, ...(file && readJson(file)) };
      account.workers[config.name] = {
        database: name,
        deployedOver: migrations,
        secrets,
        placement: config.placement,
        vars: config.vars,
      };
      readFileSync(config.main);
      const targets = [`https://${config.name}.example.workers.dev`, "schedule: */5 * * * *"];
      for (const entry of [{ type: "wrangler-session" }, { type: "deploy", version: 1, targets }])
        appendFileSync(process.env.WRANGLER_OUTPUT_FILE_PATH, `${JSON.stringify(entry)}\n`);
    },
  ],
};

const name = Object.keys(commands).find((key) => `${argv.join(" ")} `.startsWith(`${key} `)) ?? fail("Unknown command");
const [options, run] = commands[name];
const { values, positionals } = parseArgs({
  args: argv.slice(name.split(" ").length),
  options,
  allowPositionals: true,
});
account.calls.push(argv.join(" "));
// Wrangler reads the account from a config only for the commands that are given one.
if (!["login", "whoami"].includes(name) && process.env.CLOUDFLARE_ACCOUNT_ID === undefined && !values.config)
  fail("No account was named.");
if (account.failsBefore === name) fail("A request to the Cloudflare API failed.");
run(values, positionals);
if (account.failsAfter === name) fail("The connection was lost.");
