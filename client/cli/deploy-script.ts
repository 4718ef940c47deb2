import { join } from "node:path";
import { Command, Option } from "commander";
import { reportFailure } from "../common/failures.ts";
import { packageRoot } from "../common/paths.ts";
import { print, styled, warn } from "../common/terminal/print.ts";
import { type DeployOptions, deploy, dryRun } from "../deploy/deploy.ts";
import { handOver } from "../deploy/hand-over.ts";
import { Wrangler } from "../deploy/wrangler.ts";
import { sleep } from "../sdk/time.ts";

async function run(options: DeployOptions & { dryRun?: boolean }): Promise<void> {
  const wrangler = new Wrangler(join(packageRoot(), "node_modules/wrangler/bin/wrangler.js"));
  if (options.dryRun) return dryRun(wrangler, options.name);
  const canAsk = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const say = (line: string): void => warn(styled("bold", `${line}…`));
  print(...handOver(await deploy(options, { wrangler, canAsk, say, fetch, sleep })));
}

// npm keeps the options that come before `--`. Going on without `--name` would deploy the wrong board.
const swallowed = ["name", "dry_run", "rotate_admin_token", "reuse"].find(
  (option) => process.env[`npm_config_${option}`],
);

const program = new Command("npm run deploy --")
  .description("Deploy a board to your Cloudflare account, or upgrade it.")
  .option("--name <name>", "The Worker and database of a further board.")
  .addOption(
    new Option("--location <region>", "Where a new database lives.").choices("weur eeur apac oc wnam enam".split(" ")),
  )
  .option("--rotate-admin-token", "Replace MUSTER_ADMIN_TOKEN.")
  .option("--reuse", "Take over a Worker or database of this name that is not known to be a board's.")
  .option("--dry-run", "Only build and check the upload. It needs no login.")
  .exitOverride()
  .action(run);

try {
  if (swallowed) program.error(`Put -- before the options: npm run deploy -- --${swallowed.replaceAll("_", "-")}`);
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
