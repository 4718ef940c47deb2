import { type Command, Option } from "commander";
import { print, styled, warn } from "../../common/terminal/print.ts";
import { LOCATIONS } from "../../deploy/locations.ts";
import { sleep } from "../../sdk/time.ts";
import { defineCommand } from "../define.ts";

export function deployCommand(program: Command): void {
  defineCommand(program, {
    usage: "deploy",
    summary: "Deploy a board to your Cloudflare account, or upgrade it.",
    examples: ["muster deploy", "muster deploy --name staging --location weur", "muster deploy --dry-run"],
  })
    .option("--name <name>", "The Worker and database of a further board.")
    .addOption(new Option("--location <region>", "Where a new database lives.").choices(Object.keys(LOCATIONS)))
    .option("--rotate-admin-token", "Replace MUSTER_ADMIN_TOKEN.")
    .option("--reuse", "Take over a Worker or database of this name that is not known to be a board's.")
    .option("--dry-run", "Only check the upload. It needs no login.")
    .action(async (options, command: Command) => {
      // `npm run deploy` keeps the options that come before `--`. Going on without `--name` would deploy the wrong board.
      const swallowed = ["name", "dry_run", "rotate_admin_token", "reuse"].find(
        (option) => process.env[`npm_config_${option}`],
      );
      if (swallowed) command.error(`Put -- before the options: npm run deploy -- --${swallowed.replaceAll("_", "-")}`);
      const { deploy, dryRun } = await import("../../deploy/deploy.ts");
      const { handOver } = await import("../../deploy/hand-over.ts");
      const { findWrangler } = await import("../../deploy/find-wrangler.ts");
      const say = (line: string): void => warn(styled("bold", `${line}…`));
      const wrangler = findWrangler(say);
      if (options.dryRun) return dryRun(wrangler, options);
      const canAsk = Boolean(process.stdin.isTTY && process.stdout.isTTY);
      print(...handOver(await deploy(options, { wrangler, canAsk, say, fetch, sleep })));
    });
}
